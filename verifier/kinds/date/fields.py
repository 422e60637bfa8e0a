"""A stated date. A quarter stands for its last month."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class DateFields:
    year: int | None
    month: int
    day: int | None
