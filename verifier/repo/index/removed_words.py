"""Reads old versions of files for the words that each change took out."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from verifier.filetypes import Standing, extension, standing
from verifier.repo.cache import Cache
from verifier.repo.git.blobs import MAX_FILE_BYTES, OPAQUE, Blobs
from verifier.repo.git.process import Git, Stream
from verifier.repo.history.log import Change, History
from verifier.repo.index import word_diff

MAX_CHANGES = 60_000  # the newest ones; older history is not searched for names
_MAX_OLD_BYTES = 400_000
_MAX_DATA_BYTES = 150_000  # a larger JSON or YAML file is data, not configuration
_DATA_EXTENSIONS = {"json", "yaml", "yml", "xml", "html"}
_WORTH_A_PROCESS = 300  # changes

_Version = tuple[str, str]  # its role for `word_diff.removed_words`, and its blob


def searched_changes(history: History, tests: bool) -> tuple[list[str], list[Change]]:
    """Cache keys and their changes, newest first: in tests, or in the rest."""
    wanted = (Standing.TEST,) if tests else (Standing.SOURCE, Standing.CONFIG, Standing.MIGRATION)
    kinds = {path: extension(path) for path in history.by_path if standing(path) in wanted}
    changes = [
        change
        for revision in history.revisions
        for change in revision.changes
        if change.path in kinds and change.old not in ("", OPAQUE)
    ][:MAX_CHANGES]
    return [c.old[:16] + c.new[:16] + kinds[c.path] for c in changes], changes


def read_removed_words(changes: dict[str, Change], blobs: Blobs, cache: Cache) -> None:
    keys, versions = _plan(changes, blobs, cache)
    contents = blobs.read_each([blob for _, blob in versions])
    read = zip((role for role, _ in versions), contents, strict=True)
    for key, words in zip(keys, word_diff.removed_words(read), strict=True):
        if blobs.lacking.isdisjoint(changes[key][2:]):
            cache.put(key, words)


def _plan(
    changes: dict[str, Change], blobs: Blobs, cache: Cache
) -> tuple[list[str], list[_Version]]:
    """A file's versions in order: each is read once, and git unpacks it from its neighbour."""
    sizes = blobs.sizes(blob for change in changes.values() for blob in change[2:])
    by_path: dict[str, list[str]] = defaultdict(list)
    for key, change in changes.items():
        is_data = extension(change.path) in _DATA_EXTENSIONS
        if sizes.get(change.old, 0) > (_MAX_DATA_BYTES if is_data else _MAX_OLD_BYTES):
            cache.put(key, b"")
        elif change.old in sizes and (change.new in sizes or change.new in ("", OPAQUE)):
            by_path[change.path].append(key)
    keys = [key for of_path in by_path.values() for key in of_path]
    versions: list[_Version] = []
    for key in keys:
        old, new = changes[key][2:]
        deleted = new not in sizes or sizes[new] > MAX_FILE_BYTES
        if not deleted and not (versions and versions[-1][1] == new):
            versions.append((word_diff.NEWEST, new))
        versions.append((word_diff.DELETED if deleted else word_diff.EARLIER, old))
    return keys, versions


def read_ahead(git: Git, history: History, blobs: Blobs, cache: Cache) -> None:
    """On a first run, has another core fill the cache while this one reads today's files."""
    is_python = os.path.basename(sys.executable or "").lower().startswith("python")
    if cache.is_on_disk or (os.cpu_count() or 1) < 2 or not is_python:
        return
    keys, changes = searched_changes(history, tests=False)
    if len(changes) >= _WORTH_A_PROCESS:
        committed = {k: c for k, c in zip(keys, changes, strict=True) if c.revision.id}
        with suppress(OSError):
            cache.expect(_Helper(git, *_plan(committed, blobs, cache)).results)


class _Helper:
    """`git cat-file | python word_diff.py`. What it leaves undone, `read_removed_words` does."""

    def __init__(self, git: Git, keys: list[str], versions: list[_Version]) -> None:
        self._keys = keys
        ids = "".join(f"{blob} {role}\n" for role, blob in versions).encode()
        batch = f"--batch={word_diff.BATCH_FORMAT}"
        self._stream = Stream(git.start("cat-file", batch, "--buffer"), ids)
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", word_diff.__file__],
            stdin=self._stream.output,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._output = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        self._output = self._process.communicate()[0]

    def results(self, wait: bool) -> Iterator[tuple[str, bytes]]:
        if not wait:
            self._process.kill()
        self._reader.join()
        self._stream.stop()
        return zip(self._keys, self._output.split(b"\n")[:-1], strict=False)
