"""A list of names."""

from __future__ import annotations

from enum import Enum, auto

import msgspec


class Shape(Enum):
    INLINE = auto()  # "`a`, `b` and `c`"
    WORDS = auto()  # "a, b, c"
    BLOCK = auto()  # bullets, or the rows of a table
    TREE = auto()  # the entries under one folder of a drawn tree


class ListFields(msgspec.Struct, frozen=True):
    items: tuple[str, ...]
    shape: Shape
    complete: bool = False  # the note says that these are all
    owners: tuple[str, ...] = ()  # names and paths that may be what it is a list of
    label: tuple[str, ...] = ()  # the words that introduce it, in the singular: "order", "state"
