"""What the words around an address say it is for."""

from __future__ import annotations

from enum import StrEnum, auto

import msgspec


class Use(StrEnum):
    LINK = auto()  # a Markdown link's destination
    LABEL = auto()  # a link's text
    PAGE = auto()
    API = auto()
    IDENTIFIER = auto()  # an import path, a namespace, an image
    BROKEN = auto()  # the note says so itself
    UNCLEAR = auto()  # where it ends
    MENTION = auto()


class Said(StrEnum):
    """Of fetching it."""

    PAGE = auto()  # it is there to be read
    NOTHING = auto()
    ACTS = auto()


class UrlFields(msgspec.Struct, frozen=True):
    use: Use
    said: Said
