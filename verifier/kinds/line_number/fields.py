"""A stated line, or range of lines."""

from __future__ import annotations

import msgspec


class LineFields(msgspec.Struct, frozen=True):
    first: int
    last: int | None = None
