"""A library that was a dependency when the line was written, and has left every manifest."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verifier.kinds.dependency.fields import DependencyFields
from verifier.model import Claim, Role
from verifier.repo.manifests.dependencies import RUNTIMES, SERVERS, Dependencies, key_of
from verifier.repo.manifests.libraries import RIVALS
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.dependencies import is_still_named, packages_of, successor
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present, uncertain
from verifier.resolve.stretch import stretch_when_written

DependencyClaim = Claim[DependencyFields]


def observe(claims: Sequence[DependencyClaim], context: Context) -> list[Observation]:
    dependencies = context.shared(Dependencies)
    return [_observe(claim, dependencies, context) for claim in claims]


def _observe(claim: DependencyClaim, dependencies: Dependencies, context: Context) -> Observation:
    name, fields = claim.target, claim.fields
    is_generic = context.notes[claim.file].role is Role.SKILL and not fields.in_stack
    if is_generic or key_of(name) in RUNTIMES | SERVERS:
        return NO_REFERENCE
    if manifests := dependencies.manifests_with(key_of(name)):
        path = manifests[0].path
        return present(path, f"is a dependency in {path}") if fields.in_stack else NO_REFERENCE
    is_known = name.lower() in RIVALS and not fields.in_code

    def declared(files: Files) -> list[str]:
        return packages_of(name, dependencies.packages_in(files), family=is_known)

    past = dependencies.past
    if not dependencies.is_readable or packages_of(name, dependencies.today, family=True):
        return NO_REFERENCE
    stretch = stretch_when_written(claim, context, past, declared)
    if stretch is None or _offers_a_choice(claim):
        return NO_REFERENCE
    packages = declared(stretch.files)
    path = dependencies.packages_in(stretch.files)[packages[0]]
    if is_still_named({*packages, name.lower()}, context):
        return uncertain("undeclared", f"is no longer in {path}, but the code still names it")
    heir, came = successor(name, stretch.end, dependencies)
    if fields.fetched and not heir:
        return NO_REFERENCE
    # Such a list may tell what one task added, or what a machine has installed.
    is_only_listed = fields.in_stack and name.lower() not in RIVALS
    return broken(
        "dropped",
        f"dropped from {path}{came}",
        stretch.end,
        stretch.born,
        firm=not is_only_listed,
        suggestion=heir,
        looked=(path,),
    )


def _offers_a_choice(claim: DependencyClaim) -> bool:
    """ "Jest/Vitest" is true of either."""
    name = re.escape(claim.target)
    rivals = "|".join(RIVALS.get(claim.target.lower(), ()))
    pair = rf"(?i)\b(?:{name}\W*(?:/|→|->|to)\W*(?:{rivals})|(?:{rivals})\W*/\W*{name})\b"
    return bool(rivals and re.search(pair, claim.sentence))
