"""Every change to every path."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from verifier.model import Commit
from verifier.repo import lookups
from verifier.repo.lookups import record

MAX_COMMITS = 50_000
LATEST_TIME = 2**33  # a commit's date is whatever its author typed
SHORT_ID = 7

Row = tuple[str, str, str]  # a change without its revision


class Revision:
    __slots__ = ("_changes", "_read", "age", "id", "parents", "subject", "time")

    def __init__(
        self,
        id: str,  # empty for the uncommitted changes
        time: int,
        subject: str,
        age: int,  # position in history, newest first
        parents: Sequence[str] = (),
        read: Callable[[Revision], Sequence[Row]] = lambda _: (),
    ) -> None:
        self.id, self.time, self.subject, self.age, self.parents = id, time, subject, age, parents
        self._read = read
        self._changes: list[Change] | None = None

    @property
    def changes(self) -> list[Change]:
        if not self.id:
            record(lookups.UNCOMMITTED)
        if self._changes is None:
            self._changes = [Change(self, *row) for row in self._read(self)]
        return self._changes

    @property
    def commit(self) -> Commit | None:
        if not self.id:
            return None
        return Commit(self.id, datetime.fromtimestamp(self.time, UTC), self.subject)


class Change(NamedTuple):
    revision: Revision
    path: str
    old: str  # blob ids; empty where the file is absent
    new: str


class Older(NamedTuple):
    """The part of history that an earlier run indexed."""

    revisions: list[Revision]
    by_path: Mapping[str, str]  # for each change: its revision's position, and the two blobs


class ChangesByPath(Mapping[str, list[Change]]):
    """Newest first. Of the older changes, only those of a path that is asked for are unpacked."""

    def __init__(self, recent: list[Revision], older: Older, recorded: bool) -> None:
        self._older = older
        self._record = record if recorded else lambda _: None
        self._recent: dict[str, list[Change]] = defaultdict(list)
        for revision in recent:
            for change in revision.changes:
                self._recent[change.path].append(change)
        self._unpacked: dict[str, list[Change]] = {}

    def unrecorded(self, path: str) -> list[Change]:
        if path not in self._older.by_path:
            return self._recent.get(path, [])
        if path not in self._unpacked:
            fields = iter(self._older.by_path[path].split(" "))
            older = [
                Change(self._older.revisions[int(position)], path, old, new)
                for position, old, new in zip(fields, fields, fields, strict=True)
            ]
            self._unpacked[path] = self._recent.get(path, []) + older
        return self._unpacked[path]

    def __getitem__(self, path: str) -> list[Change]:
        self._record((lookups.FILE, path))
        if changes := self.unrecorded(path):
            return changes
        raise KeyError(path)

    def __iter__(self) -> Iterator[str]:
        self._record(lookups.ALL_PATHS)
        return iter({**self._older.by_path, **self._recent})

    def __len__(self) -> int:
        return sum(1 for _ in self)


class History:
    def __init__(
        self,
        recent: list[Revision],
        older: Older | None = None,
        *,
        complete: bool = True,
        recorded: bool = True,
    ) -> None:
        self._recent, self._older = recent, older or Older([], {})
        self._revisions = recent + self._older.revisions
        self._recorded = recorded
        self.complete = complete
        self.was_read_whole = older is None

    @property
    def revisions(self) -> list[Revision]:
        """Newest first."""
        if self._recorded:
            record(lookups.ALL_COMMITS)
        return self._revisions

    def saying(self, text: str) -> list[Revision]:
        """The commits whose subject, in lower case, holds the text."""
        record((lookups.SUBJECT, text))
        return [revision for revision in self._revisions if text in revision.subject.lower()]

    def reaches(self, moment: float) -> bool:
        """Whether it begins no later than that."""
        return bool(self._revisions) and self._revisions[-1].time <= moment

    @lookups.index
    def by_path(self) -> ChangesByPath:
        return ChangesByPath(self._recent, self._older, self._recorded)

    def named(self, prefix: str) -> Revision | None:
        """The one commit whose id starts so."""
        record((lookups.COMMIT, prefix[:SHORT_ID]))
        candidates = self._by_short_id.get(prefix[:SHORT_ID], ())
        found = [revision for revision in candidates if revision.id.startswith(prefix)]
        return found[0] if len(found) == 1 else None

    @lookups.index
    def _by_short_id(self) -> dict[str, list[Revision]]:
        found = defaultdict(list)
        for revision in self._revisions:
            found[revision.id[:SHORT_ID]].append(revision)
        return found

    def arrivals_and_departures(self, path: str) -> list[Change]:
        record((lookups.PATH, path))
        return [c for c in self.by_path.unrecorded(path) if not (c.old and c.new)]

    def deletion(self, path: str) -> Change | None:
        return next(
            (change for change in self.arrivals_and_departures(path) if not change.new), None
        )

    def born(self, path: str) -> int:
        return min((change.revision.time for change in self.by_path.get(path, ())), default=0)

    def version_at(self, path: str, time: float) -> str:
        """The blob that a file had at that time; empty if it was not there."""
        return next((c.new for c in self.by_path.get(path, ()) if c.revision.time <= time), "")

    def lineage(self, path: str) -> Iterator[Change]:
        """A file's changes, newest first, through moves that left its content alone."""
        seen = set()
        while path in self.by_path and path not in seen:
            seen.add(path)
            yield from self.by_path[path]
            first = self.by_path[path][-1]
            path = self._deleted_in(first.revision).get(first.new, "")

    @lookups.remembered
    def _deleted_in(self, revision: Revision) -> dict[str, str]:
        """Paths by the blob that they held."""
        if not revision.id:
            record(lookups.ALL_PATHS)  # a mere edit deletes nothing
        with lookups.indexing():
            return {c.old: c.path for c in reversed(revision.changes) if not c.new}


def uncommitted_revision(changes: list[Row]) -> Revision:
    return Revision("", LATEST_TIME, "", -1, read=lambda _: changes)
