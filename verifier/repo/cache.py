"""Caches on disk, in one SQLite file a repository. Losing or damaging it costs only time."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from verifier.identity import stable_id
from verifier.repo.secrets import holds_token

T = TypeVar("T")
_Rows = dict[int, tuple[int, object, object]]  # id, seal and value, by id

_BATCH = 900  # keys in one query
_SMALL_BYTES = 1_000_000  # such a file is read in one query, since each takes a lock
_WAIT_SECONDS = 2  # for another run that is writing
_MOST_UNSAVED_BYTES = 8_000_000
_SPARE_KILOBYTES = 64_000
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, seal INTEGER, value BLOB)"


@cache
def _build() -> int:
    """Names the installed code, so that no cache outlives the rules that filled it."""
    stamps, folders = [], [str(Path(__file__).parent.parent)]
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    status = entry.stat()
                    stamps.append(f"{entry.name} {status.st_size} {status.st_mtime_ns}")
                elif entry.name != "__pycache__":
                    folders.append(entry.path)
    return int(stable_id(*sorted(stamps))[:7], 16)


def _seal(row: int, value: bytes) -> int:
    """SQLite does not notice a changed byte."""
    return zlib.crc32(value, (row ^ _build()) & 0xFFFFFFFF)


def _unsealed(row: int, stored: tuple[int, object, object] | None) -> bytes | None:
    _, seal, value = stored or (row, None, None)
    return value if isinstance(value, bytes) and seal == _seal(row, value) else None


class Caches:
    """The caches of one repository. What is put in is written in few, large batches, so no run
    holds a lock for long. A missing entry always means "not known", never "there is none"."""

    def __init__(self, cache_dir: Path | None, owner: str) -> None:
        self._path = cache_dir / f"{stable_id(owner)}.sqlite" if cache_dir else None
        self._connection: sqlite3.Connection | None = None
        self._unsaved: dict[int, bytes] = {}
        self._unsaved_bytes = 0
        self._written_kilobytes = 0  # by this run
        self.may_write_early: Callable[[], bool] = lambda: True
        self._whole: _Rows | None = None
        self._void = False  # what is on disk must not be read, and goes with the next save

    def __getitem__(self, name: str) -> Cache:
        return Cache(self, name)

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error, MemoryError, OverflowError, UnicodeDecodeError) as error:
            self._close()
            if getattr(error, "sqlite_errorcode", 0) != sqlite3.SQLITE_BUSY:
                self._remove()
            self._void = True

    def _remove(self) -> None:
        with suppress(OSError):
            if self._path:
                self._path.unlink()

    def _connect(self, path: Path) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = sqlite3.connect(path, _WAIT_SECONDS, check_same_thread=False)
            self._connection.executescript("PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY")
        return self._connection

    def _close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def read(self, rows: Sequence[int]) -> list[bytes | None]:
        wanted = [row for row in rows if row not in self._unsaved]
        stored: _Rows = {}
        if wanted and self._path and not self._void:
            with self._forgiving():
                stored = self._select(self._path, wanted)
        return [self._unsaved.get(row, _unsealed(row, stored.get(row))) for row in rows]

    def _select(self, path: Path, rows: list[int]) -> _Rows:
        query = "SELECT id, seal, value FROM entries"
        if self._connection is None and self._whole is None:
            if not os.path.exists(path):
                self._whole = {}
            elif os.path.getsize(path) <= _SMALL_BYTES:
                self._whole = {row[0]: row for row in self._connect(path).execute(query)}
        if self._whole is not None:
            return self._whole
        found = {}
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            among = f"{query} WHERE id IN ({','.join('?' * len(batch))})"
            found.update({row[0]: row for row in self._connect(path).execute(among, batch)})
        return found

    def write(self, row: int, value: bytes) -> None:
        self._unsaved[row] = value
        self._unsaved_bytes += len(value)
        if self._unsaved_bytes > _MOST_UNSAVED_BYTES:
            self._unsaved_bytes = 0
            if self._path and not self._void and self.may_write_early():
                with self._forgiving():
                    self._write(self._path)
                    self._unsaved, self._whole = {}, None

    def clear(self) -> None:
        self._close()
        self._remove()
        self._unsaved, self._void = {}, True

    def save(self) -> None:
        if self._unsaved and self._path:
            with self._forgiving():
                self._write(self._path)
        self._close()
        self._unsaved, self._whole, self._void = {}, None, False
        self._unsaved_bytes = self._written_kilobytes = 0

    def _write(self, path: Path) -> None:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        database = self._connect(path)
        is_first = not self._written_kilobytes
        self._written_kilobytes += sum(map(len, self._unsaved.values())) // 1000
        with database:
            database.execute("BEGIN IMMEDIATE")
            database.execute(_SCHEMA)
            build, most = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version")
            )
            pages, free, page = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("page_count", "freelist_count", "page_size")
            )
            size = (pages - free) * page // 1000
            # Entries that nothing asks for any more go when they far outweigh a whole run's.
            if build != _build() or (is_first and size > _SPARE_KILOBYTES + 3 * most):
                database.execute("DELETE FROM entries")
                database.execute(f"PRAGMA application_id = {_build()}")
                most = 0
            database.execute(f"PRAGMA user_version = {max(most, self._written_kilobytes)}")
            rows = ((row, _seal(row, v), v) for row, v in sorted(self._unsaved.items()))
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)


class Cache:
    """Values by key. Only a key's digest is stored."""

    def __init__(self, caches: Caches, name: str) -> None:
        self._caches = caches
        self._name = name

    def _row(self, key: str) -> int:
        named = f"{self._name}\0{key}".encode("utf-8", "surrogatepass")
        return int.from_bytes(hashlib.blake2s(named, digest_size=8).digest(), signed=True)

    def get(self, key: str) -> bytes | None:
        return self._caches.read([self._row(key)])[0]

    def get_all(self, keys: Sequence[str]) -> list[bytes | None]:
        return self._caches.read([self._row(key) for key in keys])

    def put(self, key: str, value: bytes) -> None:
        """For what is known to hold no secret."""
        self._caches.write(self._row(key), value)

    def load(self, key: str, shape: type[T]) -> T | None:
        stored = self.get(key)
        return None if stored is None else msgspec.msgpack.decode(stored, type=shape)

    def store(self, key: str, value: object) -> None:
        """Unless it holds a token."""
        with suppress(UnicodeEncodeError):  # a file name that is not UTF-8
            if not holds_token(encoded := msgspec.msgpack.encode(value)):
                self.put(key, encoded)

    def remember(self, key: str, shape: type[T], compute: Callable[[], T]) -> T:
        value = self.load(key, shape)
        if value is None:
            value = compute()
            self.store(key, value)
        return value


def joined(texts: Sequence[str]) -> bytes:
    """Many strings as one value, which is quicker to read and takes any file name."""
    return "\0".join([*texts, ""]).encode("utf-8", "surrogateescape")


def parted(value: bytes) -> list[str]:
    return value.decode("utf-8", "surrogateescape").split("\0")[:-1]
