"""Links between notes. One to a note that never existed marks a note worth writing."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath

from verifier.masking import mask
from verifier.model import Claim, Note
from verifier.repo.timeline import Timeline
from verifier.resolve import earlier_runs
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    Observation,
    State,
    broken,
    placeholder,
    uncertain,
)

Fields = None
_SEEN = "link:notes"


def observe(claims: Sequence[Claim], context: Context) -> list[Observation]:
    if not claims:
        return []
    return list(map(_Links(context).observe, claims))


class _Links:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._notes = {name: note for note in context.notes.values() for name in _names(note)}
        self._seen = earlier_runs.observed(context, _SEEN)
        for name, note in self._notes.items():
            self._seen[mask(name)] = {"path": mask(str(note.path)), "digest": note.digest[:16]}
        context.recall.observations[_SEEN] = self._seen

    def observe(self, claim: Claim) -> Observation:
        name = _folded(claim.target)
        source = self._context.notes[claim.file]
        if note := self._notes.get(name):
            return Observation(State.PRESENT, "linked", f"leads to {note.file}", place=note.file)
        # This run may have been given only some of the notes.
        for path in _beside(source, claim.target):
            if os.path.isfile(path):
                return Observation(
                    State.PRESENT, "linked", f"leads to {path.name}", place=str(path)
                )
        return (
            self._from_history(claim, source)
            or self._from_earlier_runs(claim, name)
            or placeholder("unwritten", "leads to no note yet; it may be worth writing")
        )

    def _from_history(self, claim: Claim, source: Note) -> Observation | None:
        repository = self._context.repository
        if repository is None:
            return None
        for path in _beside(source, claim.target):
            tracked = repository.inside(path)
            if tracked and (deletion := repository.history.deletion(tracked)):
                revision = deletion.revision
                copies = {
                    repository.top / c.path for c in revision.changes if c.new == deletion.old
                }
                successors = [note for note in self._context.notes.values() if note.path in copies]
                seen = _vanished(claim, path, successors)
                return replace(seen, timeline=Timeline(revision))
        return None

    def _from_earlier_runs(self, claim: Claim, name: str) -> Observation | None:
        seen = self._seen.get(name) or self._checked_before.get(name)
        if seen is None:
            return None
        path, digest = Path(seen["path"]), seen.get("digest")
        notes = self._context.notes.values()
        successors = [note for note in notes if note.path == path] or [
            note for note in notes if note.digest[:16] == digest
        ]
        if not successors and os.path.exists(path):
            message = f"led to {path.name}, which this run did not read"
            return uncertain("not-read", message)
        return _vanished(claim, path, successors)

    @cached_property
    def _checked_before(self) -> dict[str, dict[str, str]]:
        """Covers runs in which no note had a link yet."""
        root = self._context.project.root or Path()
        files = self._context.recall.lines_seen
        return {_folded(PurePath(file).name): {"path": str(root / file)} for file in files}


def _folded(name: str) -> str:
    name = unicodedata.normalize("NFC", name).casefold().removesuffix(".md")
    return re.sub(r"[-_ ]+", "-", name.strip())


def _path_in_folder(note: Note) -> str:
    """`area/topic`: how Serena names a note."""
    if note.folder and note.path.is_relative_to(note.folder):
        return note.path.relative_to(note.folder).with_suffix("").as_posix()
    return note.path.stem


def _names(note: Note) -> set[str]:
    names = (note.path.stem, _path_in_folder(note), note.frontmatter.name)
    return {_folded(name) for name in names if name}


def _beside(source: Note, name: str) -> Iterator[Path]:
    stem = name.removesuffix(".md")
    if ".." not in stem:
        for folder in dict.fromkeys([source.path.parent, source.folder or source.path.parent]):
            for spelling in dict.fromkeys([stem, stem.replace("-", "_"), stem.replace("_", "-")]):
                yield folder / f"{spelling}.md"


def _vanished(claim: Claim, path: Path, successors: list[Note]) -> Observation:
    if len(successors) != 1:
        return broken("deleted", f"led to {path.name}, which is gone")
    note = successors[0]
    opening = "mem:" if claim.text.startswith("mem:") else "[["
    slug = note.frontmatter.name or ""
    uses_slug = opening == "[[" and re.fullmatch(r"[\w-]+", slug)
    name = slug if uses_slug else _path_in_folder(note)
    return broken(
        "renamed",
        f"led to a note that is now called {name}",
        suggestion=name,
        replacement=opening + claim.text.removeprefix(opening).replace(claim.target, name, 1),
    )
