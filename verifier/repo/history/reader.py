"""Reads commits from git. Of a history that an earlier run indexed, only the new ones."""

from __future__ import annotations

from itertools import count, repeat
from typing import NamedTuple

import msgspec

from verifier.repo.cache import Cache, joined, parted
from verifier.repo.git.process import Git, decode_path
from verifier.repo.history.log import LATEST_TIME, MAX_COMMITS, Older, Revision, Row
from verifier.repo.secrets import masked_subjects

MAX_NEW_COMMITS = 200  # with more, starting afresh is as quick


class _Index(msgspec.Struct, array_like=True):
    ids: list[str]
    times: list[int]
    subjects: list[str]
    parents: list[tuple[str, ...]]
    paths: bytes
    changes: bytes


class Way(NamedTuple):
    """What sets two commits apart."""

    commits: list[Revision]  # those that lead to only one of the two
    jumps: list[Row]  # from one tree to the other, where merges may hide a change


class LogReader:
    def __init__(self, git: Git, cache: Cache) -> None:
        self._git = git
        self._cache = cache
        self._rows: dict[str, bytes] = {}
        self._since: dict[tuple[str, str], list[Revision] | None] = {}
        self.readable = True  # git could read all that it was asked for

    def listed(self, *selection: str) -> list[Revision]:
        """Newest first. Their changes are read on first use, or at once by `read_changes`."""
        options = ("--date-order", f"--max-count={MAX_COMMITS}", "--format=%H %P%x00%at%x00%s")
        listing, complaint = self._git.attempt("rev-list", *options, *selection, "--")
        self.readable = complaint is None
        lines = listing.decode(errors="replace").split("\n")
        fields = [line.split("\0", 2) for line in lines if line.count("\0") >= 2]
        subjects = masked_subjects([subject for *_, subject in fields])
        revisions: list[Revision] = []
        for age, (ids, time, _) in enumerate(fields):
            commit, *parents = ids.split()
            seconds = min(int(time), LATEST_TIME - 1) if time.isdigit() else 0
            revisions.append(Revision(commit, seconds, subjects[age], age, parents, self._changes))
        return revisions

    def since(self, earlier: str, head: str) -> list[Revision] | None:
        """The commits that were made on top of an earlier one. None for anything else: a merge
        may reorder the commits before it."""
        if earlier == head:
            return []
        if (earlier, head) not in self._since:
            new = self.listed(f"--max-count={MAX_NEW_COMMITS}", head, f"^{earlier}")
            parents = [list(revision.parents) for revision in new]
            in_line = parents == [*([revision.id] for revision in new[1:]), [earlier]]
            self._since[earlier, head] = new if in_line and self.read_changes(new) else None
        return self._since[earlier, head]

    def way(self, earlier: str, head: str) -> Way | None:
        """Also across a merge or to another branch, if the shared commits keep their order."""
        if (in_line := self.since(earlier, head)) is not None:
            return Way(in_line, [])
        commits = self.listed(f"--max-count={MAX_NEW_COMMITS}", f"{earlier}...{head}")
        if not self.readable or len(commits) == MAX_NEW_COMMITS:
            return None
        apart = {revision.id for revision in commits}
        before, after = self._order(earlier), self._order(head)
        if not (before and after and before[-1] == after[-1]):
            return None
        if [id for id in before if id not in apart] != [id for id in after if id not in apart]:
            return None
        jumps, complete = _diff(self._git, [f"{head} {earlier}"])
        if not (complete and self.read_changes(commits)):
            return None
        return Way(commits, _as_rows(b"\0".join(jumps[head])))

    def _order(self, head: str) -> list[str]:
        """The ids that `listed` would give, unless it would leave some out."""
        options = ("--date-order", f"--max-count={MAX_COMMITS}")
        listing, complaint = self._git.attempt("rev-list", *options, head, "--")
        ids = listing.decode().split()
        return [] if complaint or len(ids) == MAX_COMMITS else ids

    def whole(self, head: str, cache: Cache) -> tuple[list[Revision], Older | None]:
        """The new commits, and those indexed before."""
        index = cache.load("index", _Index)
        recent = self.since(index.ids[0], head) if index else None
        if index and recent is not None:
            self.readable = True
            ages, read = count(len(recent)), repeat(self._changes)
            columns = (index.ids, index.times, index.subjects, ages, index.parents, read)
            by_path = dict(zip(parted(index.paths), parted(index.changes), strict=True))
            return recent, Older(list(map(Revision, *columns)), by_path)
        revisions = self.listed(head)
        self.readable &= self.read_changes(revisions)
        if self.readable and revisions:
            cache.put("index", msgspec.msgpack.encode(_indexed(revisions)))
            self._rows.clear()  # each revision has unpacked its own
        return revisions, None

    def read_changes(self, revisions: list[Revision]) -> bool:
        """Whether git could read them all."""
        keys = {_key(revision): revision.id for revision in revisions}
        known = zip(keys, self._cache.get_all(list(keys)), strict=True)
        self._rows.update((key, rows) for key, rows in known if rows is not None)
        unread = {commit: key for key, commit in keys.items() if key not in self._rows}
        found, complete = _diff(self._git, list(unread)) if unread else ({}, True)
        for commit, key in unread.items():
            self._rows[key] = b"\0".join(found.get(commit, ()))
            if commit in found:
                self._cache.put(key, self._rows[key])
        return complete

    def _changes(self, revision: Revision) -> list[Row]:
        if _key(revision) not in self._rows:
            self.read_changes([revision])
        return _as_rows(self._rows[_key(revision)])


def _as_rows(stored: bytes) -> list[Row]:
    fields = iter(decode_path(stored).split("\0"))
    return list(zip(fields, fields, fields, strict=False))


def _key(revision: Revision) -> str:
    # At the edge of a shallow clone a commit has no parents, and seems to add everything.
    return f"{revision.id}{len(revision.parents)}"


def _indexed(revisions: list[Revision]) -> _Index:
    by_path: dict[str, list[str]] = {}
    for revision in revisions:
        for _, path, old, new in revision.changes:
            by_path.setdefault(path, []).append(f"{revision.age} {old} {new}")
    return _Index(
        [revision.id for revision in revisions],
        [revision.time for revision in revisions],
        [revision.subject for revision in revisions],
        [tuple(revision.parents) for revision in revisions],
        joined(list(by_path)),
        joined([" ".join(changes) for changes in by_path.values()]),
    )


def _diff(git: Git, commits: list[str]) -> tuple[dict[str, list[bytes]], bool]:
    """For a merge, only what differs from every parent: the rest belongs to the merged commits.
    A commit may be followed by another, to be taken for its parent."""
    output, complaint = git.attempt(
        *("diff-tree", "--stdin", "-r", "-z", "-c", "--raw", "--root", "--always", "--no-renames"),
        feed="".join(f"{commit}\n" for commit in commits).encode(),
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
    return rows, complaint is None
