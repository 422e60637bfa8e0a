"""A branch that is called unmerged."""

from __future__ import annotations

import msgspec


class BranchFields(msgspec.Struct, frozen=True):
    into: str = ""  # the branch that it waits to be merged into
