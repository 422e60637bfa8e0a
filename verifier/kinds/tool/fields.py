"""A program said to be installed."""

from __future__ import annotations

import msgspec


class ToolFields(msgspec.Struct, frozen=True):
    exact: bool  # the name is the program's, not a product's
