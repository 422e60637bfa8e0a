"""The values that describe one file."""

from __future__ import annotations

from enum import StrEnum

import msgspec

from verifier.repo.secrets import as_indexed


class Sort(StrEnum):
    TYPE = "type"
    FUNCTION = "function"
    FIELD = "field"  # also enum members and columns
    VARIABLE = "variable"  # at the top of a file
    LOCAL = "local"
    SCOPE = "scope"  # adds members to a type defined elsewhere: `impl`, `extension`
    KEY = "key"  # of a configuration file
    TABLE = "table"
    DROPPED = "dropped"  # a migration drops or renames this table or column
    FLAG = "flag"
    SUBCOMMAND = "subcommand"
    ENV = "env"  # read from the environment


class Definition(msgspec.Struct, frozen=True, array_like=True, gc=False):
    name: str
    sort: Sort
    owner: str  # the enclosing type, key or table; empty at the top
    line: int
    start: int  # bytes, of the whole definition
    end: int


class Outline(msgspec.Struct, frozen=True, array_like=True, gc=False):
    definitions: tuple[Definition, ...] = ()
    code: bytes = b""  # packed words outside comments and strings
    strings: bytes = b""  # packed words inside strings
    comments: tuple[tuple[int, int], ...] = ()  # byte ranges, docstrings included
    tested: bytes = b""  # packed words of the tests that share the file

    def defining(self, name: str) -> list[Definition]:
        return [definition for definition in self.definitions if definition.name == name]

    def in_code(self, word: str) -> bool:
        return b" %b " % as_indexed(word) in self.code

    def in_strings(self, word: str) -> bool:
        return b" %b " % as_indexed(word) in self.strings

    def in_tests(self, word: str) -> bool:
        return b" %b " % as_indexed(word) in self.tested


def blanked(content: bytes, ranges: list[tuple[int, int]] | tuple[tuple[int, int], ...]) -> bytes:
    """The content with these ranges turned to spaces; lines and offsets stay."""
    if not ranges:
        return content
    result, blank = memoryview(bytearray(content)), content.translate(_BLANK)
    for start, end in ranges:
        result[start:end] = blank[start:end]
    return result.tobytes()


_BLANK = bytes(byte if byte == 10 else 32 for byte in range(256))
