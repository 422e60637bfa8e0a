"""Which files hold a word now, and which changes took it out of a file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from verifier.filetypes import Standing, extension, standing
from verifier.repo.blobs import MAX_FILE_BYTES, Blobs
from verifier.repo.history import Change, History
from verifier.repo.shelf import Shelf
from verifier.repo.tree import OPAQUE

T = TypeVar("T")

MAX_CHANGES = 60_000  # the newest ones; older history is not searched for names
MAX_DATA_BYTES = 150_000  # a larger JSON or YAML file is data, not configuration
_MAX_OLD_BYTES = 400_000
_DATA_EXTENSIONS = {"json", "yaml", "yml", "xml", "html"}
_FEW_WORDS = 12  # up to here, substring search beats splitting every document
_WORD_BYTES = re.compile(rb"[\w\-]")
_SEPARATORS = bytes(b if _WORD_BYTES.match(bytes([b])) else 32 for b in range(256))


def words_of(content: bytes) -> set[bytes]:
    """ASCII identifiers; `--dry-run` yields itself, `dry-run`, `dry` and `run`."""
    words = set(content.translate(_SEPARATORS).split())
    for word in [word for word in words if b"-" in word]:
        words.add(word.strip(b"-"))
        words.update(word.split(b"-"))
    return words


def packed(words: Iterable[bytes]) -> bytes:
    return b" %b " % b" ".join(words)


class WordIndex(Generic[T]):
    """Looks words up in documents, each a packed set of words."""

    def __init__(self, documents: list[tuple[T, bytes]]) -> None:
        self._documents = documents
        self._found: dict[str, list[T]] = {}

    def prepare(self, words: Iterable[str]) -> None:
        """Look many words up in one pass."""
        wanted = {word.encode(errors="replace"): word for word in words if word not in self._found}
        if len(wanted) <= _FEW_WORDS:
            return
        keys = set(wanted)
        self._found.update((word, []) for word in wanted.values())
        for item, document in self._documents:
            for word in keys.intersection(document.split()):
                self._found[wanted[word]].append(item)

    def holding(self, word: str) -> list[T]:
        if word not in self._found:
            needle = b" %b " % word.encode(errors="replace")
            self._found[word] = [item for item, document in self._documents if needle in document]
        return self._found[word]

    def spellings(self, prefix: str, suffix: str = "") -> list[str]:
        """The words that begin and end so."""
        start, end = prefix.encode(errors="replace"), suffix.encode(errors="replace")
        needle = b" " + start if len(start) >= len(end) else end + b" "
        found = {
            word
            for _, document in self._documents
            if needle in document
            for word in document.split()
            if word.startswith(start) and word.endswith(end)
        }
        return sorted(word.decode() for word in found)


def _size_limit(path: str, otherwise: int) -> int:
    return MAX_DATA_BYTES if extension(path) in _DATA_EXTENSIONS else otherwise


def _is_text(content: bytes | None) -> bool:
    return content is not None and b"\0" not in content[:4096]


def index_files(files: Mapping[str, str], blobs: Blobs, shelf: Shelf) -> WordIndex[str]:
    searched = {
        p: b for p, b in files.items() if b not in ("", OPAQUE) and standing(p) is not Standing.NONE
    }
    unread = sorted({blob for blob in searched.values() if shelf.get(blob) is None})
    sizes = blobs.sizes(unread)
    for blob, size in sizes.items():
        if size > MAX_FILE_BYTES:
            shelf.put(blob, b"")
    unread = [blob for blob in unread if blob in sizes and sizes[blob] <= MAX_FILE_BYTES]
    for blob, content in zip(unread, blobs.read_each(unread), strict=True):
        if content is not None:
            blobs.keep(blob, content)
            shelf.put(blob, packed(words_of(content)) if _is_text(content) else b"")
    documents = [(path, shelf.get(blob) or b"") for path, blob in searched.items()]
    documents.sort(key=lambda entry: (standing(entry[0]), entry[0]))
    return WordIndex(documents)


def index_losses(history: History, blobs: Blobs, shelf: Shelf, tests: bool) -> WordIndex[Change]:
    """The words on the lines that each change removed, newest first: in tests, or in the rest."""
    wanted = (Standing.TEST,) if tests else (Standing.SOURCE, Standing.CONFIG, Standing.MIGRATION)
    changes = [
        change
        for revision in history.revisions
        for change in revision.changes
        if change.old not in ("", OPAQUE) and standing(change.path) in wanted
    ][:MAX_CHANGES]
    keys = [change.old[:16] + change.new[:16] + extension(change.path) for change in changes]
    unread = {key: c for key, c in zip(keys, changes, strict=True) if shelf.get(key) is None}
    if unread:
        _read_losses(unread, blobs, shelf)
    return WordIndex([(c, shelf.get(key) or b"") for key, c in zip(keys, changes, strict=True)])


def _read_losses(changes: dict[str, Change], blobs: Blobs, shelf: Shelf) -> None:
    sizes = blobs.sizes(blob for change in changes.values() for blob in change[2:])
    by_path: dict[str, list[tuple[str, Change]]] = defaultdict(list)
    for key, change in changes.items():
        if sizes.get(change.old, 0) > _size_limit(change.path, _MAX_OLD_BYTES):
            shelf.put(key, b"")
        elif change.old in sizes and (change.new in sizes or change.new in ("", OPAQUE)):
            by_path[change.path].append((key, change))
    # A file's versions in order: each is read once, and git unpacks it from its neighbour.
    order = [entry for entries in by_path.values() for entry in entries]
    reads, previous = [], None
    for _, change in order:
        reads += [change.old] if change.new == previous else [change.new, change.old]
        previous = change.old
    contents = (_lines(content) for content in blobs.read_each(reads))
    older: set[bytes] = set()
    previous = None
    for key, change in order:
        newer = older if change.new == previous else next(contents)
        older, previous = next(contents), change.old
        shelf.put(key, packed(words_of(b" ".join(older - newer))))
    next(contents, None)  # lets the reader finish and stop its process


def _lines(content: bytes | None) -> set[bytes]:
    return set(content.split(b"\n")) if content and _is_text(content) else set()
