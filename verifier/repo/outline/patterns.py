"""Turns the matches of a pattern into definitions."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.repo.outline.shapes import Definition, Sort


def matches(pattern: re.Pattern[bytes], content: bytes, sort: Sort) -> Iterator[Definition]:
    """One definition a match, from its groups `name` and, if it has one, `owner`."""
    line, counted = 1, 0
    for match in pattern.finditer(content):
        line += content.count(b"\n", counted, match.start("name"))
        counted = match.start("name")
        owner = match.groupdict().get("owner") or b""
        yield Definition(match["name"].decode(), sort, owner.decode(), line, *match.span())
