"""How firmly a name stands in the code today, and which change took it away."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from verifier.filetypes import Standing, extension, is_manual, is_migration, standing
from verifier.identity import stable_id
from verifier.repo.code import Code
from verifier.repo.history.log import Change
from verifier.repo.outline.shapes import Definition, Sort

_MAX_GUESSED = 120  # files looked at cheaply for one name
_MAX_PARSED = 25
_FEW = 6  # files or changes, all of which are worth parsing
_TOKEN = re.compile(r"[\w-]+", re.ASCII)
_TEST_NAME = re.compile(r"^[Tt]est|(?:Tests?|Spec|_test|_spec)$")
_INTERFACE = (Sort.FLAG, Sort.SUBCOMMAND, Sort.DROPPED, Sort.SCOPE)
_WEIGHT = (Sort.TYPE, Sort.FUNCTION, Sort.VARIABLE, Sort.TABLE, Sort.ENV, Sort.FIELD, Sort.KEY)

Accept = Callable[[Definition, str], bool]  # given a definition and its file


class Hold(IntEnum):
    """Strongest first."""

    DEFINED = 0
    USED = 1
    QUOTED = 2  # only inside strings, or as a value in configuration
    MIGRATED = 3  # only in migrations
    TESTED = 4  # only in tests


class Sighting(NamedTuple):
    hold: Hold
    path: str
    definition: Definition | None = None

    @property
    def place(self) -> str:
        return f"{self.path}:{self.definition.line}" if self.definition else self.path


class Removal(NamedTuple):
    hold: Hold  # what the name was before
    change: Change
    definition: Definition | None = None


def key_word(name: str) -> str:
    """The indexed word under which a name such as `db:seed` is found."""
    return max(_TOKEN.findall(name), key=len, default=name)


def any_symbol(definition: Definition, _: str) -> bool:
    return definition.sort not in _INTERFACE


def _weight(definition: Definition) -> int:
    return _WEIGHT.index(definition.sort) if definition.sort in _WEIGHT else len(_WEIGHT)


class Names:
    def __init__(self, code: Code) -> None:
        self.code = code
        self._sightings: dict[str, Sighting | None] = {}
        self._removals: dict[str, Removal | None] = {}

    def files_with(self, *names: str, tests: bool = False) -> list[str]:
        first, *others = (self.code.words.holding(key_word(name)) for name in names)
        shared = set(first).intersection(*others) if others else None
        worst = Standing.TEST if tests else Standing.MIGRATION
        return [p for p in first if (shared is None or p in shared) and standing(p) <= worst]

    def definitions(self, name: str, files: list[str] | None = None) -> Iterator[Sighting]:
        """In the files that look as if they define it."""
        files = self.files_with(name) if files is None else files
        named = sorted(files, key=lambda path: not self.code.is_named_after(name, path))
        likely = (path for path in named[:_MAX_GUESSED] if self.code.may_define(name, path))
        for path in islice(likely, _FEW):
            for definition in sorted(self.code.defining(name, path), key=_weight):
                yield Sighting(Hold.DEFINED, path, definition)

    def sighting(self, name: str) -> Sighting | None:
        if name not in self._sightings:
            # The answer stands for as long as the files that hold the word do.
            files = self.files_with(name, tests=True)
            key = stable_id(
                name, len(files), *(f + self.code.files[f] for f in files[:_MAX_GUESSED])
            )
            found = self.code.caches["sightings"].remember(
                key, list[Sighting], lambda: list(filter(None, [self._look(name, files)]))
            )
            self._sightings[name] = found[0] if found else None
        return self._sightings[name]

    def _look(self, name: str, files: list[str]) -> Sighting | None:
        common, files = len(files) > _MAX_GUESSED, files[:_MAX_GUESSED]
        live = [path for path in files if standing(path) <= Standing.CONFIG]
        best = None
        for found in self.definitions(
            name, live[:3] if name.isalpha() and name.islower() else live
        ):
            if found.definition and found.definition.sort in _WEIGHT:
                return found
        sizes = self.code.words.sizes  # any use will do, and a small file is quicker to parse
        for path in sorted(files, key=lambda path: (standing(path), sizes[path])):
            if best and (best.hold <= Hold.USED or standing(path) > Standing.CONFIG):
                break
            sighting = self.in_file(name, path)
            best = sighting if sighting and (best is None or sighting.hold < best.hold) else best
        if best is None and common:
            return Sighting(Hold.USED, files[-1])  # too common to prove absent
        return best

    def in_file(self, name: str, path: str, blob: str | None = None) -> Sighting | None:
        outline, rank = self.code.outline(path, blob), standing(path)
        defined = [d for d in self.code.defining(name, path, blob) if any_symbol(d, path)]
        definition = min(defined, key=_weight, default=None)
        if _TOKEN.fullmatch(name):
            used, quoted = outline.in_code(name), outline.in_strings(name)
        else:
            used, quoted = False, name.encode() in self.code.source(path, blob)
        if not (definition or used or quoted):
            return Sighting(Hold.TESTED, path) if outline.in_tests(name) else None
        if is_manual(path) and extension(path) in ("html", "htm") and not definition:
            return None  # prose, like Markdown
        if rank is Standing.TEST and not _TEST_NAME.search(name):
            return Sighting(Hold.TESTED, path, definition)
        if rank is Standing.MIGRATION:
            return Sighting(Hold.MIGRATED, path, definition)
        if definition:
            return Sighting(Hold.DEFINED, path, definition)
        return Sighting(Hold.USED if used and rank is not Standing.CONFIG else Hold.QUOTED, path)

    def changes_removing(self, name: str) -> list[Change]:
        index = self.code.removed_test_words if _TEST_NAME.search(name) else self.code.removed_words
        return index.holding(key_word(name))

    def undefined_by(
        self, name: str, accept: Accept = any_symbol, changes: list[Change] | None = None
    ) -> Removal | None:
        """The newest change after which a file no longer had such a definition."""
        changes = self.changes_removing(name) if changes is None else changes
        if len(changes) > _FEW:
            ranked = sorted(changes, key=lambda c: not self.code.is_named_after(name, c.path))
            likely = (c for c in ranked[:_MAX_GUESSED] if self.code.may_define(name, c.path, c.old))
            changes = sorted(islice(likely, _MAX_PARSED), key=lambda change: change.revision.age)
        best = None
        for change in changes:
            if self.code.keeps_declarations(name, change):
                continue
            before = self._accepted(name, change.path, change.old, accept)
            if before and not self._accepted(name, change.path, change.new, accept):
                if _weight(before) <= _WEIGHT.index(Sort.ENV):
                    return Removal(Hold.DEFINED, change, before)
                best = best or Removal(Hold.DEFINED, change, before)
        return best

    def _accepted(self, name: str, path: str, blob: str, accept: Accept) -> Definition | None:
        found = [d for d in self.code.defining(name, path, blob) if accept(d, path)]
        return min(found, key=_weight, default=None)

    def removal(self, name: str) -> Removal | None:
        """The change that removed its definition or, failing that, its last use."""
        if name not in self._removals:
            self._removals[name] = self.undefined_by(name) or self._last_use(name)
        return self._removals[name]

    def removal_from_tests(self, name: str) -> Removal | None:
        """For a helper or a fixture. Tests are most of many histories, so they are read last."""
        return self.undefined_by(name, changes=self.code.removed_test_words.holding(key_word(name)))

    def _last_use(self, name: str) -> Removal | None:
        for change in self.changes_removing(name)[:_MAX_PARSED]:
            before = self.in_file(name, change.path, change.old)
            if before and not self.in_file(name, change.path, change.new):
                return Removal(before.hold, change)
        return None

    def dropping_migration(self, name: str) -> Removal | None:
        """The migration that has the last word on a table or column, if that word is to drop it."""
        files = [path for path in self.files_with(name) if is_migration(path)]
        mentioned_later = False
        history = self.code.history
        for path in sorted(files, key=lambda p: (history.born(p), p), reverse=True)[:_MAX_PARSED]:
            outline = self.code.outline(path)
            last = max(outline.defining(name), key=lambda d: d.start, default=None)
            if last and last.sort is Sort.DROPPED:
                # Nothing here marks a column's return, so any later mention may be one.
                returned = mentioned_later and self.is_column(path, last)
                added = [] if returned else list(history.lineage(path))
                return Removal(Hold.DEFINED, added[-1], last) if added else None
            if last:
                return None
            mentioned_later = mentioned_later or outline.in_code(name)
        return None

    def is_column(self, path: str, statement: Definition) -> bool:
        return b"column" in self.code.source(path, within=statement).lower()
