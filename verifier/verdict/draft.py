"""Decides for a draft: text that is about to be relied on or saved.

An old note gets the benefit of the doubt where history proves nothing. A draft speaks of today, so
only its own wording can excuse a name that is not there.
"""

from __future__ import annotations

from verifier.filetypes import base_name, extension
from verifier.lazy_regex import lazy
from verifier.model import Assertion, Claim, Evidence, Form, Kind, Stance, Verdict
from verifier.resolve.observation import State
from verifier.verdict.observed import Observed

# `snake_case`, `camelCase` or a call, but not GitHub, iPhone or macOS.
_ONLY_CODE = lazy(r"[^\W_]_[^\W_]|^[a-z]{2,}[A-Z][a-z]|\(\)$")


def not_there(observed: Observed) -> Evidence | None:
    claim, seen = observed.claim, observed.observation
    doubted = claim.stance in (Stance.DOUBTFUL, Stance.ENDING) and seen.state is State.ABSENT
    if not (claim.stance is Stance.CURRENT or doubted) or observed.assertion is Assertion.ADDRESS:
        return None
    if seen.objection:
        return Evidence(Verdict.STALE, "differs", seen.objection, suggestion=seen.suggestion)
    if seen.state is State.ABSENT:
        may_be_outside = claim.target.startswith("../")
        if may_be_outside or not (claim.form.is_stated or _is_unmistakable(claim)):
            return None
    elif seen.state not in (State.BROKEN, State.DIFFERENT) or not seen.firm:
        return None
    end = seen.timeline.end
    # A bare name in prose may well be a library's.
    unsure = seen.state is State.ABSENT and not claim.form.is_stated and claim.kind is not Kind.PATH
    message = seen.message + (f"; only {seen.named_in} names it" if seen.named_in else "")
    return Evidence(
        Verdict.SUSPECT if unsure or doubted or seen.named_in else Verdict.STALE,
        "unmerged" if seen.on_other_branch else seen.reason,
        "exists only on another branch" if seen.on_other_branch else message,
        broke_at=end.commit if end else None,
        uncommitted=end is not None and not end.id,
        suggestion=seen.suggestion,
        replacement=seen.replacement,
        looked=seen.looked,
        kind=seen.kind,
    )


def _is_unmistakable(claim: Claim) -> bool:
    """Without backticks, a word counts only if no ordinary word or product is spelt like it."""
    if claim.form is not Form.LOOSE:
        return False
    if claim.kind is Kind.PATH:
        name = base_name(claim.target)
        return bool(extension(name)) and (name != claim.target or name.islower())
    return claim.kind in (Kind.FLAG, Kind.COMMAND) or bool(_ONLY_CODE.search(claim.text))
