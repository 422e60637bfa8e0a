"""A program said to be installed."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ToolFields:
    exact: bool  # the name is the program's, not a product's
