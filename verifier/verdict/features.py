"""What is known about a reference that no longer holds, by name and by topic."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from verifier.filetypes import Standing, base_name, is_sample, standing
from verifier.memory.passages import Passage
from verifier.model import Kind
from verifier.reading.mentions.shapes import is_distinctive
from verifier.reading.stance.titles import date_in, dates_in
from verifier.repo.history.log import Revision
from verifier.resolve.observation import Observation
from verifier.verdict.observed import Observed
from verifier.verdict.wording import Features, NoteWording, Wording, wording_features

_HOUR, _YEAR = 3600, 365 * 86_400
_FIRST_HAND = ("blame", "earlier run", "correction")
_SORTS = ("file", "folder", "type", "function", "variable", "field", "key", "env", "used", "quoted")
_REASONS = ("moved", "renamed", "no-match")
_MOST_PEERS = 200


def _span(seconds: float) -> float:
    """Hours and months on one scale, with the sign kept."""
    return math.copysign(math.log1p(min(abs(seconds), _YEAR) / _HOUR), seconds)


@dataclass(frozen=True, eq=False)
class NoteFeatures(NoteWording):
    """What the vanished references of one note share."""

    @cached_property
    def cases(self) -> dict[tuple[int, int], Case]:
        return {
            (claim.line, claim.column): Case(self, claim, seen, seen.timeline.end)
            for claim, seen, _ in self.view.references
            if seen.is_broken and seen.timeline.end
        }

    @cached_property
    def peers(self) -> list[Case]:
        return list(self.cases.values())[:_MOST_PEERS]

    @cached_property
    def holding(self) -> list[Observed]:
        return [each for each in self.view.references if each.observation.is_present][:_MOST_PEERS]

    @cached_property
    def births(self) -> list[tuple[Passage, int]]:
        """A line is no older than the files that it names."""
        files = ((c, (seen.place or "").partition(":")[0]) for c, seen, _ in self.holding)
        return [(self.view.position(c).passage, self.view.born(file)) for c, file in files]

    @cached_property
    def latest_date(self) -> float:
        return max((date.timestamp() for date in dates_in(self.view.note.text)), default=0.0)


@dataclass(frozen=True, eq=False)
class Case(Wording):
    note: NoteFeatures
    seen: Observation
    end: Revision

    @cached_property
    def lead(self) -> float:
        """Seconds from the writing to the change. Below zero, the thing had gone already."""
        return self.end.time - self.note.view.written(self.claim).date.timestamp()

    @property
    def held_when_written(self) -> bool:
        return self.note.view.held_when_written(self.claim, self.seen)

    @property
    def is_dated_first_hand(self) -> bool:
        return self.note.view.written(self.claim).source in _FIRST_HAND


def timing(case: Case) -> Features:
    written, born = case.note.view.written(case.claim), case.seen.timeline.born
    first_hand = case.is_dated_first_hand
    dates = [date_in(each.text) for each in (case.passage, *reversed(case.passage.headings))]
    named = next((date.timestamp() for date in dates if date), None)
    return {
        "lead": _span(case.lead),
        "known_lead": _span(case.lead) if first_hand or case.lead > 0 else 0.0,
        "held_when_written": case.held_when_written,
        "dated_first_hand": first_hand,
        "written_with_the_change": abs(case.lead) < _HOUR,
        "age_when_written": _span(written.date.timestamp() - born if born else _YEAR),
        "lifetime": _span(case.end.time - born if born else _YEAR),
        "lead_of_named_date": _span(case.end.time - named) if named else 0.0,
        "lead_of_latest_date": _span(case.end.time - case.note.latest_date)
        if case.note.latest_date
        else 0.0,
    }


def thing(case: Case) -> Features:
    claim, seen = case.claim, case.seen
    home = seen.looked[0] if seen.looked else ""
    return {
        **{f"kind_{kind}": claim.kind is kind for kind in (Kind.FLAG, Kind.COMMAND)},
        **{f"was_{sort}": seen.was == sort for sort in _SORTS},
        **{f"reason_{reason}": seen.reason == reason for reason in _REASONS},
        "namesake_left": seen.leftover,
        "distinctive": is_distinctive(claim.target),
        "name_length": min(len(claim.target), 60),
        "name_parts": claim.target.strip("/").count("/") + claim.target.count("."),
        "was_in_tests": standing(home) is Standing.TEST,
        "was_in_sample": is_sample(home),
        "was_prose": home.endswith(".md"),
    }


def successor(case: Case) -> Features:
    """A note that names the new place probably knows of the move."""
    new = (case.seen.suggestion or "").rstrip("/")
    new = base_name(new) if base_name(new) not in case.claim.text else new
    return {
        "has_successor": bool(new),
        "successor_in_note": bool(new) and new in case.note.view.note.text,
        "successor_in_passage": bool(new) and new in case.passage.text,
    }


def neighbours(case: Case) -> Features:
    note = case.note
    others = [peer for peer in note.peers if peer is not case]
    near = [peer for peer in others if peer.passage.headings == case.passage.headings]
    echoes = [peer for peer in others if peer.claim.target == case.claim.target]
    held_near = sum(passage.headings == case.passage.headings for passage, _ in note.births)
    newest = max((born for _, born in note.births), default=0)
    newest_here = max((born for each, born in note.births if each is case.passage), default=0)
    return {
        "vanished_in_note": len(others) / (len(others) + len(note.holding) + 1),
        "vanished_nearby": len(near) / (len(near) + held_near + 1),
        "vanished_together": math.log1p(sum(peer.end.id == case.end.id for peer in others)),
        "others_held_when_written": _share(others, lambda peer: peer.lead > 0),
        "others_recounted": _share(others, lambda peer: peer.claim.excused),
        "nearby_recounted": _share(near, lambda peer: peer.claim.excused),
        "nearby_lean": fmean(peer.lean for peer in (case, *near)),
        "lowest_lean_of_name": min(peer.lean for peer in (case, *echoes)),
        "lead_of_newest_file": _span(case.end.time - newest) if newest else 0.0,
        "lead_of_newest_file_here": _span(case.end.time - newest_here) if newest_here else 0.0,
    }


def _share(peers: Sequence[Case], test: Callable[[Case], bool]) -> float:
    """From -1 to 1, and near 0 where there are few."""
    return sum(1 if test(peer) else -1 for peer in peers) / (len(peers) + 1)


def features_of(case: Case) -> dict[str, Features]:
    evidence = (timing, thing, successor, neighbours)
    return wording_features(case) | {topic.__name__: topic(case) for topic in evidence}
