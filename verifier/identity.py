"""Identifiers that survive edits elsewhere in a note."""

from __future__ import annotations

import hashlib


def stable_id(*parts: str | int) -> str:
    joined = "\0".join(map(str, parts))
    return hashlib.sha256(joined.encode("utf-8", "surrogatepass")).hexdigest()[:12]


def line_key(line: str) -> str:
    """Names a line by its words, wherever it stands."""
    return stable_id(*line.split())
