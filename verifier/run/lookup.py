"""Finds the claim, problem or note that a person means."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from verifier.model import UsageError
from verifier.report.document import Document, NoteEntry

_MOST_LISTED = 8


def whole_id(prefix: str, ids: Iterable[str], what: str = "claim or problem") -> str:
    wanted = prefix.strip("[]").lower()  # as the text output prints it
    matches = sorted({id for id in ids if wanted and id.startswith(wanted)})
    if not matches:
        raise UsageError(f"no {what} here has the id {prefix!r}; --all looks in every project")
    if len(matches) > 1:
        raise UsageError(f"{prefix!r} starts several ids: {_listed(matches)}")
    return matches[0]


def every_id(document: Document) -> list[str]:
    problems = [problem["id"] for note in document["notes"] for problem in note["problems"]]
    return [claim["id"] for claim in document["claims"]] + problems


def notes_named(name: str, document: Document) -> list[NoteEntry]:
    """By a path from the working directory, else as reports print it, else by the end of that."""
    notes = document["notes"]
    path = Path(os.path.expanduser(name))
    if os.path.isfile(path):
        real = path.resolve()
        return [note for note in notes if Path(note["detail"]["path"]).resolve() == real]
    written = path.as_posix()
    return [note for note in notes if note["file"] == written] or [
        note for note in notes if ends_with(note["file"], written)
    ]


def is_named(name: str, project: str, file: str | None) -> bool:
    """Like `notes_named`, for a note that may be gone."""
    if file is None:
        return False
    path = Path(os.path.expanduser(name))
    return ends_with(file, path.as_posix()) or path.resolve() == Path(project, file)


def ends_with(file: str, written: str) -> bool:
    return f"/{file}".endswith((f"/{written}", f"/{written}.md"))


def one_note(name: str, document: Document) -> NoteEntry:
    notes = notes_named(name, document)
    if not notes:
        raise UsageError(f"{name} is not among the notes that were checked")
    if len({note["detail"]["path"] for note in notes}) > 1:
        raise UsageError(f"{name} may be {_listed([note['detail']['path'] for note in notes])}")
    return notes[0]


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more
