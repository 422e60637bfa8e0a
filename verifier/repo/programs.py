"""What the repository's own programs offer: their names, tasks, subcommands and flags."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable

from verifier.filetypes import DEPENDENCY_FOLDERS, Standing, base_name, parent, standing, stem
from verifier.lazy_regex import lazy
from verifier.repo.history.log import Change
from verifier.repo.index.paths import PathIndex
from verifier.repo.lookups import PAST, capped, remembered
from verifier.repo.manifests.tasks import PROGRAM_MANIFESTS, READERS
from verifier.repo.names import Hold, Names, Removal, Sighting, key_word
from verifier.repo.outline.interface import MARKER_WORDS, as_typed
from verifier.repo.outline.shapes import Definition, Sort
from verifier.repo.timeline import last_break

Reader = Callable[[str], set[str] | None]
_ENTRY_PATH = lazy(r"(?i)cli|cmd|command|main|args|option|flag|bin/|\.sh$")
_PROGRAM_FILES = ("main.go", "__main__.py", "bin/*", "exe/*")
_MAX_FILES = 300
_MAX_CHANGES = 60


def spellings(typed: str) -> list[str]:
    """How code may spell what a user types as `dry-run`."""
    first, *rest = typed.split("-")
    camel = first + "".join(word.capitalize() for word in rest)
    return list(
        dict.fromkeys([typed, typed.replace("-", "_"), camel, camel[:1].upper() + camel[1:]])
    )


class Programs:
    def __init__(self, names: Names, path_index: PathIndex) -> None:
        self._names = names
        self._code = names.code
        self._path_index = path_index
        self._read: dict[tuple[Reader, str], set[str] | None] = {}

    def manifests(self, file_names: Iterable[str]) -> list[str]:
        """Present and former, nearest the top first."""
        found = {path for name in file_names for path in self._path_index.named(name)}
        own = (path for path in found if DEPENDENCY_FOLDERS.isdisjoint(path.split("/")))
        return sorted(own, key=lambda path: (path.count("/"), path))

    def declared(self, reader: Reader, path: str, blob: str | None = None) -> set[str] | None:
        blob = self._code.files.get(path, "") if blob is None else blob
        if not blob:
            return set()
        if (reader, blob) not in self._read:
            self._read[reader, blob] = self._parse(reader, path, blob)
        return self._read[reader, blob]

    def _parse(self, reader: Reader, path: str, blob: str) -> set[str] | None:
        cache, key = self._code.caches["manifests"], f"{READERS.index(reader)}.{blob[:20]}"
        found = cache.load(key, set[str])
        if found is None and (content := self._code.content(path, blob)):
            found = reader(content.decode("utf-8-sig", "replace"))
            if found is not None:
                cache.store(key, found)
        return found

    def undeclared_by(self, reader: Reader, manifests: Iterable[str], name: str) -> Change | None:
        """The newest change that took a name out of one of these manifests."""
        wanted = set(manifests)
        changes = (
            change
            for change in self._code.removed_words.holding(key_word(name))
            if change.path in wanted
            and name.encode() in self._code.content(change.path, change.old)
            and self.declared(reader, change.path, change.new) is not None
        )
        ended = last_break(changes, lambda *file: name in (self.declared(reader, *file) or ()))
        return ended.change if ended else None

    @property
    def built(self) -> dict[str, str]:
        """Where each program that the repository builds or installs is declared."""
        return self._built()

    @remembered
    def _built(self) -> dict[str, str]:
        found = {}
        for path in sorted(
            p for glob in _PROGRAM_FILES for p in self._path_index.matching(glob)[0]
        ):
            if path not in self._path_index.files:
                continue
            folder = parent(path)
            if base_name(path) in ("main.go", "__main__.py") and folder:
                found[base_name(folder)] = path
            elif base_name(folder) in ("bin", "exe") and standing(path) is Standing.SOURCE:
                found[stem(path)] = path
        for name, reader in PROGRAM_MANIFESTS.items():
            for path in self.manifests([name]):
                found.update(dict.fromkeys(sorted(self.declared(reader, path) or ()), path))
        return found

    def declaration(
        self, sort: Sort, typed: str, files: list[str] | None = None
    ) -> Sighting | None:
        """Where a flag or a subcommand is declared."""
        if files is None:
            spelt = self._code.words.holding(f"--{typed}") if sort is Sort.FLAG else []
            files = [path for path in spelt if _is_program(path)] + self.parsers_with(typed)
        for path in capped(files, _MAX_FILES):
            if found := _declared_in(self._code.command_line(path), sort, typed):
                return Sighting(Hold.DEFINED, path, found)
        return None

    def parsers_with(self, typed: str) -> list[str]:
        """The files that hold the word and may read a command line, likeliest first."""
        holders = {p for word in spellings(typed) for p in self._code.words.holding(word)}
        parsers = self._parsers()
        files = sorted(holders.intersection(parsers))
        return sorted(files, key=lambda path: (not _is_entry(path, typed), -parsers[path]))

    @remembered
    def _parsers(self) -> Counter[str]:
        holders = (path for word in MARKER_WORDS for path in self._code.words.holding(word))
        return Counter(filter(_is_program, holders))

    def removal(self, sort: Sort, typed: str, files: list[str] | None = None) -> Removal | None:
        """The newest change after which a file no longer declared it."""
        words = [f"--{typed}"] * (sort is Sort.FLAG) + spellings(typed)
        changes = {change for word in words for change in self._code.removed_words.holding(word)}
        ordered = sorted(changes, key=lambda change: (change.revision.age, change.path))
        ordered = [c for c in ordered if _is_program(c.path) and (files is None or c.path in files)]
        spelt = set(self._code.removed_words.holding(words[0])) if sort is Sort.FLAG else set()
        likely = [change for change in ordered if change in spelt or _is_entry(change.path, typed)]
        if len(ordered) > _MAX_CHANGES:
            ordered = list(dict.fromkeys(likely + ordered))
        ended = last_break(
            capped(ordered, _MAX_CHANGES, PAST),
            lambda path, blob: _declared_in(self._code.command_line(path, blob), sort, typed),
        )
        return Removal(Hold.DEFINED, ended.change, ended.before) if ended else None


def _is_program(path: str) -> bool:
    return standing(path) is Standing.SOURCE or path.endswith("conftest.py")


def _is_entry(path: str, typed: str) -> bool:
    return bool(_ENTRY_PATH.search(path)) or stem(path) in spellings(typed)


def _declared_in(definitions: Iterable[Definition], sort: Sort, typed: str) -> Definition | None:
    name = as_typed(typed)
    return next((d for d in definitions if d.sort is sort and d.name == name), None)
