"""A ticket that is called open."""

from __future__ import annotations

from typing import Literal

import msgspec


class TicketFields(msgspec.Struct, frozen=True):
    said_open: bool  # in so many words, rather than implied
    number: str = ""  # empty for a key of another tracker, such as ABC-12
    slug: str = ""  # `owner/name`, where the note gives it
    host: str = ""
    type: Literal["pull", "issue"] | None = None
    upstream: bool = False
