"""The words of each file, as documents for a word index."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping

from verifier.filetypes import Standing, standing
from verifier.repo.git.blobs import MAX_FILE_BYTES, Blobs
from verifier.repo.index.word_diff import packed, text_of, words_of


class FileWords:
    complete = True

    def __init__(self, files: Mapping[str, str], blobs: Blobs) -> None:
        self._blobs = blobs
        self.units = {f"{blob} {path}" for path, blob in files.items()}

    def read(self, units: set[str]) -> dict[str, bytes]:
        labels = defaultdict(list)
        for unit in sorted(units, key=_path):  # in this order git finds them quickest
            if standing(_path(unit)) is not Standing.NONE:
                labels[unit.partition(" ")[0]].append(unit)
        sizes = self._blobs.sizes(labels)
        blobs = [blob for blob in labels if blob in sizes and sizes[blob] <= MAX_FILE_BYTES]
        documents: dict[str, bytes] = {}
        for blob, content in zip(blobs, self._blobs.read_each(blobs), strict=True):
            self._blobs.keep(blob, content)
            if text := text_of(content):
                documents.update(dict.fromkeys(labels[blob], packed(words_of(text))))
        return documents

    def item(self, label: str) -> str | None:
        return _path(label) if label in self.units else None

    def in_order(self, items: Iterable[str]) -> list[str]:
        """Those that prove most first."""
        return sorted(sorted(items), key=standing)


def _path(unit: str) -> str:
    return unit.partition(" ")[2]
