"""Paths whose answer lies on this machine rather than in the repository."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from verifier.lazy_regex import lazy
from verifier.memory import skills
from verifier.memory.pathmap import relocated
from verifier.model import Role
from verifier.reading.fields import PathClaim, PathFields
from verifier.reading.mentions.shapes import has_extension
from verifier.resolve import host
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    NO_REFERENCE,
    Observation,
    broken,
    different,
    present,
)

Fields = PathFields
_ABSOLUTE = lazy(r"/|~[/\\]|\$\{?HOME\b|[A-Za-z]:[/\\]|\\\\|%\w+%")
_SKILL_FILE = lazy(r"(?:\./)?\w[\w-]*/[\w./-]+\.\w+")
_SYSTEM_FOLDERS = lazy(
    r"/(?:bin|boot|data|dev|etc|home|lib|Library|media|mnt|nix|opt|private|proc|root|run|sbin|snap"
    r"|srv|sys|tmp|usr|Users|var|Volumes|Applications|workspaces?)/"
)


def within_repository(path: str, context: Context) -> str | None:
    """From the repository's top, for an absolute path that points into it."""
    if not (context.repository and _ABSOLUTE.match(path)):
        return None
    path = path.replace("\\", "/")
    at_home = Path.home().as_posix() + path[1:] if path[0] == "~" else path
    local = relocated(path, context.settings.path_map) or at_home
    inside = context.repository.inside(Path(os.path.normpath(local)))
    return None if inside is None else f"./{inside}" + "/" * path.endswith("/")


def takes(claim: PathClaim, context: Context) -> bool:
    return (
        _is_on_host(claim, context)
        or _is_beside_note(claim, context)
        or _in_own_skill(claim, context) is not None
    )


def _is_on_host(claim: PathClaim, context: Context) -> bool:
    path = claim.target if claim.fields.parent is None else f"{claim.fields.parent}/"
    if not _ABSOLUTE.match(path) or within_repository(path, context):
        return False
    # "/docs/a.md" starts at the repository's top, and "/login" is a route.
    mapped = relocated(path, context.settings.path_map) is not None
    return mapped or path[0] != "/" or bool(_SYSTEM_FOLDERS.match(path)) or path.startswith("//")


def _is_beside_note(claim: PathClaim, context: Context) -> bool:
    """A link from a note that git does not hold to something that may lie next to it."""
    if not claim.form.is_link or _ABSOLUTE.match(claim.target):
        return False
    note, repository = context.notes[claim.file], context.repository
    if repository and repository.inside(note.path) in repository.tree.files:
        return False
    target = _beside(claim, context)
    nearby = target.is_relative_to(note.folder or note.path.parent)
    is_note = target.suffix == ".md" and (note.role is Role.INDEX or "/" not in claim.target)
    return nearby and (context.on_disk(target) or (is_note and not _in_repository(claim, context)))


def _in_own_skill(claim: PathClaim, context: Context) -> Path | None:
    """The file that a skill which git does not hold names in a subfolder of its own."""
    note, repository = context.notes[claim.file], context.repository
    skill, path = skills.folder_of(note), skills.from_folder(claim.target)
    if skill is None or not _SKILL_FILE.fullmatch(path) or claim.fields.parent:
        return None
    if repository and repository.inside(note.path) in repository.tree.files:
        return None
    target = skill / path
    top = skill / target.relative_to(skill).parts[0]
    may_be_ours = context.on_disk(top) and not _in_repository(claim, context)
    return target if may_be_ours and ".." not in target.parts else None


def _in_repository(claim: PathClaim, context: Context) -> bool:
    repository = context.repository
    return repository is not None and claim.target.lstrip("./") in repository.tree.files


def _beside(claim: PathClaim, context: Context) -> Path:
    return Path(os.path.normpath(context.notes[claim.file].path.parent / claim.target))


def observe(claims: Sequence[PathClaim], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: PathClaim, context: Context) -> Observation:
    if claim.fields.whole or claim.fields.parent is not None:
        return NO_REFERENCE
    if target := _in_own_skill(claim, context):
        if context.on_disk(target):
            return present(claim.target, "exists in the skill's folder")
        return different("is not in the skill's folder", None, reason="phantom")
    if not _is_on_host(claim, context):
        return _observe_beside(claim, context)
    if claim.form.is_stated or has_extension(claim.target) or claim.target.count("/") > 1:
        return host.observe_path(claim, context)
    return NO_REFERENCE


def _observe_beside(claim: PathClaim, context: Context) -> Observation:
    target = _beside(claim, context)
    if context.on_disk(target):
        return present(claim.target, "exists beside the note")
    is_index = context.notes[claim.file].role is Role.INDEX
    successor = _renamed_note(target, context)
    relative = (
        os.path.relpath(successor, context.notes[claim.file].path.parent) if successor else ""
    )
    relative = relative.replace(os.sep, "/")
    return broken(
        "missing-note",
        f"is now {relative}" if successor else "points to a note that does not exist",
        firm=is_index,
        suggestion=relative or None,
        replacement=relative if is_index and relative and " " not in relative else None,
    )


def _renamed_note(missing: Path, context: Context) -> Path | None:
    """The one note that still answers to the old name, by its file or its frontmatter."""

    def plain(name: str) -> str:
        return name.lower().replace("-", "_")

    wanted = plain(missing.stem)
    matches = [
        note.path
        for note in context.notes.values()
        if (note.folder or note.path.parent) in missing.parents
        and wanted in (plain(note.path.stem), plain(note.frontmatter.name or ""))
    ]
    return matches[0] if len(matches) == 1 else None
