"""Finds the documents that hold a word. A document is a file, or what a change took out of one.

Most documents lie in a segment that never changes, so each word's answer from it is stored under
that word for good. What came later is kept beside it, until there is enough for a new segment.
Only the words that notes ask for are inverted: inverting them all would slow the first run.
"""

from __future__ import annotations

import os
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Generic, Protocol, TypeVar

import msgspec

from verifier.repo import lookups
from verifier.repo.cache import Cache, joined, parted
from verifier.repo.secrets import as_indexed

T = TypeVar("T")

_FEW_WORDS = 12  # up to here, substring search beats splitting every document
_FEW_RECENT = 100


class Documents(Protocol[T]):
    """They come in units that never change, such as a commit or one version of a file."""

    units: set[str]
    complete: bool  # false once `read` has left something out

    def read(self, units: set[str]) -> dict[str, bytes]:
        """Packed words by label."""

    def item(self, label: str) -> T | None:
        """None when its unit is not among today's."""

    def in_order(self, items: Iterable[T]) -> list[T]: ...


class _Part(msgspec.Struct, array_like=True):
    segment: str = ""  # its id
    units: bytes = b""
    labels: bytes = b""
    starts: bytes = bytes(8)  # of each document in the text, and the text's end
    complete: bool = True


class _Texts:
    """Documents, end to end."""

    def __init__(self, part: _Part, text: bytes | None, labels: list[str] | None = None) -> None:
        self.part, self.text = part, text
        self.labels = labels or parted(part.labels)
        self.starts = array("Q", part.starts)

    @classmethod
    def of(cls, segment: str, units: set[str], documents: dict[str, bytes], whole: bool) -> _Texts:
        starts = array("Q", accumulate(map(len, documents.values()), initial=0)).tobytes()
        part = _Part(segment, joined(list(units)), joined(list(documents)), starts, whole)
        return cls(part, b"".join(documents.values()), list(documents))

    def documents(self) -> Iterator[bytes]:
        text = self.text or b""
        return (text[start:end] for start, end in pairwise(self.starts))

    def search(self, words: Collection[bytes]) -> dict[bytes, list[int]]:
        """The numbers of the documents that hold each word."""
        if len(words) <= _FEW_WORDS:
            return {word: list(self._holding(b" %b " % word)) for word in words}
        found: dict[bytes, list[int]] = {word: [] for word in words}
        among = set(words).intersection
        for number, document in enumerate(self.documents()):
            for word in among(document.split()):
                found[word].append(number)
        return found

    def _holding(self, needle: bytes) -> Iterator[int]:
        text, at = self.text or b"", 0
        while needle.strip() and (at := text.find(needle, at)) >= 0:
            number = bisect_right(self.starts, at) - 1
            yield number
            at = self.starts[number + 1]


class WordIndex(Generic[T]):
    def __init__(self, documents: Documents[T], cache: Cache, recorded: bool = True) -> None:
        self._documents, self._cache, self._recorded = documents, cache, recorded
        self._numbers: dict[bytes, tuple[list[int], list[int]]] = {}  # in the segment, and recent
        self._found: dict[str, list[T]] = {}
        self._spellings: dict[tuple[str, str], list[str]] = {}
        self._sizes: dict[T, int] = {}
        self._segment = _Texts(cache.load("segment", _Part) or _Part(), None)
        part, text = cache.load("recent", tuple[_Part, bytes]) or (_Part(), b"")
        fits = part.segment == self._segment.part.segment
        self._recent = _Texts(part, text) if fits else _Texts(_Part(), b"")
        self._update()

    @staticmethod
    def is_stored(cache: Cache) -> bool:
        return cache.get("recent") is not None

    def _update(self) -> None:
        segment, source = self._segment.part, self._documents
        later = source.units.difference(parted(segment.units))
        unread = later.difference(parted(self._recent.part.units))
        if not unread:
            return
        documents = self._current(self._recent) | source.read(unread)
        whole = source.complete and self._recent.part.complete
        if len(documents) <= _FEW_RECENT + len(self._segment.labels) // 50:
            self._set_recent(_Texts.of(segment.segment, later, documents, whole))
        elif self._read_segment():
            self._set_segment(self._current(self._segment) | documents, whole and segment.complete)
        else:
            self._set_segment(source.read(source.units - later) | documents, source.complete)

    def _current(self, texts: _Texts) -> dict[str, bytes]:
        labelled = zip(texts.labels, texts.documents(), strict=True)
        return {label: text for label, text in labelled if self._documents.item(label) is not None}

    def _set_recent(self, recent: _Texts) -> None:
        self._recent = recent
        self._cache.put("recent", msgspec.msgpack.encode((recent.part, recent.text)))

    def _set_segment(self, documents: dict[str, bytes], whole: bool) -> None:
        name = os.urandom(8).hex()
        self._segment = _Texts.of(name, self._documents.units, documents, whole)
        self._cache.put("segment", msgspec.msgpack.encode(self._segment.part))
        self._segment.part.units = self._segment.part.labels = b""  # only the next run needs them
        self._cache.put(f"text {name}", self._segment.text or b"")
        self._set_recent(_Texts(_Part(name), b""))
        self._numbers.clear()

    def _read_segment(self) -> bool:
        segment = self._segment
        if segment.text is None:
            segment.text = (
                self._cache.get(f"text {segment.part.segment}") if segment.labels else b""
            )
        return segment.text is not None

    def _need_segment(self) -> None:
        if not self._read_segment():
            self._set_segment(self._documents.read(self._documents.units), self._documents.complete)

    def prepare(self, words: Iterable[str]) -> None:
        """Look many words up in one pass."""
        wanted = [word for word in set(map(as_indexed, words)) if word not in self._numbers]
        if not wanted:
            return
        with lookups.indexing():
            stored = self._stored(wanted)
            if len(stored) < len(wanted) and not self._read_segment():
                self._need_segment()
                stored = {}
            new = self._segment.search([word for word in wanted if word not in stored])
            for word, numbers in new.items() if self._segment.labels else ():
                self._cache.put(self._key(word), array("I", numbers).tobytes())
            recent = self._recent.search(wanted)
            self._numbers.update(
                (word, (old, recent[word])) for word, old in (stored | new).items()
            )

    def _key(self, word: bytes) -> str:
        return f"{self._segment.part.segment} {word.decode()}"

    def _stored(self, words: list[bytes]) -> dict[bytes, list[int]]:
        if not self._segment.labels:
            return {}
        rows = zip(words, self._cache.get_all([self._key(word) for word in words]), strict=True)
        return {word: array("I", row).tolist() for word, row in rows if row is not None}

    def holding(self, word: str) -> list[T]:
        if self._recorded:
            lookups.record((lookups.WORD, word))
        if word not in self._found:
            lookups.check_time()
            self.prepare([word])
            self._found[word] = self._documents.in_order(self._items(as_indexed(word)))
        return self._found[word]

    @property
    def complete(self) -> bool:
        return self._segment.part.complete and self._recent.part.complete

    def _items(self, word: bytes) -> Iterator[T]:
        for texts, numbers in zip((self._segment, self._recent), self._numbers[word], strict=True):
            for number in numbers:
                if (item := self._documents.item(texts.labels[number])) is not None:
                    self._sizes[item] = texts.starts[number + 1] - texts.starts[number]
                    yield item

    def size_class(self, item: T) -> int:
        """Of an item that `holding` has given."""
        return size_class(self._sizes[item])

    def spellings(self, prefix: str, suffix: str = "") -> list[str]:
        """The words that begin and end so."""
        if self._recorded:
            lookups.record((lookups.SPELLING, f"{prefix}*{suffix}"))
        if (prefix, suffix) not in self._spellings:
            lookups.check_time()
            start, end = prefix.encode(errors="replace"), suffix.encode(errors="replace")
            if len(self._spellings) > _FEW_WORDS:
                words = self._in_vocabulary(start, end)
            else:
                words = self._words_near(b" " + start if len(start) >= len(end) else end + b" ")
            found = {word for word in words if word.startswith(start) and word.endswith(end)}
            self._spellings[prefix, suffix] = sorted(w.decode() for w in found if w[:1] not in b"#")
        return self._spellings[prefix, suffix]

    @lookups.index
    def _text(self) -> bytes:
        self._need_segment()
        parts = (self._current(texts).values() for texts in (self._segment, self._recent))
        return b"".join(document for documents in parts for document in documents)

    def _words_near(self, needle: bytes) -> Iterator[bytes]:
        """The words that hold the needle, which has a space at one end."""
        text = self._text
        at = text.find(needle)
        while at >= 0 and (end := text.find(b" ", at + 1)) >= 0:
            yield text[text.rfind(b" ", 0, at + 1) + 1 : end]
            at = text.find(needle, end)

    def _in_vocabulary(self, start: bytes, end: bytes) -> Iterator[bytes]:
        """The words that begin so or those that end so, whichever are fewer."""
        forwards, backwards = self._vocabulary
        beginning, ending = _starting_with(start, forwards), _starting_with(end[::-1], backwards)
        if len(beginning) <= len(ending):
            return (forwards[at] for at in beginning)
        return (backwards[at][::-1] for at in ending)

    @lookups.index
    def _vocabulary(self) -> tuple[list[bytes], list[bytes]]:
        self._need_segment()
        words: set[bytes] = set()
        for texts in (self._segment, self._recent):
            for document in self._current(texts).values():
                words.update(document.split())
        return sorted(words), sorted(word[::-1] for word in words)


def size_class(length: int) -> int:
    """Coarse, so that an ordinary edit leaves it alone."""
    return (length // 512).bit_length()


def _starting_with(start: bytes, ordered: list[bytes]) -> range:
    return range(bisect_left(ordered, start), bisect_left(ordered, start + b"\xff"))
