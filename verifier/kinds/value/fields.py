"""A stated literal."""

from __future__ import annotations

import msgspec


class ValueFields(msgspec.Struct, frozen=True):
    literal: str
    firm: bool  # the wording can only mean that the name has this value, in these units
    is_default: bool = False
