"""Retiring a note: it moves into the state folder, and its index line goes with it."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from verifier.edit.backups import Backups
from verifier.edit.files import EditRefusedError
from verifier.edit.fixes import read_as_checked
from verifier.memory.decode import Edit, apply_edits, decode
from verifier.memory.load import load_note
from verifier.model import Note, Project, Role
from verifier.report.document import NoteEntry

_INDEX_NAMES = ("memory.md", "index.md", "readme.md")
_ENTRY = re.compile(r"[ \t]*(?:[-*+] |\d{1,9}[.)] |\||\[)")
_LINK = re.compile(r"\]\(<?(?P<file>[^()<>#\"]+)|\[\[(?P<name>[^\[\]|#]+)")
_WORD = re.compile(r"[\w./-]+")


@dataclass(frozen=True, slots=True)
class Archived:
    place: Path
    indexes: list[str]  # those that lost a line


def can_archive(note: Note) -> bool:
    return note.role not in (Role.INDEX, Role.INSTRUCTIONS, Role.SKILL)


def archive(
    entry: NoteEntry, neighbours: Iterable[NoteEntry], project: Project, backups: Backups
) -> Archived:
    """All of it happens, or none. `neighbours` are the notes of the same project."""
    data = read_as_checked(entry)
    note = load_note(Path(entry["detail"]["path"]), project)
    if not can_archive(note):
        raise EditRefusedError("skills, indexes and instruction files are not archived")
    indexes = []
    try:
        for index in neighbours:
            path = Path(index["detail"]["path"])
            above = path != note.path and note.path.is_relative_to(path.parent)
            if above and path.name.lower() in _INDEX_NAMES:
                old = read_as_checked(index)
                numbers = list(_entry_lines(decode(old).text, path.parent, note, project))
                if numbers:
                    _rewrite_index(index, old, _without_lines(old, numbers), backups)
                    indexes.append(index["file"])
        return Archived(backups.archive(note.path, entry["file"], data), indexes)
    except BaseException:
        backups.undo()
        raise


def _rewrite_index(index: NoteEntry, old: bytes, new: bytes, backups: Backups) -> None:
    try:
        backups.rewrite(Path(index["detail"]["path"]), index["file"], old, new)
    except EditRefusedError as error:
        raise EditRefusedError(f"its index {index['file']} cannot be edited: {error}") from error


def _entry_lines(text: str, folder: Path, note: Note, project: Project) -> Iterator[int]:
    """List items and table rows that lead to this note alone, with the lines that they wrap to."""
    inside = False
    for number, line in enumerate(text.split("\n"), 1):
        if _ENTRY.match(line):
            inside = _leads_only_to(note, line, folder, project)
        elif not (line.strip() and line[0] in " \t") or _LINK.search(line):
            inside = False
        if inside:
            yield number


def _leads_only_to(note: Note, line: str, folder: Path, project: Project) -> bool:
    def is_its_file(written: str) -> bool:
        starts = filter(None, (folder, project.root))
        return any(os.path.normpath(start / written) == str(note.path) for start in starts)

    def is_its_name(written: str) -> bool:
        return _slug(written) in (_slug(note.path.stem), _slug(note.frontmatter.name or ""))

    links = [
        is_its_file(unquote(link["file"].strip())) if link["file"] else is_its_name(link["name"])
        for link in _LINK.finditer(line)
        if "://" not in link[0]
    ]
    words = (word.rstrip(".") for word in _WORD.findall(line))
    pointers = links or [is_its_file(word) for word in words if word.endswith(".md")]
    return bool(pointers) and all(pointers)


def _slug(name: str) -> str:
    return name.strip().casefold().removesuffix(".md").replace("-", "_")


def _without_lines(data: bytes, numbers: list[int]) -> bytes:
    lines = decode(data).text.split("\n")
    for number in reversed(numbers):
        for line_end in ("\r\n", "\n", "\r", ""):
            with contextlib.suppress(ValueError):
                data = apply_edits(data, [Edit(number, 1, lines[number - 1] + line_end, "")])
                break
        else:
            raise EditRefusedError(f"line {number} of its index has a damaged encoding")
    return data
