"""The one question that history is asked: which change ended this?

`last_break` answers it for one file, and `Past.stretch` for a statement about several.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Generic, NamedTuple, TypeVar

from verifier.repo.history.log import Change, Revision

T = TypeVar("T")
SAME_WORK = 86_400  # seconds by which a note may precede the commit of what it describes
Files = Mapping[str, str]  # blobs by path


class Timeline(NamedTuple):
    """The last stretch in which a claim held."""

    end: Revision | None = None  # None when history does not show it
    born: int = 0  # 0 when not known, or before any time that matters

    def held_at(self, moment: datetime) -> bool:
        return self.end is not None and self.born - SAME_WORK <= moment.timestamp() < self.end.time


class Break(NamedTuple, Generic[T]):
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
