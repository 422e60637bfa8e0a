"""The one project that a server is for, and the only way from an argument to a note."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.model import Note, Project, UsageError
from verifier.report.document import Document, NoteEntry
from verifier.run import lookup, run
from verifier.run.live import Live, look_at, the_project
from verifier.settings import Settings

_MOST_LISTED = 8


@dataclass(frozen=True)
class Workspace:
    """Made anew for each call, so that a changed configuration counts at once."""

    settings: Settings
    project: Project

    @classmethod
    def at(cls, cwd: Path, load_settings: Callable[[], Settings]) -> Workspace:
        settings = load_settings()
        return cls(settings, the_project(settings, cwd))

    def look(self) -> AbstractContextManager[Live]:
        """Without checks of this machine, or a draft could ask what exists outside the project."""
        return look_at(self.project, replace(self.settings, host_checks=False))

    def notes(self) -> list[Note]:
        with self.look() as live:
            return live.notes

    def check(self, only: Sequence[Note] = (), *, record: bool = False) -> Document:
        return run(
            self.settings,
            record=record,
            projects=[self.project],
            only_notes=[note.path for note in only],
            allow_no_notes=True,
        ).document

    def note(self, name: str, notes: Sequence[Note]) -> Note:
        """By its path, absolute or from the project's root, or else by the end of its path."""
        if "\0" not in name:
            real = os.path.realpath(Path(self.project.root or "", os.path.expanduser(name)))
            if exact := [note for note in notes if str(note.path) == real]:
                return exact[0]
        fitting = [note for note in notes if lookup.ends_with(note.path.as_posix(), name)]
        if len(fitting) > 1:
            files = ", ".join(note.file for note in fitting[:_MOST_LISTED])
            raise UsageError(f"{name!r} fits several notes; pass one of: {files}")
        if not fitting:
            raise UsageError(
                f"{name!r} is not one of this project's notes. Pass `file` as list_findings gives"
                " it; for any other text, use check_text"
            )
        return fitting[0]


def entry_of(note: Note, document: Document) -> NoteEntry:
    for entry in document["notes"]:
        if entry["detail"]["path"] == str(note.path):
            return entry
    why = "; ".join(e["message"] for e in document["errors"] if e["file"] in (None, note.file))
    raise UsageError(f"{note.file} could not be checked: {why or 'it has just been removed'}")


def whole_id(prefix: str, document: Document) -> str:
    ids, start = lookup.every_id(document), prefix.strip("[]").lower()
    if not (start and any(id.startswith(start) for id in ids)):
        raise UsageError(
            f"no finding has the id {prefix!r}. An edit may have resolved it, or changed its id:"
            " call list_findings again"
        )
    return lookup.whole_id(prefix, ids)
