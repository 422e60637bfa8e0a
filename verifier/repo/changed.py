"""Which keys were touched between two states of a repository."""

from __future__ import annotations

import re
import zlib
from array import array
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from verifier.filetypes import Standing, base_name, standing, stem
from verifier.identity import stable_id
from verifier.repo import lookups
from verifier.repo.cache import joined, parted
from verifier.repo.history.log import SHORT_ID, Revision, Row
from verifier.repo.index import word_diff
from verifier.repo.index.names_of_paths import folders_of, glob_matcher, loosely
from verifier.repo.index.words import size_class
from verifier.repo.lookups import Key
from verifier.repo.secrets import as_indexed, holds_token

if TYPE_CHECKING:
    from verifier.repo.repository import Repository

_MAX_CHANGES = 300  # with more, checking every note is as quick as reading them
_MAX_KEYS = 30_000


def _hashed(sort: str, subject: bytes) -> int:
    """Two keys with one hash only cause a needless check."""
    return zlib.crc32(subject, zlib.crc32(sort.encode()))


def _hashed_key(key: Key) -> int:
    sort, subject = key
    is_word = sort == lookups.WORD
    return _hashed(sort, as_indexed(subject) if is_word else joined([subject]))


class StoredKeys(msgspec.Struct, array_like=True):
    """The keys of one answer, as they are stored."""

    exact: bytes
    wildcards: list[tuple[str, bytes]]

    @classmethod
    def of(cls, keys: set[Key]) -> StoredKeys:
        wildcards = [(sort, joined([text])) for sort, text in keys if sort in lookups.WILDCARDS]
        too_many = len(keys) > _MAX_KEYS
        if too_many or lookups.EVERYTHING in keys or any(holds_token(w) for _, w in wildcards):
            keys, wildcards = {lookups.EVERYTHING}, []
        return cls(array("I", map(_hashed_key, keys)).tobytes(), wildcards)


class State(msgspec.Struct, array_like=True):
    setting: str  # with another, nothing is comparable
    commit: str
    other_refs: str
    unmerged: str
    # The words that each uncommitted change touched. Its content is gone once it is edited again.
    uncommitted: dict[bytes, bytes | None]


def state_of(repository: Repository, earlier: State | None) -> State:
    checkout, commit = repository.checkout, repository.commit or ""
    setting = stable_id(
        repr((str(repository.root), repository.on_disk, repository.remote_url)),
        checkout.depth_stamp() if checkout else "no git",
        *sorted(repository.tree.portals),
    )
    own = f"refs/heads/{checkout.branch}" if checkout and checkout.branch else ""
    refs = stable_id(own, *(f"{ref} {tip}" for ref, tip in repository.refs.items() if ref != own))
    if earlier and (earlier.setting, earlier.commit, earlier.other_refs) == (setting, commit, refs):
        unmerged = earlier.unmerged
    else:
        unmerged = stable_id(*(revision.id for revision in repository.unmerged_commits))
    known = earlier.uncommitted if earlier else {}
    changes = {joined(change): change for change in repository.tree.uncommitted}
    few = len(changes.keys() - known.keys()) <= _MAX_CHANGES
    words = {
        name: known[name] if name in known else _words(change, repository) if few else None
        for name, change in changes.items()
    }
    return State(setting, commit, refs, unmerged, words)


def _words(change: Row, repository: Repository) -> bytes:
    """Those for which a word index answers differently after the change."""
    if standing(change[0]) is Standing.NONE:
        return b""
    old, new = (word_diff.text_of(repository.blobs.read(blob)) for blob in change[1:])
    before, after = word_diff.words_of(old), word_diff.words_of(new)
    if len({size_class(len(word_diff.packed(words))) for words in (before, after)}) > 1:
        return word_diff.packed(before | after)
    removed = word_diff.words_of(b" ".join(word_diff.lost_lines(old, new)))
    return word_diff.packed((before ^ after) | removed)


def touched_between(earlier: State, now: State, repository: Repository) -> Touched | None:
    """None when any key may be: history was deepened or reordered, or much has changed."""
    way = repository.way_from(earlier.commit) if earlier.setting == now.setting else None
    if way is None:
        return None
    # What was uncommitted is undone, the commits are made, and what is uncommitted now is done.
    either = earlier.uncommitted | now.uncommitted
    uncommitted = earlier.uncommitted.keys() ^ now.uncommitted.keys()
    committed = {change[1:] for commit in way.commits for change in commit.changes}
    committed.update(way.jumps)
    if len(committed) > _MAX_CHANGES or any(either[name] is None for name in uncommitted):
        return None
    changes = [(path, old, new) for path, old, new in map(parted, uncommitted)] + [*committed]
    words = [either[name] or b"" for name in uncommitted]
    words += (_words(change, repository) for change in committed)
    wide = {
        lookups.EVERYTHING: True,
        lookups.ALL_COMMITS: bool(way.commits) or earlier.other_refs != now.other_refs,
        lookups.UNCOMMITTED: bool(uncommitted),
        lookups.OTHER_REFS: earlier.other_refs != now.other_refs,
        lookups.UNMERGED: earlier.unmerged != now.unmerged,
    }
    keys = [key for key, is_touched in wide.items() if is_touched]
    return Touched(repository, way.commits, changes, set(b"".join(words).split()), keys)


class Touched:
    def __init__(
        self,
        repository: Repository,
        commits: list[Revision],
        changes: list[Row],
        words: set[bytes],
        keys: list[Key],
    ) -> None:
        self._repository, self._commits, self._words = repository, commits, words
        came_or_went = {path for path, old, new in changes if not (old and new)}
        folders = folders_of(came_or_went)
        self._paths = came_or_went | (folders - self._steady_folders(came_or_went))
        keys = [*keys, *_keys_of_paths(self._paths), *((lookups.BELOW, f) for f in folders)]
        keys += ((lookups.FILE, path) for path, *_ in changes)
        keys += ((lookups.COMMIT, commit.id[:SHORT_ID]) for commit in commits)
        self._hashes = {*map(_hashed_key, keys), *(_hashed(lookups.WORD, word) for word in words)}
        self._wildcards: dict[tuple[str, bytes], bool] = {}

    def _steady_folders(self, came_or_went: set[str]) -> set[str]:
        """Those that hold some other file, and so were there all along."""
        others = self._repository.tree.entries.keys() - came_or_went if came_or_went else ()
        return folders_of(others)

    def any_of(self, stored: StoredKeys) -> bool:
        exact = array("I", stored.exact)
        return (
            not self._hashes.isdisjoint(exact)
            or any(map(self._matches, stored.wildcards))
            or (_hashed_key(lookups.REVERTS) in exact and self._has_revert)
        )

    @cached_property
    def _has_revert(self) -> bool:
        ids = [commit.id for commit in self._commits]
        return bool(ids and self._repository.read_reverts("--no-walk", *ids))

    def _matches(self, wildcard: tuple[str, bytes]) -> bool:
        if wildcard not in self._wildcards:
            sort, (pattern,) = wildcard[0], parted(wildcard[1])
            if sort == lookups.SPELLING:
                start, *_, end = pattern.encode(errors="replace").split(b"*")
                found = any(w.startswith(start) and w.endswith(end) for w in self._words)
            elif sort == lookups.SUBJECT:
                found = any(pattern in commit.subject.lower() for commit in self._commits)
            elif sort == lookups.GLOB:
                found = any(glob_matcher(pattern)(path) for path in self._paths)
            else:
                found = any(re.fullmatch(pattern, base_name(path)) for path in self._paths)
            self._wildcards[wildcard] = found
        return self._wildcards[wildcard]


def _keys_of_paths(paths: Iterable[str]) -> Iterator[Key]:
    for path in paths:
        yield lookups.ALL_PATHS
        yield lookups.PATH, path
        yield lookups.NAME, loosely(base_name(path))
        yield lookups.STEM, stem(path)
