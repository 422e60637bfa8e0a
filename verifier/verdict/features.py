"""What is known about an observed claim, by name."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verifier.lazy_regex import lazy
from verifier.model import Assertion, Claim, Kind, Sign, Stance
from verifier.repo.timeline import SAME_WORK
from verifier.resolve.context import Context
from verifier.resolve.dates import may_be_older
from verifier.resolve.observation import Expected, Observation, State

_SPLIT_OFF = lazy(r"(?i)\b(?:extract|mov|split|spun|spin|migrat)\w* .{0,80}\brepo(?:sitory)?\b")
_SOON = 7 * 86_400
_NEARBY_LINES = 2
_MAX_NEIGHBOURS = 40


class Observed(NamedTuple):
    claim: Claim
    observation: Observation
    assertion: Assertion


class Neighbours:
    """The observed claims of one note, by line."""

    def __init__(self, observed: Sequence[Observed]) -> None:
        self._all = sorted(observed, key=lambda each: each.claim.line)
        self._lines = [each.claim.line for each in self._all]

    def of(self, claim: Claim) -> list[Observation]:
        """Of the same kind, on the lines around it."""
        first = bisect_left(self._lines, claim.line - _NEARBY_LINES)
        last = min(bisect_right(self._lines, claim.line + _NEARBY_LINES), first + _MAX_NEIGHBOURS)
        near = self._all[first:last]
        return [seen for other, seen, _ in near if other is not claim and other.kind is claim.kind]


@dataclass(frozen=True)
class Features:
    claim: Claim
    seen: Observation
    neighbours: Neighbours
    context: Context

    @cached_property
    def _written(self) -> float:
        return self.context.written(self.claim).date.timestamp()

    @property
    def held_when_written(self) -> bool:
        return self.seen.timeline.held_at(self.context.written(self.claim).date)

    @property
    def was_true_as_stated(self) -> bool:
        """No cue is about the claim itself, it stands in no log, and it held when written."""
        return not (self.claim.excused or self.claim.dated) and self.held_when_written

    @property
    def left_for_another_repository(self) -> bool:
        """Then a later note is about the code in its new home."""
        end = self.seen.timeline.end
        if end is None or end.time >= self._written or self.seen.suggestion:
            return False
        return bool(_SPLIT_OFF.search(end.subject))

    @property
    def left_for_a_submodule(self) -> bool:
        end, tree = self.seen.timeline.end, self.context.repo.tree
        if end is None or self.seen.suggestion or ".gitmodules" not in tree.files:
            return False
        return any(change.path == ".gitmodules" for change in end.changes) and any(
            change.path in tree.portals and not change.old for change in end.changes
        )

    @property
    def may_have_held(self) -> bool:
        """A weak cue would not excuse the line if it is as old as it may be."""
        claim, end = self.claim, self.seen.timeline.end
        weak = claim.stance in (Stance.DOUBTFUL, Stance.EXAMPLE) and not claim.excused
        if not (weak and claim.form.is_stated and self.seen.firm and end):
            return False
        return may_be_older(claim, self.context, end)

    @property
    def plan_builds_on_it(self) -> bool:
        """A plan names the files that it will make, but also older ones that it relies on."""
        older = 0 < self.seen.timeline.born < self._written - SAME_WORK
        return self.claim.stance is Stance.PLAN and not self.claim.pointed and older

    @property
    def removal_was_announced(self) -> bool:
        """The note speaks of removing things, and this one went within days."""
        end = self.seen.timeline.end
        soon = end is not None and end.time < self._written + _SOON
        return self.claim.stance is Stance.ENDING and soon

    @property
    def signs_of_a_story(self) -> set[Sign]:
        claim = self.claim
        found = {
            Sign.WEAK_CUE: claim.stance in (Stance.DOUBTFUL, Stance.EXAMPLE, Stance.PLAN),
            Sign.UNMARKED: claim.kind is Kind.SYMBOL and not claim.form.is_stated,
            Sign.GONE_ALREADY: self._was_gone_already,
        }
        return {*claim.signs, *(sign for sign in found if found[sign])}

    @property
    def _was_gone_already(self) -> bool:
        """A file's date says little about a line, unless the edit follows the change closely."""
        end, source = self.seen.timeline.end, self.context.written(self.claim).source
        lead = self._written - end.time if end else 0
        return lead > 0 and (lead < SAME_WORK or source not in ("mtime", "frontmatter"))

    @property
    def is_expected(self) -> bool:
        """Whether an absent thing's place or company says that it should be in this repository."""
        peers = self.neighbours.of(self.claim)
        holding = [peer for peer in peers if peer.is_conclusive]
        in_company = len(holding) > max(1, sum(peer.state is State.ABSENT for peer in peers))
        defined = any(peer.is_broken or ":" in (peer.place or "") for peer in holding)
        return {
            Expected.NEVER: False,
            Expected.AMONG_DEFINITIONS: in_company and defined,
            Expected.IN_COMPANY: in_company,
            Expected.BESIDE_ANY: bool(holding),
            Expected.ALWAYS: True,
        }[self.seen.expected]
