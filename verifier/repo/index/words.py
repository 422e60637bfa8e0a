"""Which files hold a word now, and which changes took it out of a file."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Generic, TypeVar

import msgspec

from verifier.filetypes import Standing, standing
from verifier.repo.cache import Cache
from verifier.repo.git.blobs import MAX_FILE_BYTES, Blobs
from verifier.repo.history.log import Change, History
from verifier.repo.index.removed_words import read_removed_words, searched_changes
from verifier.repo.index.word_diff import packed as packed
from verifier.repo.index.word_diff import text_of
from verifier.repo.index.word_diff import words_of as words_of
from verifier.repo.tree import OPAQUE

T = TypeVar("T")

_FEW_WORDS = 12  # up to here, substring search beats splitting every document
_MOST_KEPT_WORDS = 50_000


class _Extracts(msgspec.Struct):
    """Each document cut down to the words that the notes asked for, which seldom change."""

    words: set[bytes] = set()
    by_key: dict[str, bytes] = {}


class WordIndex(Generic[T]):
    """Looks words up in documents, each a packed set of words that the cache has under a key."""

    def __init__(self, items: list[T], keys: list[str], cache: Cache) -> None:
        rows = zip(items, keys, cache.get_all(keys), strict=True)
        self._documents = [(item, key, text) for item, key, text in rows if text]
        self._cache = cache
        self._found: dict[str, list[T]] = {}
        self._spellings: dict[tuple[str, str], list[str]] = {}

    def prepare(self, words: Iterable[str]) -> None:
        """Look many words up in one pass."""
        wanted = {word.encode(errors="replace"): word for word in words if word not in self._found}
        if len(wanted) <= _FEW_WORDS:
            return
        extracts = self._extracts(set(wanted))
        found: dict[bytes, list[T]] = {word: [] for word in extracts.words}
        for item, key, _ in self._documents:
            for word in extracts.by_key[key].split():
                found[word].append(item)
        self._found.update((wanted[word], found[word]) for word in wanted.keys() & found.keys())

    def _extracts(self, words: set[bytes]) -> _Extracts:
        """They may leave out a few of the words."""
        cache = self._cache.beside("extracts")
        extracts = cache.load("extracts", _Extracts) or _Extracts()
        if len(words - extracts.words) > _FEW_WORDS:
            kept = extracts.words if len(extracts.words) < _MOST_KEPT_WORDS else ()
            extracts = _Extracts(words.union(kept))
        known, among = extracts.by_key, extracts.words.intersection
        extracts.by_key = {
            key: known[key] if key in known else b" ".join(among(text.split()))
            for _, key, text in self._documents
        }
        if extracts.by_key.keys() != known.keys():
            cache.store("extracts", extracts)
        return extracts

    def holding(self, word: str) -> list[T]:
        if word not in self._found:
            needle = b" %b " % word.encode(errors="replace")
            self._found[word] = [row[0] for row in self._documents if row[2].find(needle) >= 0]
        return self._found[word]

    @cached_property
    def sizes(self) -> dict[T, int]:
        return {item: len(text) for item, _, text in self._documents}

    def spellings(self, prefix: str, suffix: str = "") -> list[str]:
        """The words that begin and end so."""
        if (prefix, suffix) not in self._spellings:
            start, end = prefix.encode(errors="replace"), suffix.encode(errors="replace")
            if len(self._spellings) > _FEW_WORDS:
                words = self._in_vocabulary(start, end)
            else:
                words = self._words_near(b" " + start if len(start) >= len(end) else end + b" ")
            found = {word for word in words if word.startswith(start) and word.endswith(end)}
            self._spellings[prefix, suffix] = sorted(word.decode() for word in found)
        return self._spellings[prefix, suffix]

    def _words_near(self, needle: bytes) -> Iterator[bytes]:
        """The words that hold the needle, which has a space at one end."""
        for *_, document in self._documents:
            at = document.find(needle)
            while at >= 0:
                end = document.find(b" ", at + 1)
                if end < 0:
                    break
                yield document[document.rfind(b" ", 0, at + 1) + 1 : end]
                at = document.find(needle, end)

    def _in_vocabulary(self, start: bytes, end: bytes) -> Iterator[bytes]:
        """The words that begin so or those that end so, whichever are fewer."""
        forwards, backwards = self._vocabulary
        beginning, ending = _starting_with(start, forwards), _starting_with(end[::-1], backwards)
        if len(beginning) <= len(ending):
            return (forwards[at] for at in beginning)
        return (backwards[at][::-1] for at in ending)

    @cached_property
    def _vocabulary(self) -> tuple[list[bytes], list[bytes]]:
        words: set[bytes] = set()
        for *_, document in self._documents:
            words.update(document.split())
        return sorted(words), sorted(word[::-1] for word in words)


def _starting_with(start: bytes, ordered: list[bytes]) -> range:
    return range(bisect_left(ordered, start), bisect_left(ordered, start + b"\xff"))


def index_files(files: Mapping[str, str], blobs: Blobs, cache: Cache) -> WordIndex[str]:
    ranks = {path: standing(path) for path, blob in files.items() if blob not in ("", OPAQUE)}
    paths = sorted(path for path, rank in ranks.items() if rank is not Standing.NONE)
    paths.sort(key=ranks.__getitem__)
    keys = [files[path] for path in paths]
    known = zip(keys, cache.get_all(keys), strict=True)
    unread = list(dict.fromkeys(blob for blob, words in known if words is None))
    sizes = blobs.sizes(unread)
    for blob, size in sizes.items():
        if size > MAX_FILE_BYTES:
            cache.put(blob, b"")
    unread = [blob for blob in unread if blob in sizes and sizes[blob] <= MAX_FILE_BYTES]
    for blob, content in zip(unread, blobs.read_each(unread), strict=True):
        if content is not None:
            blobs.keep(blob, content)
            cache.put(blob, packed(words_of(content)) if text_of(content) else b"")
    return WordIndex(paths, keys, cache)


def index_removed_words(
    history: History, blobs: Blobs, cache: Cache, tests: bool
) -> WordIndex[Change]:
    """The words on the lines that each change removed, newest first: in tests, or in the rest."""
    cache.collect()
    keys, changes = searched_changes(history, tests)
    known = zip(keys, changes, cache.get_all(keys), strict=True)
    if unread := {key: change for key, change, words in known if words is None}:
        read_removed_words(unread, blobs, cache)
    return WordIndex(changes, keys, cache)
