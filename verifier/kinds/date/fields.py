"""A stated date. A quarter stands for its last month."""

from __future__ import annotations

import msgspec


class DateFields(msgspec.Struct, frozen=True):
    year: int | None
    month: int
    day: int | None
