"""A stated literal."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ValueFields:
    literal: str
    firm: bool  # the wording can only mean that the name has this value, in these units
    is_default: bool = False
