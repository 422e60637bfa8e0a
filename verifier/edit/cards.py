"""The findings of a review, dealt into cards: one a cause, and no sentence on two."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

from verifier.edit.findings import Finding
from verifier.edit.page import Page
from verifier.memory.passages import Span
from verifier.report.causes import Cause
from verifier.report.document import Document, NoteEntry, claims_by_note
from verifier.report.ranking import surest_first


@dataclass(eq=False)
class Spot:
    """A sentence with all its findings. Without `sentence`, the problems of a whole note."""

    findings: list[Finding]
    sentence: Span | None

    @property
    def note(self) -> NoteEntry:
        return self.findings[0].note

    @property
    def page(self) -> Page | None:
        return self.findings[0].page

    @property
    def line(self) -> int:
        return min(finding.line for finding in self.findings)


@dataclass(frozen=True)
class Card:
    spots: list[Spot]
    cause: Cause | None = None

    @property
    def ids(self) -> set[str]:
        return {finding.id for finding in findings_of(self.spots)}


def findings_of(spots: Iterable[Spot]) -> list[Finding]:
    return [finding for spot in spots for finding in spot.findings]


def open_findings(
    document: Document, page_of: Callable[[NoteEntry], Page | None]
) -> Iterator[Finding]:
    for note, claims in claims_by_note(document):
        doubted = [claim for claim in claims if claim["verdict"] in ("stale", "suspect")]
        page = page_of(note) if doubted or note["problems"] else None
        for claim in doubted:
            yield Finding(note, page, claim["id"], claim["line"], claim=claim)
        for problem in note["problems"]:
            yield Finding(note, page, problem["id"], problem["line"], problem=problem)


def deal(document: Document, findings: Iterable[Finding], in_hand: Collection[str]) -> list[Card]:
    """Causes come first, the surest leading. What is left of the ids `in_hand` stays on top."""
    spots = _spots(findings)
    by_id = {finding.id: spot for spot in spots for finding in spot.findings}
    causes = surest_first(document)
    undealt = dict.fromkeys(spots)
    cards = []

    def take(ids: Iterable[str], cause: Cause | None) -> None:
        own = {by_id[id] for id in ids if id in by_id}
        if taken := [spot for spot in undealt if spot in own]:
            cards.append(Card(taken, cause))
            for spot in taken:
                del undealt[spot]

    if held := {id for id in in_hand if id in by_id}:
        take(held, next((cause for cause in causes if held <= set(cause["findings"])), None))
    for cause in causes:
        take(cause["findings"], cause)
    return [*cards, *(Card([spot]) for spot in undealt)]


def _spots(findings: Iterable[Finding]) -> list[Spot]:
    by_note: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        by_note.setdefault((finding.note["project"], finding.note["file"]), []).append(finding)
    spots: list[Spot] = []
    for own in by_note.values():
        last = None
        placed = [(finding.sentence, finding) for finding in own if finding.sentence]
        for sentence, finding in sorted(placed, key=lambda pair: pair[0]):
            if last and last.sentence and sentence.start < last.sentence.end:
                last.findings.append(finding)
                last.sentence = Span(last.sentence.start, max(last.sentence.end, sentence.end))
            else:
                spots.append(last := Spot([finding], sentence))
        rest = [finding for finding in own if not finding.sentence]
        spots += (Spot([each], None) for each in rest if each.claim or each.grounds)
        if of_note := [each for each in rest if not (each.claim or each.grounds)]:
            spots.append(Spot(of_note, None))
    return spots
