"""How firmly a name stands in the code today, and which change took it away."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from verifier.filetypes import Standing, extension, is_manual, is_migration, standing
from verifier.lazy_regex import lazy
from verifier.repo.code import Code
from verifier.repo.history.log import Change
from verifier.repo.index.words import WordIndex
from verifier.repo.lookups import PAST, capped, cut_off, remembered
from verifier.repo.outline.shapes import Definition, Sort
from verifier.repo.timeline import last_break

_MAX_GUESSED = 120  # files looked at cheaply for one name
_MAX_SEARCHED = 400  # files parsed in search of any trace of it
_MAX_PARSED = 25  # changes
_FEW = 6  # files or changes, all of which are worth parsing
_TOKEN = lazy(r"[\w-]+", re.ASCII)
_TEST_NAME = lazy(r"^[Tt]est|(?:Tests?|Spec|_test|_spec)$")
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

    def files_with(self, *names: str, tests: bool = False) -> list[str]:
        first, *others = (self.code.words.holding(key_word(name)) for name in names)
        shared = set(first).intersection(*others) if others else None
        worst = Standing.TEST if tests else Standing.MIGRATION
        return [p for p in first if (shared is None or p in shared) and standing(p) <= worst]

    def definitions(self, name: str, files: list[str] | None = None) -> Iterator[Sighting]:
        """In the first files that look as if they define it. Finding none proves nothing."""
        files = self.files_with(name) if files is None else files
        named = sorted(files, key=lambda path: not self.code.is_named_after(name, path))
        likely = (path for path in named[:_MAX_GUESSED] if self.code.may_define(name, path))
        for path in islice(likely, _FEW):
            for definition in sorted(self.code.defining(name, path), key=_weight):
                yield Sighting(Hold.DEFINED, path, definition)

    @remembered
    def sighting(self, name: str) -> Sighting | None:
        files = self.files_with(name, tests=True)
        live = [path for path in files if standing(path) <= Standing.CONFIG]
        best: Sighting | None = None
        for found in self.definitions(
            name, live[:3] if name.isalpha() and name.islower() else live
        ):
            if found.definition and found.definition.sort in _WEIGHT:
                return found
        size = self.code.words.size_class  # any use will do, and a small file is quicker to parse
        for path in capped(sorted(files, key=lambda p: (standing(p), size(p))), _MAX_SEARCHED):
            if best and standing(path) > Standing.CONFIG:
                break
            sighting = self.in_file(name, path)
            best = sighting if sighting and (best is None or sighting.hold < best.hold) else best
            if best and best.hold <= Hold.USED:
                break
        return best

    def in_file(self, name: str, path: str, blob: str | None = None) -> Sighting | None:
        outline, rank = self.code.outline_around(name, path, blob), standing(path)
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
        return self._removed_words(name).holding(key_word(name))

    def _removed_words(self, name: str) -> WordIndex[Change]:
        return self.code.removed_test_words if _TEST_NAME.search(name) else self.code.removed_words

    def undefined_by(
        self, name: str, accept: Accept = any_symbol, changes: list[Change] | None = None
    ) -> Removal | None:
        """The newest change after which a file no longer had such a definition."""
        changes = self.changes_removing(name) if changes is None else changes
        if len(changes) > _FEW:
            ranked = sorted(changes, key=lambda c: not self.code.is_named_after(name, c.path))
            guessed = capped(ranked, _MAX_GUESSED, PAST)
            likely = (c for c in guessed if self.code.may_define(name, c.path, c.old))
            likely = (c for c in likely if not self.code.keeps_declarations(name, c))
            changes = sorted(capped(likely, _MAX_PARSED, PAST), key=lambda c: c.revision.age)
        best, rest = None, (c for c in changes if not self.code.keeps_declarations(name, c))
        while ended := last_break(
            rest, lambda path, blob: self._accepted(name, path, blob, accept)
        ):
            removal = Removal(Hold.DEFINED, ended.change, ended.before)
            if _weight(ended.before) <= _WEIGHT.index(Sort.ENV):
                return removal
            best = best or removal
        return best

    def _accepted(self, name: str, path: str, blob: str, accept: Accept) -> Definition | None:
        found = [d for d in self.code.defining(name, path, blob) if accept(d, path)]
        return min(found, key=_weight, default=None)

    @remembered
    def removal(self, name: str) -> Removal | None:
        """The change that removed its definition or, failing that, its last use."""
        found = self.undefined_by(name) or self.last_use(name)
        if not (found or self._removed_words(name).complete):
            cut_off(PAST)
        return found

    def removal_from_tests(self, name: str) -> Removal | None:
        """For a helper or a fixture. Tests are most of many histories, so they are read last."""
        return self.undefined_by(name, changes=self.code.removed_test_words.holding(key_word(name)))

    def last_use(self, name: str) -> Removal | None:
        changes = capped(self.changes_removing(name), _MAX_PARSED, PAST)
        ended = last_break(changes, lambda path, blob: self.in_file(name, path, blob))
        return Removal(ended.before.hold, ended.change) if ended else None

    def dropping_migration(self, name: str) -> Removal | None:
        """The migration that has the last word on a table or column, if that word is to drop it."""
        files = [path for path in self.files_with(name) if is_migration(path)]
        mentioned_later = False
        history = self.code.history
        for path in sorted(files, key=lambda p: (history.born(p), p), reverse=True):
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
