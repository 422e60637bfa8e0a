"""Branches that a note calls unmerged, against local history."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.model import Claim, Evidence, Role, Stance, Verdict
from verifier.repo.history.ancestry import Branches, Trunk
from verifier.repo.history.log import Revision
from verifier.resolve.context import Context
from verifier.verdict import facts, judgement
from verifier.verdict.judgement import NO_REFERENCE


def check(claims: Sequence[Claim], context: Context) -> list[Evidence]:
    branches = facts.shared(context, Branches)
    return [_check_one(claim, branches, context) for claim in claims]


def _check_one(claim: Claim, branches: Branches, context: Context) -> Evidence:
    name = claim.target.removeprefix("origin/")
    trunk = branches.trunk(claim.detail.get("into", ""))
    if trunk is None or trunk.name == name:
        return _unseen(claim)
    tips = list(branches.tips(name).values())
    ahead = [tip for tip in tips if tip not in trunk.revisions]
    named = trunk.merges_by_name.get(name)
    if ahead:
        squashes = [trunk.squash_of(tip) for tip in ahead]
        if squashes[0] and all(squashes):
            return _merged(claim, trunk, squashes[0], context)
        return Evidence(Verdict.FRESH, "found", f"has commits that {trunk.name} lacks")
    if merge := named or next(filter(None, map(trunk.merge_of, tips)), None):
        restarted = any(trunk.revisions[tip].age < merge.age for tip in tips)
        return _merged(claim, trunk, merge, context, restarted=restarted)
    if tips:  # fast-forwarded, or not begun
        return Evidence(Verdict.UNKNOWN, "no-commits", f"has no commit that {trunk.name} lacks")
    return _unseen(claim)


def _unseen(claim: Claim) -> Evidence:
    if not judgement.is_stated(claim):
        return NO_REFERENCE
    return Evidence(Verdict.UNKNOWN, "not-in-clone", "has no merge that this clone shows")


def _merged(
    claim: Claim, trunk: Trunk, merge: Revision, context: Context, restarted: bool = False
) -> Evidence:
    """The finder has read "not yet merged", which the stance reader takes for history or a plan."""
    if context.notes[claim.file].role is Role.DIARY:
        return Evidence(Verdict.IGNORED, "history", "is no claim about today: it stands in a diary")
    if claim.stance is Stance.EXAMPLE:
        return judgement.ignored(claim)
    written = context.written(claim)
    may_be_reused = written.source == "blame" and written.date.timestamp() > merge.time
    other_target = claim.detail.get("into", trunk.name).removeprefix("origin/") != trunk.name
    sure = not (restarted or may_be_reused or other_target or "logged" in claim.detail)
    return facts.overtaken("merged", f"was merged into {trunk.name}", merge, sure=sure)
