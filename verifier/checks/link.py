"""Links between notes. One to a note that never existed marks a note worth writing."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import Any

from verifier.checks import outside
from verifier.checks.context import Context
from verifier.masking import mask
from verifier.model import Claim, Evidence, Note, Verdict

_SEEN = "link:notes"


def check(claims: Sequence[Claim], context: Context) -> list[Evidence]:
    if not claims:
        return []
    notes = {name: note for note in context.notes.values() for name in _names(note)}
    seen = outside.observed(context, _SEEN)
    for name, note in notes.items():
        seen[mask(name)] = {"path": str(note.path), "digest": note.digest[:16]}
    context.recall.observations[_SEEN] = seen
    return [_check(claim, notes, seen, context) for claim in claims]


def _folded(name: str) -> str:
    name = unicodedata.normalize("NFC", name).casefold().removesuffix(".md")
    return re.sub(r"[-_ ]+", "-", name.strip())


def _file_names(path: PurePath) -> Iterator[str]:
    """`topic`, `area/topic` and so on: Serena names a note by its path in the memory folder."""
    parts = (*path.parent.parts[-3:], path.stem)
    return (_folded("/".join(parts[start:])) for start in range(len(parts)))


def _names(note: Note) -> Iterator[str]:
    inside = note.folder and note.path.is_relative_to(note.folder)
    yield from _file_names(
        note.path.relative_to(note.folder) if note.folder and inside else PurePath(note.path.name)
    )
    if note.frontmatter.name:
        yield _folded(note.frontmatter.name)


def _check(
    claim: Claim, notes: dict[str, Note], seen: dict[str, Any], context: Context
) -> Evidence:
    name = _folded(claim.target)
    source = context.notes[claim.file]
    if note := notes.get(name):
        return Evidence(Verdict.FRESH, "linked", f"leads to {note.file}", found_at=note.file)
    # This run may have been given only some of the notes.
    if path := _beside(source, claim.target):
        return Evidence(Verdict.FRESH, "linked", f"leads to {path.name}", found_at=str(path))
    if evidence := outside.by_stance(claim):
        return evidence
    if name in seen:
        return _vanished(claim, Path(seen[name]["path"]), seen[name]["digest"], context)
    for file in context.recall.lines_seen:
        path = (context.project.root or Path()) / file
        if name in _file_names(PurePath(file)):
            return _vanished(claim, path, "", context)
    return Evidence(Verdict.IGNORED, "unwritten", "leads to no note yet; it may be worth writing")


def _beside(source: Note, name: str) -> Path | None:
    if ".." in name:
        return None
    stem = name.removesuffix(".md")
    for folder in (source.path.parent, source.folder or source.path.parent):
        for spelling in (stem, stem.replace("-", "_"), stem.replace("_", "-")):
            if os.path.isfile(path := folder / f"{spelling}.md"):
                return path
    return None


def _vanished(claim: Claim, path: Path, digest: str, context: Context) -> Evidence:
    notes = context.notes.values()
    successors = [note for note in notes if note.path == path] or [
        note for note in notes if digest and note.digest.startswith(digest)
    ]
    if len(successors) == 1:
        return _renamed(claim, successors[0])
    if os.path.exists(path):
        return Evidence(
            Verdict.UNKNOWN, "not-read", f"led to {path.name}, which this run did not read"
        )
    return Evidence(outside.alarm(claim), "deleted", f"led to {path.name}, which was deleted")


def _renamed(claim: Claim, note: Note) -> Evidence:
    if claim.text.startswith("mem:") and note.folder and note.path.is_relative_to(note.folder):
        name = note.path.relative_to(note.folder).with_suffix("").as_posix()
    else:
        slug = note.frontmatter.name or ""
        name = slug if re.fullmatch(r"[\w-]+", slug) else note.path.stem
    opening = "mem:" if claim.text.startswith("mem:") else "[["
    replacement = opening + claim.text.removeprefix(opening).replace(claim.target, name, 1)
    message = f"led to a note that is now called {name}"
    return Evidence(
        outside.alarm(claim), "renamed", message, suggestion=name, replacement=replacement
    )
