"""The one question that history is asked: which change ended this?"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from verifier.repo.history.log import Change, Revision

T = TypeVar("T")
SAME_WORK = 86_400  # seconds by which a note may precede the commit of what it describes
Files = Mapping[str, str]  # blobs by path


@dataclass(frozen=True, slots=True)
class Timeline:
    """The last stretch in which a claim held."""

    end: Revision | None = None  # None when history does not show it
    born: int = 0  # 0 when not known, or before any time that matters

    def held_at(self, moment: datetime) -> bool:
        return self.end is not None and self.born - SAME_WORK <= moment.timestamp() < self.end.time


@dataclass(frozen=True, slots=True)
class Break(Generic[T]):
    change: Change
    before: T  # what `holds` found in the version before it


def last_break(changes: Iterable[Change], holds: Callable[[str, str], T | None]) -> Break[T] | None:
    """The first of these changes that took a file from a version which holds to one which does
    not. `holds` is given a path and a blob; the blob is empty where the file is absent."""
    for change in changes:
        before = holds(change.path, change.old)
        if before and not holds(change.path, change.new):
            return Break(change, before)
    return None


def last_stretch(
    today: Files, changes: Iterable[Change], holds: Callable[[Files], object], written: datetime
) -> Timeline:
    """`last_break` for a statement about several files that does not hold `today`.

    `changes` are those of the files concerned, present and former. They are undone commit by
    commit. A stretch that includes `written` wins over a later one.
    """
    by_revision: dict[Revision, list[Change]] = defaultdict(list)
    for change in changes:
        by_revision[change.revision].append(change)
    files, latest, end = dict(today), Timeline(), None
    for revision in sorted(by_revision, key=lambda revision: revision.age):
        if revision.time <= written.timestamp() and (end or latest.end):
            break
        for change in by_revision[revision]:
            files.pop(change.path, None)
            files.update({change.path: change.old} if change.old else {})
        if holds(files):
            end = end or revision
        elif end:
            stretch, end = Timeline(end, revision.time), None
            if stretch.held_at(written):
                return stretch
            latest = latest if latest.end else stretch
    return Timeline(end) if end else latest
