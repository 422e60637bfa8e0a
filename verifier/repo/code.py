"""Names in the code: where they stand now, and which changes removed them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from verifier.filetypes import Standing, extension, standing, stem
from verifier.repo.cache import Caches
from verifier.repo.git.blobs import Blobs
from verifier.repo.history.log import Change, History
from verifier.repo.index.words import WordIndex, index_files, index_removed_words
from verifier.repo.outline import interface, plain
from verifier.repo.outline.reader import outline_of
from verifier.repo.outline.shapes import Definition, Outline, blanked

_MAX_OCCURRENCES = 60
_COMMENT_MARKS = (b"//", b"# ", b"*", b"/*", b"--")
_DECLARES = re.compile(
    rb"\b(?:class|def|fn|func|function|fun|struct|enum|interface|trait|type|record|object|module"
    rb"|const|val|var|let|model|protocol|define|TABLE|EXISTS|impl|extension) (?:\([^()]*\) )?$"
    rb"|^\s*(?:\"|self\.)?$|^\s*(?!return|await|new|import|from|if)(?:[\w<>,.?*&:\[\]]++ )++$"
)
_DECLARED = re.compile(rb"\"?(?: ?[(=:<{,;?!]| \w|\s*$|\r?\n)")


def _plain(name: str) -> str:
    return name.replace("_", "").replace("-", "").lower()


class Code:
    def __init__(self, files: Mapping[str, str], history: History, blobs: Blobs, caches: Caches):
        self.files = files
        self.history = history
        self._blobs = blobs
        self.caches = caches
        self._outlines: dict[str, Outline] = {}
        self._expected: set[str] = set()
        self._source = lru_cache(maxsize=64)(self._read_source)

    def expect(self, words: Iterable[str]) -> None:
        """Announce words that will be asked for, so that each index is scanned once."""
        self._expected.update(words)
        for name in ("words", "removed_words", "removed_test_words"):
            if name in self.__dict__:
                self.__dict__[name].prepare(self._expected)

    @cached_property
    def words(self) -> WordIndex[str]:
        """Files by word, those that prove most first."""
        index = index_files(self.files, self._blobs, self.caches["words"])
        index.prepare(self._expected)
        return index

    @cached_property
    def removed_words(self) -> WordIndex[Change]:
        return self._removed_words(tests=False)

    @cached_property
    def removed_test_words(self) -> WordIndex[Change]:
        return self._removed_words(tests=True)

    def _removed_words(self, tests: bool) -> WordIndex[Change]:
        cache = self.caches["test-removed_words" if tests else "removed_words"]
        index = index_removed_words(self.history, self._blobs, cache, tests)
        index.prepare(self._expected)
        return index

    def content(self, path: str, blob: str | None = None) -> bytes:
        """Of today's file, or of the given version of it."""
        return self._blobs.read(self.files.get(path, "") if blob is None else blob) or b""

    def outline(self, path: str, blob: str | None = None) -> Outline:
        blob = self.files.get(path, "") if blob is None else blob
        kind, migration = extension(path), standing(path) is Standing.MIGRATION
        key = f"{blob[:20]}.{kind}.{migration:d}"
        if key not in self._outlines:
            cache = self.caches["outlines"]
            outline = cache.load(key, Outline)
            if outline is None and (content := self._blobs.read(blob)) is not None:
                outline = outline_of(content, kind, migration)
                cache.store(key, outline)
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
        kept = 0 < self._declarations(name, change.old) <= self._declarations(name, change.new)
        return kept and not change.path.endswith(".rs")  # there, one may be a test's namesake

    def _declarations(self, name: str, blob: str) -> int:
        cache, key = self.caches["guesses"], blob[:16] + name
        guess = cache.get(key)
        if guess is None and (content := self._blobs.read(blob)) is not None:
            around = _lines_around(name.encode(errors="replace"), content)
            guess = bytes([sum(1 for a, b in around if _DECLARES.search(a) and _DECLARED.match(b))])
            cache.put(key, guess)
        return guess[0] if guess else 0

    def defining(self, name: str, path: str, blob: str | None = None) -> list[Definition]:
        """With the places that read it from the environment, which is all a variable has."""
        outline = self.outline(path, blob)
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
    """What stands before and after each of a word's first occurrences, on its line."""
    at = -1
    for _ in range(_MAX_OCCURRENCES):
        if (at := content.find(word, at + 1)) < 0:
            return
        before, end = content[max(0, at - 100) : at].rpartition(b"\n")[2], at + len(word)
        if not before.lstrip().startswith(_COMMENT_MARKS):
            yield before, content[end : end + 8]
