"""What a health check may consult, and what it answers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

from verifier.model import Grounds, Note, NoteReport, Project, Recall, Role
from verifier.repo.cache import Cache
from verifier.settings import Settings

NOTE_TYPES = ("user", "feedback", "project", "reference")


class History(Protocol):
    """The part of a repository that health needs."""

    @property
    def paths(self) -> Collection[str]: ...

    def last_changed(self, path: str) -> datetime | None: ...

    def commits_after(self, date: datetime) -> int: ...


class Finding(NamedTuple):
    note: Note
    code: str
    line: int
    message: str
    about: str = ""  # tells a note's findings of one code apart, wherever they stand
    grounds: Grounds | None = None


@dataclass(frozen=True)
class Survey:
    project: Project
    notes: Sequence[Note]
    reports: Mapping[str, NoteReport]  # by file; a refused note has none
    history: History | None
    settings: Settings
    recall: Recall
    now: datetime
    cache: Cache

    @cached_property
    def folders(self) -> dict[Path, list[Note]]:
        found = defaultdict(list)
        for note in self.notes:
            if note.folder is not None:
                found[note.folder].append(note)
        return dict(found)

    @cached_property
    def file_names(self) -> set[str]:
        """Of every note, and of every file in the repository."""
        paths = self.history.paths if self.history else ()
        return {path.rpartition("/")[2] for path in paths} | {n.path.name for n in self.notes}

    def scan(
        self, notes: Iterable[Note], code: str, check: Callable[[Note], Iterable[Finding]]
    ) -> Iterator[Finding]:
        """Runs `check` on each note, except where the same bytes were found clean before."""
        for note in notes:
            key = f"clean {code} {note.digest}"
            if self.cache.get(key) is None:
                findings = list(check(note))
                if not findings:
                    self.cache.put(key, b"")
                yield from findings

    def written(self, note: Note) -> datetime:
        report = self.reports.get(note.file)
        return report.written if report else note.mtime


def type_of(note: Note) -> str | None:
    """From the frontmatter, else from a name such as `project_deploy.md`."""
    if note.role is not Role.NOTE:
        return None
    prefix, separator, _ = note.path.stem.partition("_")
    by_name = prefix if separator and prefix in NOTE_TYPES and note.frontmatter.present else None
    return note.frontmatter.type or by_name


def body_of(note: Note) -> str:
    skipped = note.frontmatter.end_line
    return "".join(note.text.split("\n", skipped)[skipped:])


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
