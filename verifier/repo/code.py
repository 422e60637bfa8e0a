"""Names in the code: where they stand now, and which changes removed them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

import msgspec

from verifier.filetypes import Standing, extension, standing, stem
from verifier.lazy_regex import lazy
from verifier.repo import lookups
from verifier.repo.history.log import Change
from verifier.repo.index.file_words import FileWords
from verifier.repo.index.removed_words import RemovedWords
from verifier.repo.index.words import Documents, WordIndex
from verifier.repo.outline import interface, plain
from verifier.repo.outline.reader import outline_of
from verifier.repo.outline.shapes import Definition, Outline, blanked
from verifier.repo.secrets import SHORTEST, holds_token

if TYPE_CHECKING:
    from verifier.repo.repository import Repository

T = TypeVar("T")

_INDEXES = ("words", "removed_words", "removed_test_words")
_MAX_KEPT_OUTLINES = 2_000
_MAX_DECLARATIONS = 30
_COMMENT_MARKS = (b"//", b"# ", b"*", b"/*", b"--")
_DECLARES = lazy(
    rb"\b(?:class|def|fn|func|function|fun|struct|enum|interface|trait|type|record|object|module"
    rb"|const|val|var|let|model|protocol|define|TABLE|EXISTS|impl|extension) (?:\([^()]*\) )?$"
    rb"|^\s*(?:\"|self\.)?$|^\s*(?!return|await|new|import|from|if)(?:[\w<>,.?*&:\[\]]++ )++$"
)
_DECLARED = lazy(rb"\"?(?: ?[(=:<{,;?!]| \w|\s*$|\r?\n)")


def _plain(name: str) -> str:
    return name.replace("_", "").replace("-", "").lower()


class Code:
    def __init__(self, repository: Repository) -> None:
        self.files = repository.tree.files
        self.history = repository.history
        self.caches = repository.caches
        self._blobs = blobs = repository.blobs
        self._entries = repository.tree.entries
        self._indexes = {name: repository.index_cache(name) for name in _INDEXES}
        self._outlines: dict[str, Outline] = {}
        self._expected: set[str] = set()
        self._source = lru_cache(maxsize=64)(self._read_source)
        self._removed: RemovedWords | None = None
        first_run = self.history.was_read_whole and not WordIndex.is_stored(self._indexes["words"])
        if repository.git and first_run:
            self._removed = RemovedWords(self.history, blobs, tests=False)
            self._removed.read_ahead(repository.git)

    def close(self) -> None:
        if self._removed:
            self._removed.close()

    def expect(self, words: Iterable[str]) -> None:
        """Announce words that will be asked for, so that each index is scanned once."""
        self._expected.update(words)
        for name in self.__dict__.keys() & _INDEXES:
            self.__dict__[name].prepare(self._expected)

    @lookups.index
    def words(self) -> WordIndex[str]:
        """Files by word, those that prove most first."""
        return self._index("words", FileWords(self._entries, self._blobs))

    @lookups.index
    def removed_words(self) -> WordIndex[Change]:
        """The changes outside tests that removed a line with the word, newest first."""
        documents = self._removed or RemovedWords(self.history, self._blobs, tests=False)
        return self._index("removed_words", documents)

    @lookups.index
    def removed_test_words(self) -> WordIndex[Change]:
        return self._index(
            "removed_test_words", RemovedWords(self.history, self._blobs, tests=True)
        )

    def _index(self, name: str, documents: Documents[T]) -> WordIndex[T]:
        index = WordIndex(documents, self._indexes[name])
        index.prepare(self._expected)
        return index

    def content(self, path: str, blob: str | None = None) -> bytes:
        """Of today's file, or of the given version of it."""
        return self._blobs.read(self.files.get(path, "") if blob is None else blob) or b""

    def outline(self, path: str, blob: str | None = None) -> Outline:
        return self.outline_around("", path, blob)

    def outline_around(self, name: str, path: str, blob: str | None = None) -> Outline:
        """For questions about one name: a file that does not spell it need not be parsed."""
        blob = self.files.get(path, "") if blob is None else blob
        kind, migration = extension(path), standing(path) is Standing.MIGRATION
        key = f"{blob[:20]}.{kind}.{migration:d}"
        if key not in self._outlines:
            cache = self.caches["outlines"]
            outline = cache.load(key, Outline)
            if outline is None and (content := self._blobs.read(blob)) is not None:
                if name.isascii() and name.isidentifier() and name.encode() not in content:
                    return Outline()
                outline = outline_of(content, kind, migration)
                names = {name for d in outline.definitions for name in (d.name, d.owner)}
                long_names = " ".join(name for name in names if len(name) >= SHORTEST)
                if not holds_token(long_names.encode(errors="replace")):  # its words hold none
                    cache.put(key, msgspec.msgpack.encode(outline))
            if len(self._outlines) >= _MAX_KEPT_OUTLINES:  # the cache has them too
                self._outlines.clear()
            self._outlines[key] = outline or Outline()
        return self._outlines[key]

    def source(self, path: str, blob: str | None = None, within: Definition | None = None) -> bytes:
        """The text of a file or of one definition, with its comments blanked."""
        code = self._source(path, self.files.get(path, "") if blob is None else blob)
        return code[within.start : within.end] if within else code

    def _read_source(self, path: str, blob: str) -> bytes:
        return blanked(self.content(path, blob), self.outline(path, blob).comments)

    @staticmethod
    def is_named_after(name: str, path: str) -> bool:
        return _plain(stem(path)) == _plain(name)

    def may_define(self, name: str, path: str, blob: str | None = None) -> bool:
        """A guess that is cheaper than parsing, for choosing which files to parse first."""
        if self.is_named_after(name, path):
            return True
        return self._declarations(name, self.files.get(path, "") if blob is None else blob) > 0

    def keeps_declarations(self, name: str, change: Change) -> bool:
        """Likewise: the change left as many lines that look as if they declare the name."""
        before, after = (self._declarations(name, blob) for blob in change[2:])
        kept = 0 < before <= after and before < _MAX_DECLARATIONS
        return kept and not change.path.endswith(".rs")  # there, one may be a test's namesake

    def _declarations(self, name: str, blob: str) -> int:
        cache, key = self.caches["guesses"], blob[:16] + name
        guess = cache.get(key)
        if guess is None and (content := self._blobs.read(blob)) is not None:
            around = _lines_around(name.encode(errors="replace"), content)
            declaring = (1 for a, b in around if _DECLARED.match(b) and _DECLARES.search(a))
            guess = bytes([sum(islice(declaring, _MAX_DECLARATIONS))])
            cache.put(key, guess)
        return guess[0] if guess else 0

    def defining(self, name: str, path: str, blob: str | None = None) -> list[Definition]:
        """With the places that read it from the environment, which is all a variable has."""
        outline = self.outline_around(name, path, blob)
        found = outline.defining(name)
        if name.isupper() and not found and (outline.in_strings(name) or outline.in_code(name)):
            return interface.environment_reads(name, self.source(path, blob))
        return found

    def command_line(self, path: str, blob: str | None = None) -> list[Definition]:
        """The flags and subcommands that a file declares."""
        blob = self.files.get(path, "") if blob is None else blob
        cache = self.caches["command-lines"]
        found = cache.load(blob[:20], list[Definition])
        if found is None and (content := self._blobs.read(blob)) is not None:
            code = blanked(content, plain.comments_in(content, extension(path)))
            found = list(interface.definitions(code))
            cache.store(blob[:20], found)
        return found or []


def _lines_around(word: bytes, content: bytes) -> Iterator[tuple[bytes, bytes]]:
    """What stands before and after each of a word's occurrences, on its line."""
    at = -1
    while word and (at := content.find(word, at + 1)) >= 0:
        before, end = content[max(0, at - 100) : at].rpartition(b"\n")[2], at + len(word)
        if not before.lstrip().startswith(_COMMENT_MARKS):
            yield before, content[end : end + 8]
