"""A stated version. Empty for "we use X"."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class VersionFields:
    version: str = ""
    minimum: bool = False
