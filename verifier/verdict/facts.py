"""The verdict on a stated fact that history shows to have been true once."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar, cast

from verifier.model import Claim, Evidence, Stance, Verdict
from verifier.repo.history.log import Revision
from verifier.repo.repository import Repository
from verifier.resolve.context import Context
from verifier.verdict import judgement

T = TypeVar("T")
_NOT_ASSERTED = (Stance.HISTORY, Stance.PROHIBITION, Stance.EXAMPLE, Stance.PLAN)


def shared(context: Context, reader: Callable[[Repository], T]) -> T:
    """One reader for all the notes of a run."""
    kept = context.readers
    if reader not in kept:
        kept[reader] = reader(context.repo)
    return cast(T, kept[reader])


def stance(claim: Claim) -> Stance:
    """In "`A` is now 3" the stance reader sees a rename; the finder knows better."""
    if "present" in claim.detail and claim.pointed and "logged" not in claim.detail:
        return Stance.CURRENT
    return claim.stance


def is_asserted(claim: Claim) -> bool:
    return stance(claim) not in _NOT_ASSERTED


def agrees(place: str, message: str) -> Evidence:
    return Evidence(Verdict.FRESH, "found", message, found_at=place)


def undecided(claim: Claim, reason: str, message: str) -> Evidence:
    if not is_asserted(claim):
        return judgement.ignored(claim)
    return Evidence(Verdict.UNKNOWN, reason, message)


def differs(claim: Claim, message: str, suggestion: str, *, firm: bool) -> Evidence:
    """It is not so today, and history does not show that it ever was."""
    if firm and stance(claim) is Stance.CURRENT:
        return Evidence(Verdict.SUSPECT, "differs", message, suggestion=suggestion)
    return undecided(claim, "differs", message)


def overtaken(
    reason: str,
    message: str,
    revision: Revision,
    *,
    sure: bool,
    suggestion: str | None = None,
    replacement: str | None = None,
    place: str | None = None,
) -> Evidence:
    return Evidence(
        Verdict.STALE if sure else Verdict.SUSPECT,
        reason,
        message,
        broke_at=revision.commit,
        uncommitted=not revision.id,
        suggestion=suggestion,
        replacement=replacement if sure else None,
        looked=(place,) if place else (),
    )


def outdated(
    claim: Claim,
    reason: str,
    message: str,
    revision: Revision,
    *,
    sure: bool = True,
    suggestion: str | None = None,
    replacement: str | None = None,
    place: str | None = None,
) -> Evidence:
    """Like `overtaken`, as far as the note's stance allows."""
    if not is_asserted(claim):
        return judgement.ignored(claim)
    return overtaken(
        reason,
        message,
        revision,
        sure=sure and stance(claim) is Stance.CURRENT,
        suggestion=suggestion,
        replacement=replacement,
        place=place,
    )
