"""Commits: in this history, and not reverted."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.model import Claim, Evidence, Role, Stance, Verdict
from verifier.repo.history.ancestry import Commits
from verifier.resolve.context import Context
from verifier.verdict import facts, judgement
from verifier.verdict.judgement import NO_REFERENCE

_SHORT = 7


def check(claims: Sequence[Claim], context: Context) -> list[Evidence]:
    commits = facts.shared(context, Commits)
    return [_check_one(claim, commits, context) for claim in claims]


def _check_one(claim: Claim, commits: Commits, context: Context) -> Evidence:
    revision = commits.named(claim.target)
    if revision is None:
        if any(each.id.startswith(claim.target) for each in context.repo.unmerged.revisions):
            return Evidence(Verdict.UNKNOWN, "other-branch", "is only on another branch")
        if not judgement.is_stated(claim):
            return NO_REFERENCE
        return Evidence(Verdict.UNKNOWN, "not-in-clone", "is not in the history of this clone")
    reversal = commits.reversal(revision)
    if reversal is None:
        return Evidence(Verdict.FRESH, "found", f'is in history: "{revision.subject}"')
    note = context.notes[claim.file]
    told = claim.detail.get("told")
    if reversal.revision.id[:_SHORT] in note.text:
        told = "the note names the commit that reverted it"
    if note.role is Role.DIARY:
        told = "it stands in a diary"
    if told:
        return Evidence(Verdict.IGNORED, "history", f"is no claim about today: {told}")
    # "Fixed in 4be1f02" is in the past tense, yet tells the reader that the fix is there.
    relied_on = "present" in claim.detail and claim.stance is Stance.HISTORY
    if not (relied_on or facts.is_asserted(claim)):
        return judgement.ignored(claim)
    current = claim.stance is Stance.CURRENT or (relied_on and "logged" not in claim.detail)
    message = "was reverted" if reversal.whole else "was partly reverted"
    return facts.overtaken("reverted", message, reversal.revision, sure=current and reversal.whole)
