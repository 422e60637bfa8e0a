"""Versions and dependencies, against manifests and lock files."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from verifier.kinds.version.fields import VersionFields
from verifier.lazy_regex import lazy
from verifier.model import Claim
from verifier.repo.history.log import Change
from verifier.repo.manifests.dependencies import RUNTIMES, SERVERS, Dependencies, Source, key_of
from verifier.repo.manifests.requirements import IMAGE
from verifier.repo.timeline import last_break
from verifier.resolve.context import Context
from verifier.resolve.dependencies import is_still_named, successor
from verifier.resolve.observation import (
    NO_REFERENCE,
    Observation,
    broken,
    different,
    present,
    uncertain,
)

Version = tuple[int, ...]

_LOWEST = lazy(r"(?:^|,) *(?:[=~^]=?|~>|>=?|===)? *v?(\d{1,9}(?:\.\d{1,9})*)")
_SHORTEST_DROPPED = 3
_MAJORS_APART = 3


def observe(claims: Sequence[Claim[VersionFields]], context: Context) -> list[Observation]:
    dependencies = context.shared(Dependencies)
    return [_observe(claim, dependencies, context) for claim in claims]


def _observe(
    claim: Claim[VersionFields], dependencies: Dependencies, context: Context
) -> Observation:
    keys = [key_of(name) for name in dict.fromkeys((claim.target, claim.target.split()[-1]))]
    for key in SERVERS.intersection(keys) if claim.fields.version else ():
        if images := dependencies.manifests_with(key_of(key + IMAGE)):
            return _server(claim, images, dependencies)
    for key in keys:
        if manifests := dependencies.manifests_with(key):
            if claim.fields.version:
                return _compare(claim, key, manifests, dependencies, context)
            path = manifests[0].path
            return present(path, f"is a dependency in {path}", leftover=True)
    for key in keys:
        is_library = len(key) >= _SHORTEST_DROPPED and key not in RUNTIMES | SERVERS
        if is_library and (dropped := dependencies.dropping(key)):
            return _dropped(claim, *dropped, dependencies, context)
    return NO_REFERENCE


def _lowest(written: str) -> Version:
    """The version, or the lowest that a range allows; empty when it has no lower bound."""
    match = _LOWEST.search(written)
    return tuple(map(int, match[1].split("."))) if match else ()


def _listed(written: Sequence[str]) -> str:
    return " and ".join(filter(None, written))


def _matches(stated: Version, written: Sequence[str]) -> bool:
    """4.2 is true of 4.2.7, and 4.0 of 4."""
    padded = ((*version, 0, 0, 0) for version in map(_lowest, written) if version)
    return any(version[: len(stated)] == stated for version in padded)


def _allows(written: str, stated: Version) -> bool:
    """Whether a range leaves room for the version, or for one that starts like it."""
    from packaging.specifiers import InvalidSpecifier, SpecifierSet  # seldom needed, and slow

    lowest = _lowest(written)
    if not lowest or stated[: len(lowest)] == lowest:
        return True
    if stated < lowest:
        return False
    with suppress(InvalidSpecifier):
        return SpecifierSet(written).contains(".".join(map(str, stated)))
    # `packaging` knows only Python's ranges, not the `^`, `~`, `~>` and `||` of the others.
    return ">" in written or "||" in written or (written[0] in "^~" and stated[0] == lowest[0])


def _compare(
    claim: Claim[VersionFields],
    key: str,
    manifests: list[Source],
    dependencies: Dependencies,
    context: Context,
) -> Observation:
    stated = _lowest(claim.fields.version)
    minimum = claim.fields.minimum
    # A lock file knows what is installed; a minimum is the manifest's to state.
    in_force = [(None if minimum else dependencies.lock_of(m)) or m for m in manifests]
    today = {source: dependencies.versions(source) for source in in_force}
    for source, written in today.items():
        if _matches(stated, written):
            return present(source.path, f"is {_listed(written)} in {source.path}")
    if key in SERVERS:
        return NO_REFERENCE
    numbered = [
        (source, each) for source, written in today.items() for each in written if _lowest(each)
    ]
    if not numbered:
        return uncertain("unpinned", f"has no version in {manifests[0].path}")
    source, actual = numbered[0]
    found = f"is {actual} in {source.path}"
    if any(_allows(each, stated) for _, each in numbered):
        return uncertain("range", f"{found}, which leaves the version open")
    asked_for = any(_matches(stated, dependencies.versions(manifest)) for manifest in manifests)
    if asked_for and _lowest(actual)[:2] == stated[:2]:
        return present(source.path, f"is what the manifest asks for, and {found}")
    for each in dict.fromkeys([*in_force, *manifests]):
        if change := _last_held(stated, each, dependencies):
            same_line = _lowest(actual)[0] == stated[0]
            sure = not (asked_for and same_line)
            message = f"became {actual} ({source.path})"
            return broken(
                "changed",
                message,
                change.revision,
                firm=sure,
                suggestion=actual.removeprefix("=="),
                looked=(source.path,),
            )
    if abs(_lowest(actual)[0] - stated[0]) > _MAJORS_APART:
        return NO_REFERENCE  # a port, a year or a count
    firm = not (minimum or asked_for or key in RUNTIMES)
    seen = different(found, actual.removeprefix("=="), firm=firm)
    # A runtime may be newer where it runs than in its manifest, but then something says so.
    unfounded = not (firm or minimum or asked_for or _is_set_elsewhere(claim, key, context))
    return replace(seen, objection=found) if unfounded else seen


def _is_set_elsewhere(claim: Claim[VersionFields], runtime: str, context: Context) -> bool:
    """In a workflow, an image's tag or a toolchain's line."""
    version, code = claim.fields.version, context.repo.code
    beside = re.compile(rf"(?i){runtime}.{{0,60}}(?<![\d.]){re.escape(version)}(?!\d)".encode())
    spellings = (version, runtime + version, f"v{version}")
    files = {path for each in spellings for path in context.repo.names.files_with(each)}
    return any(beside.search(code.content(path)) for path in files)


def _server(
    claim: Claim[VersionFields], images: list[Source], dependencies: Dependencies
) -> Observation:
    """Production may run another version, so only an image that once had this one counts."""
    stated = _lowest(claim.fields.version)
    tags = [(image, tag) for image in images for tag in dependencies.versions(image)]
    for image, tag in tags:
        if _matches(stated, [tag]):
            return present(image.path, f"is {tag} in {image.path}")
    if claim.fields.minimum or any(stated[: len(_lowest(t))] == _lowest(t) for _, t in tags):
        return NO_REFERENCE
    for image, tag in tags:
        if change := _last_held(stated, image, dependencies):
            message = f"became {tag} ({image.path})"
            return broken("changed", message, change.revision, suggestion=tag, looked=(image.path,))
    return NO_REFERENCE


def _last_held(stated: Version, source: Source, dependencies: Dependencies) -> Change | None:
    if _matches(stated, dependencies.versions(source)):
        return None
    changes = (change for change, _ in dependencies.earlier(source))
    ended = last_break(changes, lambda _, old: _matches(stated, dependencies.versions(source, old)))
    return ended.change if ended else None


def _dropped(
    claim: Claim[VersionFields],
    change: Change,
    source: Source,
    dependencies: Dependencies,
    context: Context,
) -> Observation:
    """Stale only when the code has let go of it too."""
    if is_still_named({source.package, claim.target.split()[-1]}, context):
        message = f"is no longer in {source.path}, but the code still names it"
        return uncertain("undeclared", message)
    versions = dependencies.versions(source, change.old)
    sure = True
    if stated := _lowest(claim.fields.version):
        sure = _matches(stated, versions) or any(_allows(each, stated) for each in versions)
    heir, came = successor(claim.target, change.revision, dependencies)
    message = f"dropped from {source.path}{came}"
    return broken(
        "dropped", message, change.revision, firm=sure, suggestion=heir, looked=(source.path,)
    )
