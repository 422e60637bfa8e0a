"""A stated number of things."""

from __future__ import annotations

from enum import Enum, auto

import msgspec


class Bound(Enum):
    EXACT = auto()
    ABOUT = auto()
    AT_LEAST = auto()


class CountFields(msgspec.Struct, frozen=True):
    number: int
    numeral: str  # as written
    bound: Bound
    words: tuple[str, ...]  # singular and lower case; the last is the noun
    beside: tuple[str, ...]  # the code spans of its sentence, nearest first
    total: bool  # "the", "all", "in total": it counts the whole and not some part
    itemised: bool  # the things, or other figures, follow, so a new number alone would not do
    in_entry: bool  # its line opens with a name or a folder, and describes it

    @property
    def noun(self) -> str:
        return self.words[-1]
