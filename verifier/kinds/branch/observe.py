"""Branches that a note calls unmerged, against local history."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.kinds.branch.fields import BranchFields
from verifier.model import Claim
from verifier.repo.history.ancestry import Branches, Trunk
from verifier.repo.history.log import Revision
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    NO_REFERENCE,
    Observation,
    State,
    broken,
    uncertain,
)


def observe(claims: Sequence[Claim[BranchFields]], context: Context) -> list[Observation]:
    branches = context.shared(Branches)
    return [_observe(claim, branches, context) for claim in claims]


def _observe(claim: Claim[BranchFields], branches: Branches, context: Context) -> Observation:
    name = claim.target.removeprefix("origin/")
    trunk = branches.trunk(claim.fields.into)
    if trunk is None or trunk.name == name:
        return _unseen(claim)
    tips = list(branches.tips(name).values())
    ahead = [tip for tip in tips if tip not in trunk.revisions]
    named = trunk.merges_by_name.get(name)
    if ahead:
        squashes = [trunk.squash_of(tip) for tip in ahead]
        if squashes[0] and all(squashes):
            return _merged(claim, trunk, squashes[0], context)
        return Observation(State.PRESENT, "found", f"has commits that {trunk.name} lacks")
    if merge := named or next(filter(None, map(trunk.merge_of, tips)), None):
        restarted = any(trunk.revisions[tip].age < merge.age for tip in tips)
        return _merged(claim, trunk, merge, context, restarted=restarted)
    if tips:  # fast-forwarded, or not begun
        return uncertain("no-commits", f"has no commit that {trunk.name} lacks")
    return _unseen(claim)


def _unseen(claim: Claim[BranchFields]) -> Observation:
    if not claim.form.is_stated:
        return NO_REFERENCE
    return uncertain("not-in-clone", "has no merge that this clone shows")


def _merged(
    claim: Claim[BranchFields],
    trunk: Trunk,
    merge: Revision,
    context: Context,
    restarted: bool = False,
) -> Observation:
    written = context.written(claim)
    may_be_reused = written.source == "blame" and written.date.timestamp() > merge.time
    other_target = (claim.fields.into or trunk.name).removeprefix("origin/") != trunk.name
    sure = not (restarted or may_be_reused or other_target)
    return broken("merged", f"was merged into {trunk.name}", merge, firm=sure)
