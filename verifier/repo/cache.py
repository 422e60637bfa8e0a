"""Caches on disk. Losing or damaging one costs only time."""

from __future__ import annotations

import os
import tempfile
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from verifier.identity import stable_id

T = TypeVar("T")
_Supplier = Callable[[bool], Iterable[tuple[str, bytes]]]  # given whether to wait for them all
_SPARE_ENTRIES = 2000  # unused entries that may stay, for a return to another branch
_ABANDONED_SECONDS = 600  # a draft of this age was left by a run that was killed


@cache
def _build() -> bytes:
    """Names the installed code, so that no cache outlives the rules that filled it."""
    stamps = []
    for folder, subfolders, names in os.walk(Path(__file__).parent.parent):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        for name in names:
            with suppress(OSError):
                status = os.stat(os.path.join(folder, name))
                stamps.append(f"{name} {status.st_size} {status.st_mtime_ns}")
    return stable_id(*sorted(stamps)).encode()


def _seal(content: bytes | memoryview) -> bytes:
    return _build() + zlib.crc32(content).to_bytes(4)


def _sweep(folder: Path) -> None:
    for draft in folder.glob("*.draft"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


class Cache:
    """Bytes by key, in one file that is read whole and replaced atomically."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._used: set[str] = set()
        self._changed = False
        self._expected: _Supplier | None = None
        self._beside: dict[str, Cache] = {}

    def beside(self, name: str) -> Cache:
        """For what derives from this cache, and changes without it being written anew."""
        path = self._path and self._path.with_name(f"{self._path.name}-{name}")
        return self._beside.setdefault(name, Cache(path))

    @property
    def is_on_disk(self) -> bool:
        return self._path is not None and os.path.exists(self._path)

    def expect(self, supplier: _Supplier) -> None:
        """Entries that are being made elsewhere."""
        self._expected = supplier

    def collect(self, wait: bool = True) -> None:
        supplier, self._expected = self._expected, None
        for key, value in supplier(wait) if supplier else ():
            self.put(key, value)

    @cached_property
    def _entries(self) -> dict[str, bytes]:
        with suppress(OSError, msgspec.DecodeError):
            stored = memoryview(self._path.read_bytes() if self._path else b"")
            seal, content = stored[:16], stored[16:]
            if seal == _seal(content):
                return msgspec.msgpack.decode(content, type=dict[str, bytes])
        return {}

    def get(self, key: str) -> bytes | None:
        self._used.add(key)
        return self._entries.get(key)

    def get_all(self, keys: Sequence[str]) -> list[bytes | None]:
        self._used.update(keys)
        return list(map(self._entries.get, keys))

    def put(self, key: str, value: bytes) -> None:
        self._used.add(key)
        self._entries[key] = value
        self._changed = True

    def load(self, key: str, shape: type[T]) -> T | None:
        stored = self.get(key)
        return None if stored is None else msgspec.msgpack.decode(stored, type=shape)

    def store(self, key: str, value: object) -> None:
        with suppress(UnicodeEncodeError):  # a file name that is not UTF-8
            self.put(key, msgspec.msgpack.encode(value))

    def remember(self, key: str, shape: type[T], compute: Callable[[], T]) -> T:
        value = self.load(key, shape)
        if value is None:
            value = compute()
            self.store(key, value)
        return value

    def clear(self) -> None:
        self._entries.clear()
        self._changed = True

    def save(self) -> None:
        self.collect(wait=False)
        for each in self._beside.values():
            each.save()
        if not (self._changed and self._path):
            return
        entries = self._entries
        spare = [key for key in entries if key not in self._used]
        for key in spare[: -max(_SPARE_ENTRIES, len(self._used))]:
            del entries[key]
        content = msgspec.msgpack.encode(entries)
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            _sweep(self._path.parent)
            handle, draft = tempfile.mkstemp(dir=self._path.parent, suffix=".draft")
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(_seal(content))
                    file.write(content)
                os.replace(draft, self._path)
            finally:
                Path(draft).unlink(missing_ok=True)
        self._changed = False


class Caches:
    """The caches of one project."""

    def __init__(self, cache_dir: Path | None, owner: str) -> None:
        self._folder = cache_dir / stable_id(owner) if cache_dir else None
        self._open: dict[str, Cache] = {}

    def __getitem__(self, name: str) -> Cache:
        if name not in self._open:
            self._open[name] = Cache(self._folder / name if self._folder else None)
        return self._open[name]

    def clear(self) -> None:
        names = set(self._open)
        with suppress(OSError):
            names.update(os.listdir(self._folder) if self._folder else ())
        for name in names:
            if not name.endswith(".draft"):
                self[name].clear()

    def save(self) -> None:
        for each in self._open.values():
            each.save()
