"""The words that each change took out of a file, as documents for a word index."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from verifier.filetypes import Standing, extension, standing
from verifier.identity import stable_id
from verifier.repo.git.blobs import MAX_FILE_BYTES, OPAQUE, Blobs
from verifier.repo.git.process import Git, Stream
from verifier.repo.history.log import Change, History
from verifier.repo.index import word_diff

MAX_CHANGES = 60_000  # the newest ones; older history is not searched for names
_MAX_OLD_BYTES = 400_000
_MAX_DATA_BYTES = 150_000  # a larger JSON or YAML file is data, not configuration
_DATA_EXTENSIONS = {"json", "yaml", "yml", "xml", "html"}
_WORTH_A_PROCESS = 300  # changes
_OUTSIDE_TESTS = (Standing.SOURCE, Standing.CONFIG, Standing.MIGRATION)
_HELPER = "import sys; sys.path.append(sys.argv[1]); import {0}; {0}.main()"

_Version = tuple[str, str]  # its role for `word_diff.removed_words`, and its blob


def _unit(change: Change) -> str:
    return change.revision.id or stable_id(*change[1:])


class RemovedWords:
    """In tests, or in the rest. A unit is a commit, or one uncommitted change."""

    def __init__(self, history: History, blobs: Blobs, tests: bool) -> None:
        self._history, self._blobs = history, blobs
        self._revisions = history.revisions
        self._standings = (Standing.TEST,) if tests else _OUTSIDE_TESTS
        self._helper: _Helper | None = None
        self._by_path: dict[str, dict[str, Change]] = {}
        self.complete = True
        self.units = {revision.id for revision in self._revisions} - {""}
        self.units.update(_unit(c) for r in self._revisions[:1] if not r.id for c in r.changes)

    def _searched(self, units: set[str]) -> list[Change]:
        changes = [
            change
            for revision in self._revisions
            if revision.id in units or not revision.id
            for change in revision.changes
            if change.old not in ("", OPAQUE)
            and standing(change.path) in self._standings
            and _unit(change) in units
        ]
        self.complete &= len(changes) <= MAX_CHANGES
        return changes[:MAX_CHANGES]

    def read(self, units: set[str]) -> dict[str, bytes]:
        helper, self._helper = self._helper, None
        done, wanted = helper.results() if helper else {}, self._searched(units)
        changes, versions = self._plan([change for change in wanted if change not in done])
        contents = self._blobs.read_each([blob for _, blob in versions])
        read = zip((role for role, _ in versions), contents, strict=True)
        for change, words in zip(changes, word_diff.removed_words(read), strict=True):
            if self._blobs.lacking.isdisjoint(change[2:]):
                done[change] = words
        return {f"{_unit(c)} {c.path}": done[c] for c in wanted if done.get(c)}

    def _plan(self, changes: list[Change]) -> tuple[list[Change], list[_Version]]:
        """A file's versions in order: each is read once, and git unpacks it from its neighbour."""
        sizes = self._blobs.sizes(blob for change in changes for blob in change[2:])
        by_path: dict[str, list[Change]] = defaultdict(list)
        for change in changes:
            limit = (
                _MAX_DATA_BYTES if extension(change.path) in _DATA_EXTENSIONS else _MAX_OLD_BYTES
            )
            readable = change.old in sizes and (change.new in sizes or change.new in ("", OPAQUE))
            if readable and sizes[change.old] <= limit:
                by_path[change.path].append(change)
        ordered = [change for of_path in by_path.values() for change in of_path]
        versions: list[_Version] = []
        for *_, old, new in ordered:
            deleted = new not in sizes or sizes[new] > MAX_FILE_BYTES
            if not deleted and not (versions and versions[-1][1] == new):
                versions.append((word_diff.NEWEST, new))
            versions.append((word_diff.DELETED if deleted else word_diff.EARLIER, old))
        return ordered, versions

    def item(self, label: str) -> Change | None:
        unit, _, path = label.partition(" ")
        if path not in self._by_path:
            self._by_path[path] = {_unit(c): c for c in self._history.by_path.unrecorded(path)}
        return self._by_path[path].get(unit)

    def in_order(self, items: Iterable[Change]) -> list[Change]:
        """Newest first."""
        return sorted(items, key=lambda change: (change.revision.age, change.path))

    def read_ahead(self, git: Git) -> None:
        """On a first run, has another core read them while this one reads today's files."""
        is_python = os.path.basename(sys.executable or "").lower().startswith("python")
        if is_python and (os.cpu_count() or 1) > 1:
            committed = [change for change in self._searched(self.units) if change.revision.id]
            if len(committed) >= _WORTH_A_PROCESS:
                self._helper = _Helper(git, *self._plan(committed))

    def close(self) -> None:
        if self._helper:
            self._helper.stop()


class _Helper:
    """`git cat-file | python`. What it leaves undone is done in this process."""

    def __init__(self, git: Git, changes: list[Change], versions: list[_Version]) -> None:
        self._changes = changes
        ids = "".join(f"{blob} {role}\n" for role, blob in versions).encode()
        batch = f"--batch={word_diff.BATCH_FORMAT}"
        self._stream = Stream(git.start("cat-file", batch, "--buffer"), ids)
        package = str(Path(__file__).parents[3])
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _HELPER.format(word_diff.__name__), package],
            stdin=self._stream.output,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._output = b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self) -> None:
        self._output = self._process.communicate()[0]

    def results(self) -> dict[Change, bytes]:
        self._reader.join()
        self._stream.stop()
        return dict(zip(self._changes, self._output.split(b"\n")[:-1], strict=False))

    def stop(self) -> None:
        self._process.kill()
        self.results()
