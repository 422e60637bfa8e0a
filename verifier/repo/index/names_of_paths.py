"""Finds paths by their last part, by its stem, or by a glob."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fnmatch import translate
from functools import cached_property, lru_cache
from itertools import accumulate

from verifier.filetypes import base_name, parent, stem

_FEW_QUESTIONS = 40  # up to here, searching one string beats building a table


def ancestors(path: str) -> Iterator[str]:
    while path := parent(path):
        yield path


def folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder above any of them."""
    direct = {path.rpartition("/")[0] for path in paths} - {""}
    return direct.union(*map(ancestors, direct))


def loosely(name: str) -> str:
    return (name if name.isascii() else unicodedata.normalize("NFC", name)).lower()


@lru_cache(maxsize=256)
def glob_matcher(pattern: str) -> Callable[[str], object]:
    """`*` is its only wildcard, and crosses folders. It may start in any folder."""
    match = re.compile(translate("*/" + pattern.replace("[", "[[]"))).match
    return lambda path: match(f"/{path}")


class NamesOfPaths:
    def __init__(self, paths: list[str]) -> None:
        self.paths = sorted(paths)
        self._questions = 0
        self._around: dict[str, list[str]] = {}

    @cached_property
    def _names(self) -> list[str]:
        return [path.rpartition("/")[2] for path in self.paths]

    @cached_property
    def _listing(self) -> tuple[str, list[int]]:
        """Each loose name after a slash, in the order of the paths, and where those slashes are."""
        names = list(map(loosely, self._names))
        return f"/{'/'.join(names)}/", list(accumulate((len(n) + 1 for n in names), initial=0))

    def _containing(self, needle: str) -> Iterator[str]:
        (listing, starts), at = self._listing, 0
        while 0 <= (at := listing.find(needle, at)) < starts[-1]:
            number = bisect_right(starts, at)
            yield self.paths[number - 1]
            at = starts[number]

    def _is_asked_often(self) -> bool:
        self._questions += 1
        return self._questions > _FEW_QUESTIONS

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return self._table(loosely)

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return self._table(stem.__wrapped__)

    def _table(self, key: Callable[[str], str]) -> dict[str, list[str]]:
        table = defaultdict(list)
        for name, path in zip(self._names, self.paths, strict=True):
            table[key(name)].append(path)
        return table

    def named(self, name: str) -> list[str]:
        """`name` is loose."""
        if self._is_asked_often() or "/" in name:
            return self._by_name.get(name, [])
        return list(self._containing(f"/{name}/"))

    def with_stem(self, name: str) -> list[str]:
        if self._is_asked_often() or not name.isascii():
            return self._by_stem.get(name, [])
        return [path for path in self._containing(f"/{name.lower()}") if stem(path) == name]

    def named_like(self, pattern: re.Pattern[str]) -> list[str]:
        fitting = set(filter(pattern.fullmatch, set(self._names)))
        return [path for path in self.paths if base_name(path) in fitting] if fitting else []

    def below(self, folder: str) -> list[str]:
        start, end = (bisect_left(self.paths, folder + sign) for sign in "/0")  # "0" follows "/"
        return self.paths[start:end]

    def matching(self, pattern: str) -> list[str]:
        """Only the paths around the pattern's rarest literal are tried."""
        literals = [text for text in re.split(r"[*?/]", pattern) if text and text.isascii()]
        candidates = self.paths
        for literal in sorted(literals, key=lambda text: (text not in self._around, -len(text))):
            if len(candidates) > _FEW_QUESTIONS:
                candidates = min(candidates, self._around_literal(literal), key=len)
        return list(filter(glob_matcher(pattern), candidates)) if candidates else []

    def _around_literal(self, literal: str) -> list[str]:
        """The paths that may have it in their own name, or in a folder's."""
        if literal not in self._around:
            holders = list(self._containing(literal.lower()))
            self._around[literal] = sorted(set(holders).union(*map(self.below, holders)))
        return self._around[literal]
