"""What the shared reader learns about a path, a name or a command line."""

from __future__ import annotations

from typing import TypeGuard

import msgspec

from verifier.model import Claim
from verifier.reading.mention import Mention


class PathFields(msgspec.Struct, frozen=True):
    parent: str | None = None  # in a drawn tree, the folder above; empty at its top
    within: str = ""  # in a nested list, the folders that the parent items open with
    folder: str = ""  # after a `cd`, or beside a tree's entry
    whole: str = ""  # the brace list of which this is one member
    has_line: bool = False  # `a.py:12`


class SymbolFields(msgspec.Struct, frozen=True):
    file: str = ""  # "`f` in `a.py`"
    owner: str = ""  # the quoted type of which it is a member
    subject: str = ""  # the file or type that its entry is about
    company: tuple[str, ...] = ()  # the files and types beside it
    declared: bool = False  # by quoted code
    imported: bool = False
    is_argument: bool = False  # of a command line


class CommandFields(msgspec.Struct, frozen=True):
    """Of a command, and of each flag in it."""

    program: str = ""
    folder: str = ""  # after a `cd`
    forwarded: bool = False  # the line has a `--`
    rest: tuple[str, ...] = ()  # the words after the command's last plain one


PathClaim = Claim[PathFields]
SymbolClaim = Claim[SymbolFields]
CommandClaim = Claim[CommandFields]


def is_path(mention: Mention) -> TypeGuard[Mention[PathFields]]:
    return isinstance(mention.fields, PathFields)


def is_symbol(mention: Mention) -> TypeGuard[Mention[SymbolFields]]:
    return isinstance(mention.fields, SymbolFields)
