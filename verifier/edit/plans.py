"""What each way of mending would change on a card. A key is offered when its plan is not empty."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from verifier.edit import removal
from verifier.edit.cards import Spot, findings_of
from verifier.edit.files import EditRefusedError
from verifier.edit.findings import Finding
from verifier.edit.page import Page, Patch, retyped, without_overlaps
from verifier.edit.successors import Slot, slot_of, suggested
from verifier.memory.passages import Span


@dataclass
class Rewrite:
    """The changes to one note, and the findings that they answer."""

    page: Page
    findings: list[Finding] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    written: dict[Finding, str] = field(default_factory=dict)  # empty for a deletion


Plan = list[Rewrite]


def to_apply(spots: Iterable[Spot]) -> Plan:
    return _workable(_plan(([finding], suggested(finding)) for finding in findings_of(spots)))


def to_delete(spots: Sequence[Spot]) -> Plan:
    return _removing(spots, removal.of_sentences)


def to_delete_items(spots: Sequence[Spot]) -> Plan:
    return _removing(spots, removal.of_items)


def to_retype(spot: Spot, new: str) -> Plan:
    if not (spot.page and spot.sentence and can_retype(spot)):
        raise EditRefusedError("there is no sentence here that can be rewritten")
    return _plan([(spot.findings, [retyped(spot.page, spot.sentence, new)])])


def can_retype(spot: Spot) -> bool:
    """Not with a secret in it, which would have to be shown or be lost."""
    page, sentence = spot.page, spot.sentence
    return bool(page and sentence and not page.has_secret(sentence) and page.can_take(()))


def replaceable(spots: Iterable[Spot]) -> list[tuple[Finding, Slot]]:
    """One finding for each thing that a typed replacement could stand for."""
    things: dict[tuple[str, str], tuple[Finding, Slot]] = {}
    for finding in sorted(findings_of(spots), key=lambda finding: finding.claim is None):
        if (slot := slot_of(finding)) and finding.page and finding.page.can_take(()):
            things.setdefault(slot.thing, (finding, slot))
    return list(things.values())


def to_replace(chosen: Finding, new: str, findings: Iterable[Finding]) -> Plan:
    """Wherever a finding of its project is about the same thing."""
    own = slot_of(chosen)
    assert own
    slots = (
        (finding, slot_of(finding))
        for finding in findings
        if finding.note["project"] == chosen.note["project"]
        if finding.page and finding.page.can_take(())
    )
    return _plan(([f], [slot.filled(new)]) for f, slot in slots if slot and slot.thing == own.thing)


def miscounts(finding: Finding, typed: str) -> bool:
    """A draft's count is not judged, having no history, so it is held against the finding's."""
    slot, claim = slot_of(finding), finding.claim
    if not (claim and claim["kind"] == "count" and slot and slot.successor and typed.isdigit()):
        return False
    return typed != slot.successor.replace(",", "") and typed not in claim["message"].split()


def _removing(spots: Sequence[Spot], cut: Callable[[Page, list[Span]], list[Patch]]) -> Plan:
    by_page: dict[Page, list[Spot]] = {}
    for spot in spots:
        if spot.page and spot.sentence and cut(spot.page, [spot.sentence]):
            by_page.setdefault(spot.page, []).append(spot)
    return _workable(
        _plan(
            (findings_of(own), cut(page, [spot.sentence for spot in own if spot.sentence]))
            for page, own in by_page.items()
        )
    )


def _plan(steps: Iterable[tuple[list[Finding], list[Patch]]]) -> Plan:
    """Where two steps want different words in one place, the first stands."""
    rewrites: dict[Page, Rewrite] = {}
    for findings, patches in steps:
        if patches and (page := findings[0].page):
            rewrite = rewrites.setdefault(page, Rewrite(page))
            wanted = {*rewrite.patches, *patches}
            if len(kept := without_overlaps(wanted)) == len(wanted):
                rewrite.patches = kept
                rewrite.findings += findings
                rewrite.written |= dict.fromkeys(
                    findings, " ".join(p.new for p in sorted(patches)).strip()
                )
    return [rewrite for rewrite in rewrites.values() if rewrite.patches]


def _workable(plan: Plan) -> Plan:
    return [rewrite for rewrite in plan if rewrite.page.can_take(rewrite.patches)]
