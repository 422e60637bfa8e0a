"""A stated line, or range of lines."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class LineFields:
    first: int
    last: int | None = None
