"""A path in another repository, looked up there if that is one of the user's own projects."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from verifier.memory.projects import is_users_own, shared_root
from verifier.model import Form, RepositoryError, UsageError
from verifier.reading.fields import PathClaim, PathFields
from verifier.reading.mentions.shapes import has_extension
from verifier.repo.repository import Repository
from verifier.resolve import host
from verifier.resolve.context import Context
from verifier.resolve.observation import Observation, broken, present, uncertain
from verifier.resolve.other_repository import repository_named
from verifier.resolve.paths import PLACEHOLDER, is_pattern, tidy

Fields = PathFields
_NOT_CHECKED = uncertain(
    "elsewhere", "lies in another repository, which is not among your projects"
)


def takes(claim: PathClaim, context: Context) -> bool:
    return _place(claim, context) is not None


def _place(claim: PathClaim, context: Context) -> tuple[Path, str] | None:
    """The checkout beside this one that it leads into, and the path from there."""
    repository, path = context.repository, tidy(claim.target)
    if repository is None or claim.fields.parent is not None or claim.fields.whole:
        return None
    if is_pattern(path) or PLACEHOLDER.search(path) or not path.isprintable():
        return None
    if path.startswith("../"):
        home = repository.inside(context.notes[claim.file].path.parent) or ""
        from_note = posixpath.normpath(posixpath.join(home, path))
        if claim.form.is_link or repository.path_index.exists(from_note):
            path = from_note
        up, name, rest = (*posixpath.normpath(path).split("/", 2), "", "")[:3]
        if up != ".." or name in ("", ".."):
            return None
    elif (
        claim.form is Form.MARKED and path[:1] not in "/~" and ("/" in path or has_extension(path))
    ):
        name = repository_named(claim, context) or ""
        rest = posixpath.normpath(path).removeprefix(f"{name}/")
    else:
        return None
    if not (name and rest):
        return None
    checkout = shared_root(repository.top, context.settings).parent / name
    is_there = name != repository.top.name and context.on_disk(checkout / ".git")
    return (checkout, rest) if is_there else None


def observe(claims: Sequence[PathClaim], context: Context) -> list[Observation]:
    if not context.settings.host_checks:
        return [host.SWITCHED_OFF for _ in claims]
    places = [_place(claim, context) for claim in claims]
    with ExitStack() as stack:
        siblings = {
            checkout: _opened(checkout, context, stack)
            for checkout in {place[0] for place in places if place}
        }
        return [
            _observe(claim, sibling, place[1])
            if place and (sibling := siblings[place[0]])
            else _NOT_CHECKED
            for claim, place in zip(claims, places, strict=True)
        ]


def _opened(checkout: Path, context: Context, stack: ExitStack) -> Repository | None:
    if not is_users_own(Path(os.path.realpath(checkout)), context.settings):
        return None
    try:
        sibling = stack.enter_context(Repository(checkout, cache_dir=context.settings.cache_dir))
        return sibling if sibling.path_index else None
    except (RepositoryError, UsageError):
        return None  # its own check reports that


def _observe(claim: PathClaim, sibling: Repository, path: str) -> Observation:
    index, name = sibling.path_index, sibling.top.name
    if index.exists(path):
        return present(f"../{name}/{path}", f"exists in {name}")
    left = index.departure(path) if index.is_gone(path) and not index.is_ignored(path) else None
    if left is None or left.revision is None:
        return uncertain("elsewhere", f"is not in {name}, and its history does not show it")
    seen = broken("removed-elsewhere", f"was deleted from {name}", left.revision, left.born)
    if left.successor:
        new = claim.text.replace(path, left.successor) if path in claim.text else None
        message = f"moved to {left.successor} in {name}"
        seen = replace(seen, reason="moved-elsewhere", message=message, suggestion=new)
    return replace(seen, looked=(f"the checkout ../{name}",))
