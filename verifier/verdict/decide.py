"""Decides, once a note, after all of its claims are observed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from verifier.model import Assertion, Claim, Evidence, Kind, Stance, Verdict
from verifier.resolve.context import Context
from verifier.resolve.observation import EVERYWHERE, Observation, State
from verifier.verdict.draft import not_there
from verifier.verdict.elsewhere import where_it_went
from verifier.verdict.features import NoteFeatures, features_of
from verifier.verdict.observed import Observed, ObservedNote
from verifier.verdict.phantoms import is_phantom
from verifier.verdict.reasons import weighed_most
from verifier.verdict.scoring import model
from verifier.verdict.settled import in_a_short_note, is_dead_link, is_excused, is_unreadable

STALE_FROM, SUSPECT_FROM = 0.6, 0.3  # scores; docs/accuracy.md says how they were chosen
# The confidence of what a rule decides.
_CERTAIN = 0.99
_BY_RULE = {Verdict.STALE: 0.85, Verdict.SUSPECT: 0.4}
_NOT_ASSERTED = (Stance.HISTORY, Stance.PROHIBITION, Stance.EXAMPLE, Stance.PLAN)
_NAMESAKE = "is not here; something of that name once was"
_UNREADABLE = "had gone when this was written, in words that may say so"

CONFIGURED = Evidence(Verdict.IGNORED, "configured", "matches `ignore_claims`")


def decide(observed: Sequence[Observed], context: Context) -> list[Evidence | None]:
    """None for text that turns out to be no reference."""
    answers: list[Evidence | None] = []
    for file, group in groupby(observed, key=lambda each: each.claim.file):
        of_note = list(group)
        view = ObservedNote(
            context.notes[file], of_note, context.written, lambda p: context.repo.history.born(p)
        )
        answers += map(_Judge(view, context).decide, of_note)
    return answers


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


class _Judge:
    def __init__(self, view: ObservedNote, context: Context) -> None:
        self._view, self._context = view, context

    def decide(self, observed: Observed) -> Evidence | None:
        answer = (self._view.note.is_draft and not_there(observed)) or self._answer(*observed)
        if answer and answer.confidence is None and answer.verdict in _BY_RULE:
            return replace(answer, confidence=_BY_RULE[answer.verdict])
        return answer

    def _answer(self, claim: Claim, seen: Observation, assertion: Assertion) -> Evidence | None:
        if seen.state is State.NO_REFERENCE:
            return None
        if seen.state is State.PLACEHOLDER:
            return _evidence(Verdict.IGNORED, seen)
        if seen.state is State.PRESENT:
            is_namesake = _is_namesake_of_a_story(claim, seen, assertion)
            return _excused(claim) if is_namesake else _evidence(Verdict.FRESH, seen)
        if assertion is not Assertion.REFERENCE:
            return self._stated(claim, seen, assertion)
        if seen.state is State.BROKEN:
            return self._vanished(claim, seen)
        return self._unfound(claim, seen)

    def _stated(self, claim: Claim, seen: Observation, assertion: Assertion) -> Evidence:
        # What was true when written was no plan, whatever stands near it.
        weak = claim.stance in (Stance.PLAN, Stance.DOUBTFUL) and not (claim.excused or claim.dated)
        outweighed = weak and self._view.held_when_written(claim, seen)
        if _tells_its_status(claim):
            outweighed = claim.stance is Stance.PLAN
        elif claim.stance in _NOT_ASSERTED and not outweighed:
            return _excused(claim)
        sure = seen.firm and (claim.stance is Stance.CURRENT or outweighed)
        if seen.state is State.BROKEN:
            if assertion is Assertion.STATEMENT:
                sure = sure and self._view.held_when_written(claim, seen)
            return _evidence(Verdict.STALE if sure else Verdict.SUSPECT, seen)
        doubted = sure and seen.state is State.DIFFERENT
        return _evidence(Verdict.SUSPECT if doubted else Verdict.UNKNOWN, seen)

    @cached_property
    def _features(self) -> NoteFeatures:
        return NoteFeatures(self._view, model().weights)

    def _vanished(self, claim: Claim, seen: Observation) -> Evidence | None:
        """History shows that the thing went. Whether the note claims it is the model's question,
        unless a plain cue or a dead link settles it."""
        if message := where_it_went(claim, seen, self._context):
            return _unknown(claim, "elsewhere", message)
        case = self._features.cases.get((claim.line, claim.column))
        if case is None:
            return _unknown(claim, "namesake", _NAMESAKE)
        if is_excused(case) or (is_claimed := in_a_short_note(case)) is False:
            return _unclaimed(claim)
        replacement = None if claim.cue else seen.replacement
        seen = replace(seen, looked=seen.looked or EVERYWHERE, replacement=replacement)
        if is_dead_link(case):
            return replace(_evidence(Verdict.STALE, seen), confidence=_CERTAIN)
        if is_unreadable(case):
            return _unknown(claim, "unreadable", _UNREADABLE)
        score = model().score(features_of(case))
        weighed = weighed_most(case, score)
        chance = max(score.probability, STALE_FROM if is_claimed else 0)
        if chance >= STALE_FROM:
            found = _evidence(Verdict.STALE, seen)
        elif chance >= SUSPECT_FROM:
            doubt = f"may not be meant as current; {seen.message}"
            found = _evidence(Verdict.SUSPECT, replace(seen, message=doubt))
        else:
            quiet = _unclaimed(claim)
            return quiet and replace(quiet, weighed=weighed)
        return replace(found, confidence=min(chance, _CERTAIN), weighed=weighed)

    def _unfound(self, claim: Claim, seen: Observation) -> Evidence | None:
        if not claim.form.is_stated:
            return None
        if seen.state is State.ABSENT and is_phantom(claim, seen, self._view):
            if seen.on_other_branch:
                return Evidence(Verdict.UNKNOWN, "unmerged", "exists only on another branch")
            message = seen.message + (f"; there is {seen.suggestion}" if seen.suggestion else "")
            return Evidence(Verdict.SUSPECT, "phantom", message, suggestion=seen.suggestion)
        if claim.stance in _NOT_ASSERTED:
            return _excused(claim)
        doubted = seen.state is State.DIFFERENT
        return _evidence(Verdict.SUSPECT if doubted else Verdict.UNKNOWN, seen)


def _is_namesake_of_a_story(claim: Claim, seen: Observation, assertion: Assertion) -> bool:
    """The note says that it is gone, so what is there is something else, or a leftover."""
    if seen.leftover and claim.stance is Stance.HISTORY:
        return True
    if seen.leftover and claim.pointed and claim.stance is Stance.PROHIBITION:
        return True
    told = claim.pointed and claim.stance in (Stance.HISTORY, Stance.PLAN)
    return told and assertion is Assertion.REFERENCE and seen.place != claim.target


def _unclaimed(claim: Claim) -> Evidence | None:
    """For a vanished thing that the note most likely does not present as existing."""
    if claim.stance is Stance.FOREIGN:
        return _unknown(claim, "namesake", _NAMESAKE)
    if claim.stance is not Stance.CURRENT:
        return _excused(claim)
    return _excused(replace(claim, stance=Stance.HISTORY, cue="it reads as an account of the past"))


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
