"""File contents by object id, through long-lived git processes."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from verifier.repo.git import Git

MAX_FILE_BYTES = 2_000_000  # larger files are generated or data, and are not searched
_MAX_KEPT_BYTES = 40_000_000
_WORTH_A_PROCESS = 50  # blobs


class Blobs:
    def __init__(self, git: Git | None, partial: bool = False) -> None:
        self._git = git
        self._partial = partial
        self._reader: Any = None
        self._kept: dict[str, bytes] = {}
        self._kept_bytes = 0
        self.on_disk: dict[str, Path] = {}  # uncommitted content, under ids of our own

    @cached_property
    def _present(self) -> set[str] | None:
        """In a partial clone, asking for any other object would start a fetch."""
        if not (self._partial and self._git):
            return None
        listing = self._git.output("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
        return set(listing.decode().split())

    def _in_git(self, blob: str) -> bool:
        if self._git is None or not blob or blob in self.on_disk:
            return False
        return self._present is None or blob in self._present

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """Leaves out what the clone lacks."""
        wanted = set(blobs)
        sizes = {blob: _size(self.on_disk[blob]) for blob in wanted & self.on_disk.keys()}
        stored = "".join(f"{blob}\n" for blob in wanted if self._in_git(blob))
        if stored and self._git:
            output, _ = self._git.attempt("cat-file", "--batch-check", "--buffer", feed=stored.encode())
            rows = (line.split() for line in output.decode().splitlines())
            sizes.update((row[0], int(row[2])) for row in rows if len(row) == 3)
        return sizes

    def read(self, blob: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        """None when the content is missing or larger than the limit."""
        if blob in self.on_disk:
            return _read_file(self.on_disk[blob], limit)
        if not self._in_git(blob):
            return None
        content = self._kept.get(blob)
        if content is None:
            content = self._ask(blob, limit)
            self.keep(blob, content)
        return content if content is not None and len(content) <= limit else None

    def keep(self, blob: str, content: bytes | None) -> None:
        """Hold on to content that will probably be asked for again."""
        if content is not None and blob not in self._kept:
            if self._kept_bytes > _MAX_KEPT_BYTES:
                self._kept, self._kept_bytes = {}, 0
            self._kept[blob] = content
            self._kept_bytes += len(content)

    def _ask(self, blob: str, limit: int) -> bytes | None:
        if self._git is None:
            return None
        self._reader = self._reader or self._git.start("cat-file", "--batch")
        try:
            self._reader.stdin.write(f"{blob}\n".encode())
            self._reader.stdin.flush()
            return _next_object(self._reader.stdout, limit)
        except (OSError, EOFError):  # git gives up on a corrupt object
            self.close()
            return None

    def read_each(self, blobs: Sequence[str]) -> Iterator[bytes | None]:
        """Like `read` for each in turn, with git unpacking ahead of the caller."""
        stored = [blob for blob in blobs if self._in_git(blob)]
        if len(stored) < _WORTH_A_PROCESS or self._git is None:
            yield from map(self.read, blobs)
            return
        with tempfile.TemporaryFile() as ids:
            ids.write("".join(f"{blob}\n" for blob in stored).encode())
            ids.seek(0)
            running = self._git.start("cat-file", "--batch", "--buffer", stdin=ids)
            try:
                for blob in blobs:
                    yield self._next_or_read(running.stdout, blob)
            finally:
                _stop(running)

    def _next_or_read(self, stream: IO[bytes], blob: str) -> bytes | None:
        try:
            return _next_object(stream, MAX_FILE_BYTES) if self._in_git(blob) else self.read(blob)
        except EOFError:
            return self.read(blob)

    def close(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            _stop(reader)


def _stop(running: Any) -> None:
    running.proc.kill()
    running.proc.communicate()


def _next_object(stream: IO[bytes], limit: int) -> bytes | None:
    header = stream.readline().split()
    if not header:
        raise EOFError
    if len(header) != 3:
        return None
    size = int(header[2])
    if size <= limit:
        content = stream.read(size)
        if not stream.read(1):
            raise EOFError
        return content
    for start in range(0, size + 1, 1 << 20):
        stream.read(min(1 << 20, size + 1 - start))
    return None


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _read_file(path: Path, limit: int) -> bytes | None:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError:
        return None
    return content if len(content) <= limit else None
