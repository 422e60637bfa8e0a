"""Turns the matches of a pattern into definitions."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.repo.outline.shapes import Definition, Sort


def matches(
    pattern: re.Pattern[bytes], content: bytes, sort: Sort, spelt_as: bytes | None = None
) -> Iterator[Definition]:
    """One definition a match, from its groups `name` and, if it has one, `owner`."""
    line, counted, text = 1, 0, spelt_as or content
    has_owner = "owner" in pattern.groupindex
    for match in pattern.finditer(content):
        line += content.count(b"\n", counted, match.start("name"))
        counted = match.start("name")
        name = text[counted : match.end("name")]
        owner = text[slice(*match.span("owner"))] if has_owner else b""
        yield Definition(name.decode(), sort, owner.decode(), line, *match.span())
