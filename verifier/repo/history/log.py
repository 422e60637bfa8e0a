"""Every change to every path, read once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import NamedTuple

from verifier.model import Commit
from verifier.repo.cache import Cache
from verifier.repo.git.process import Git, decode_path

MAX_COMMITS = 50_000
_LATEST_TIME = 2**33  # a commit's date is whatever its author typed


@dataclass(slots=True, eq=False)
class Revision:
    id: str  # empty for the uncommitted changes
    time: int
    subject: str
    age: int  # position in history, newest first
    parents: tuple[str, ...] = ()
    changes: list[Change] = field(default_factory=list)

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


class History:
    def __init__(self, revisions: list[Revision], complete: bool = True) -> None:
        self.revisions = revisions
        self.complete = complete
        self._deleted: dict[Revision, dict[str, str]] = {}

    @cached_property
    def by_path(self) -> dict[str, list[Change]]:
        """Newest first."""
        changes: dict[str, list[Change]] = defaultdict(list)
        for revision in self.revisions:
            for change in revision.changes:
                changes[change.path].append(change)
        return dict(changes)

    def deletion(self, path: str) -> Change | None:
        return next((change for change in self.by_path.get(path, ()) if not change.new), None)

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

    def _deleted_in(self, revision: Revision) -> dict[str, str]:
        """Paths by the blob that they held."""
        if revision not in self._deleted:
            changes = reversed(revision.changes)
            self._deleted[revision] = {c.old: c.path for c in changes if not c.new}
        return self._deleted[revision]


def uncommitted_revision(changes: list[tuple[str, str, str]]) -> Revision:
    revision = Revision("", _LATEST_TIME, "", -1)
    revision.changes = [Change(revision, *change) for change in changes]
    return revision


def read_revisions(git: Git, cache: Cache, *selection: str) -> tuple[list[Revision], bool]:
    """The selected commits with their changes, and whether git could read them all."""
    listing, complaint = git.attempt(
        "rev-list",
        "--date-order",
        f"--max-count={MAX_COMMITS}",
        "--format=%H %P%x00%at%x00%s",
        *selection,
        "--",
    )
    revisions: list[Revision] = []
    for line in listing.decode(errors="replace").split("\n"):
        if line.count("\0") >= 2:
            ids, time, subject = line.split("\0", 2)
            commit, *parents = ids.split()
            seconds = min(int(time), _LATEST_TIME - 1) if time.isdigit() else 0
            revisions.append(Revision(commit, seconds, subject, len(revisions), tuple(parents)))
    unread = [r for r in revisions if cache.get(_key(r)) is None]
    complete = _read_changes(git, unread, cache) if unread else True
    for revision in revisions:
        fields = iter(decode_path(cache.get(_key(revision)) or b"").split("\0"))
        revision.changes = [Change(revision, *row) for row in zip(*[fields] * 3, strict=False)]
    return revisions, complete and complaint is None


def _key(revision: Revision) -> str:
    # At the edge of a shallow clone a commit has no parents, and seems to add everything.
    return f"{revision.id}{len(revision.parents)}"


def _read_changes(git: Git, revisions: list[Revision], cache: Cache) -> bool:
    """For a merge, only what differs from every parent: the rest belongs to the merged commits."""
    output, complaint = git.attempt(
        *("diff-tree", "--stdin", "-r", "-z", "-c", "--raw", "--root", "--always", "--no-renames"),
        feed="".join(f"{revision.id}\n" for revision in revisions).encode(),
    )
    rows: dict[str, list[bytes]] = {}
    current: list[bytes] = []
    fields = iter(output.split(b"\0"))
    for entry in fields:
        if entry.startswith(b":"):
            facts = entry.split()
            sides = len(facts) // 2
            old = next((blob for blob in facts[sides:-2] if blob.strip(b"0")), b"")
            current += (next(fields, b""), old, facts[-2] if facts[-2].strip(b"0") else b"")
        elif entry:
            current = rows[entry.decode()] = []
    if complaint and rows:
        rows.popitem()  # it may be cut short
    for revision in revisions:
        if revision.id in rows:
            cache.put(_key(revision), b"\0".join(rows[revision.id]))
    return complaint is None
