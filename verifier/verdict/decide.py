"""Decides, once a note, after all of its claims are observed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from verifier.model import Assertion, Claim, Evidence, Kind, Sign, Stance, Verdict
from verifier.resolve.context import Context
from verifier.resolve.observation import EVERYWHERE, Observation, State
from verifier.verdict.features import Features, Neighbours, Observed

_NOT_ASSERTED = (Stance.HISTORY, Stance.PROHIBITION, Stance.EXAMPLE, Stance.PLAN)
_PERHAPS_TOLD = "may not be meant as current; "
_TOO_MANY_SIGNS = 4
_SIGNS = {
    Sign.WORK_ITEM: (2, "it is named after a work item"),
    Sign.REPORT_TITLE: (1, "its title is a report's"),
    Sign.MANY_OCCASIONS: (1, "it is full of dates and tickets"),
    Sign.LONG_LINE: (1, "the line is a long account"),
    Sign.LESSON: (1, "it tells a lesson"),
    Sign.WEAK_CUE: (1, "a word nearby suggests a story, a plan or an example"),
    Sign.UNMARKED: (1, "the name is not marked as a reference"),
    Sign.GONE_ALREADY: (1, "the line was written after the change"),
}

CONFIGURED = Evidence(Verdict.IGNORED, "configured", "matches `ignore_claims`")


def decide(observed: Sequence[Observed], context: Context) -> list[Evidence | None]:
    """None for text that turns out to be no reference."""
    neighbours = Neighbours(observed)
    return [
        _decide(Features(claim, seen, neighbours, context), assertion)
        for claim, seen, assertion in observed
    ]


def unasked(claim: Claim, assertion: Assertion) -> Evidence | None:
    """The answer for an address that the note does not present as holding here and now. It is
    known beforehand, so that nothing is contacted for it."""
    if assertion is not Assertion.ADDRESS:
        return None
    if _tells_its_status(claim):
        return None
    if claim.stance is Stance.FOREIGN:
        return Evidence(Verdict.UNKNOWN, "foreign", f"belongs somewhere else: {claim.cue}")
    return _excused(claim) if claim.stance in _NOT_ASSERTED else None


def _tells_its_status(claim: Claim) -> bool:
    """In "PR #12 is pending", the word that sounds like a plan or a story is the claim itself."""
    return claim.kind is Kind.TICKET and claim.stance in (Stance.PLAN, Stance.HISTORY)


def _decide(features: Features, assertion: Assertion) -> Evidence | None:
    claim, seen = features.claim, features.seen
    if seen.state is State.NO_REFERENCE:
        return None
    if seen.state is State.PLACEHOLDER:
        return _evidence(Verdict.IGNORED, seen)
    if seen.state is State.PRESENT:
        is_namesake = _is_namesake_of_a_story(claim, seen, assertion)
        return _excused(claim) if is_namesake else _evidence(Verdict.FRESH, seen)
    if assertion is not Assertion.REFERENCE:
        return _stated(features, assertion)
    if seen.state is State.BROKEN:
        return _broken_reference(features)
    return _unfound_reference(features)


def _is_namesake_of_a_story(claim: Claim, seen: Observation, assertion: Assertion) -> bool:
    """The note says that it is gone, so what is there is something else, or a leftover."""
    if seen.leftover and claim.stance is Stance.HISTORY:
        return True
    if seen.leftover and claim.pointed and claim.stance is Stance.PROHIBITION:
        return True
    told = claim.pointed and claim.stance in (Stance.HISTORY, Stance.PLAN)
    return told and assertion is Assertion.REFERENCE and seen.place != claim.target


def _stated(features: Features, assertion: Assertion) -> Evidence:
    claim, seen = features.claim, features.seen
    # What was true when written was no plan, whatever stands near it.
    outweighed = claim.stance in (Stance.PLAN, Stance.DOUBTFUL) and features.was_true_as_stated
    if _tells_its_status(claim):
        outweighed = claim.stance is Stance.PLAN
    elif claim.stance in _NOT_ASSERTED and not outweighed:
        return _excused(claim)
    sure = seen.firm and (claim.stance is Stance.CURRENT or outweighed)
    if seen.state is State.BROKEN:
        sure = sure and (assertion is not Assertion.STATEMENT or features.held_when_written)
        return _evidence(Verdict.STALE if sure else Verdict.SUSPECT, seen)
    doubted = sure and seen.state is State.DIFFERENT
    return _evidence(Verdict.SUSPECT if doubted else Verdict.UNKNOWN, seen)


def _broken_reference(features: Features) -> Evidence | None:
    """A line that was true when written cannot have been recounting the removal, or planning it
    into being, so only a plain cue excuses it. Any other line gets the benefit of the doubt."""
    claim, seen = features.claim, features.seen
    if features.left_for_another_repository:
        return _unknown(claim, "elsewhere", "had moved to another repository when this was written")
    if features.left_for_a_submodule:
        return _unknown(claim, "elsewhere", "left in a commit that moved code into a submodule")
    seen = replace(
        seen, looked=seen.looked or EVERYWHERE, replacement=None if claim.cue else seen.replacement
    )
    held = features.held_when_written and not features.removal_was_announced
    excused = claim.excused and not features.plan_builds_on_it
    if claim.stance not in (Stance.CURRENT, Stance.FOREIGN) and (excused or not held):
        doubt = replace(seen, message=_PERHAPS_TOLD + seen.message)
        return _evidence(Verdict.SUSPECT, doubt) if features.may_have_held else _excused(claim)
    if excused or not seen.is_broken:
        return _unknown(claim, "namesake", "is not here; something of that name once was")
    signs = [_SIGNS[sign] for sign in _SIGNS if sign in features.signs_of_a_story]
    if claim.form.is_link or sum(weight for weight, _ in signs) < _TOO_MANY_SIGNS:
        return _evidence(Verdict.STALE, seen)
    manner = f"the note's manner: {'; '.join(words for _, words in signs)}"
    doubt = replace(seen, message=_PERHAPS_TOLD + seen.message, looked=(*seen.looked, manner))
    return _evidence(Verdict.SUSPECT, doubt)


def _unfound_reference(features: Features) -> Evidence | None:
    claim, seen = features.claim, features.seen
    if not claim.form.is_stated:
        return None
    if seen.state is State.ABSENT and _is_phantom(features):
        if seen.on_other_branch:
            return Evidence(Verdict.UNKNOWN, "unmerged", "exists only on another branch")
        message = seen.message + (f"; there is {seen.suggestion}" if seen.suggestion else "")
        return Evidence(Verdict.SUSPECT, "phantom", message, suggestion=seen.suggestion)
    if claim.stance in _NOT_ASSERTED:
        return _excused(claim)
    return _evidence(Verdict.SUSPECT if seen.state is State.DIFFERENT else Verdict.UNKNOWN, seen)


def _is_phantom(features: Features) -> bool:
    """It never held, yet is worth a look: it has a lookalike, or those around it do hold."""
    claim = features.claim
    if claim.excused or claim.stance not in (Stance.CURRENT, Stance.DOUBTFUL, Stance.EXAMPLE):
        return False
    expected = claim.stance is Stance.CURRENT and features.is_expected
    return expected or features.seen.suggestion is not None


def _excused(claim: Claim) -> Evidence:
    because = f": {claim.cue}" if claim.cue else ""
    return Evidence(Verdict.IGNORED, claim.stance.value, f"is no claim about today{because}")


def _unknown(claim: Claim, reason: str, message: str) -> Evidence | None:
    if not claim.form.is_stated:
        return None
    if claim.stance in _NOT_ASSERTED:
        return _excused(claim)
    return Evidence(Verdict.UNKNOWN, reason, message)


def _evidence(verdict: Verdict, seen: Observation) -> Evidence:
    end = seen.deleted_in or seen.timeline.end
    return Evidence(
        verdict,
        seen.reason,
        seen.message,
        broke_at=end.commit if end else None,
        uncommitted=end is not None and not end.id,
        suggestion=None if verdict is Verdict.UNKNOWN else seen.suggestion,
        replacement=seen.replacement if verdict is Verdict.STALE else None,
        found_at=seen.place,
        looked=seen.looked,
        kind=seen.kind,
        checked_at=seen.checked_at,
    )
