"""A branch that is called unmerged."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class BranchFields:
    into: str = ""  # the branch that it waits to be merged into
