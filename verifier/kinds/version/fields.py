"""A stated version. Empty for "we use X"."""

from __future__ import annotations

import msgspec


class VersionFields(msgspec.Struct, frozen=True):
    version: str = ""
    minimum: bool = False
