"""A library named without a version."""

from __future__ import annotations

import msgspec


class DependencyFields(msgspec.Struct, frozen=True):
    in_stack: bool = False  # under a heading or label that lists what the project is built with
    in_code: bool = False  # imported or run, so spelt as its package is
    fetched: bool = False  # `npx` runs it whether or not a manifest has it
