"""File contents by object id, through long-lived git processes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO

from verifier.repo.git.process import Git, Stream
from verifier.repo.lookups import check_time

MAX_FILE_BYTES = 2_000_000  # larger files are generated or data, and are not searched
OPAQUE = "-"  # in place of a blob id: the path exists, but its content is not ours to read
_MAX_KEPT_BYTES = 16_000_000
_BYTES_AN_ENTRY = 200
_WORTH_A_PROCESS = 50  # blobs


class Blobs:
    def __init__(self, git: Git | None, partial: bool = False) -> None:
        self._git = git
        self._partial = partial
        self._reader: Stream | None = None
        self._kept: dict[str, bytes] = {}
        self._kept_bytes = 0
        self.on_disk: dict[str, Path] = {}  # uncommitted content, under ids of our own
        self.lacking: set[str] = set()  # what git should have had, and could not read

    @cached_property
    def _present(self) -> set[str] | None:
        """In a partial clone, asking for any other object would start a fetch."""
        if not (self._partial and self._git):
            return None
        listing = self._git.output("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
        return set(listing.decode().split())

    def _in_git(self, blob: str) -> bool:
        if self._git is None or blob in ("", OPAQUE) or blob in self.on_disk:
            return False
        return self._present is None or blob in self._present

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """Leaves out what the clone lacks."""
        wanted = set(blobs)
        sizes = {blob: _size(self.on_disk[blob]) for blob in wanted & self.on_disk.keys()}
        stored = sorted(filter(self._in_git, wanted))
        while stored and self._git:
            output = self._git.attempt("cat-file", "--batch-check", "--buffer", feed=_lines(stored))
            rows = output[0].splitlines()
            answers = zip(stored, map(bytes.split, rows), strict=False)
            sizes.update((blob, int(row[2])) for blob, row in answers if len(row) == 3)
            self.lacking.update(blob for blob in stored[: len(rows) + 1] if blob not in sizes)
            stored = stored[len(rows) + 1 :]  # git gives up at a corrupt object
        return sizes

    def read(self, blob: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        """None when the content is missing or larger than the limit."""
        check_time()
        content = self._kept.get(blob)
        if content is None and blob in self.on_disk:
            return _read_file(self.on_disk[blob], limit)
        if content is None and self._in_git(blob):
            content = self._ask(blob, limit)
            self.keep(blob, content)
        return content if content is not None and len(content) <= limit else None

    def keep(self, blob: str, content: bytes | None) -> None:
        """Hold on to content that will probably be asked for again."""
        if content is not None and blob not in self._kept:
            if self._kept_bytes > _MAX_KEPT_BYTES:
                self._kept, self._kept_bytes = {}, 0
            self._kept[blob] = content
            self._kept_bytes += len(content) + _BYTES_AN_ENTRY

    def _ask(self, blob: str, limit: int) -> bytes | None:
        if self._git is None:
            return None
        self._reader = self._reader or Stream(self._git.start_brief("cat-file", "--batch"))
        try:
            self._reader.input.write(f"{blob}\n".encode())
            self._reader.input.flush()
            return self._next_object(self._reader.output, blob, limit)
        except (OSError, EOFError):  # git gives up at a corrupt object
            self.lacking.add(blob)
            self.close()
            return None

    def read_each(self, blobs: Sequence[str]) -> Iterator[bytes | None]:
        """Like `read` for each in turn, with git unpacking ahead of the caller."""
        stored = [blob for blob in blobs if self._in_git(blob)]
        if len(stored) < _WORTH_A_PROCESS or self._git is None:
            yield from map(self.read, blobs)
            return
        stream = Stream(self._git.start("cat-file", "--batch", "--buffer"), _lines(stored))
        try:
            for blob in blobs:
                yield self._next_or_read(stream.output, blob)
        finally:
            stream.stop()

    def _next_or_read(self, stream: IO[bytes], blob: str) -> bytes | None:
        if self._in_git(blob):
            with suppress(EOFError):
                return self._next_object(stream, blob, MAX_FILE_BYTES)
        return self.read(blob)

    def _next_object(self, stream: IO[bytes], blob: str, limit: int) -> bytes | None:
        header = stream.readline().split()
        if not header:
            raise EOFError
        if len(header) != 3:
            self.lacking.add(blob)
            return None
        size = int(header[2])
        if size > limit:
            for start in range(0, size + 1, 1 << 20):
                stream.read(min(1 << 20, size + 1 - start))
            return None
        content = stream.read(size)
        if not stream.read(1):
            raise EOFError
        return content

    def close(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            reader.stop()


def _lines(blobs: Iterable[str]) -> bytes:
    return "".join(f"{blob}\n" for blob in blobs).encode()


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
