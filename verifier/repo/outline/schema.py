"""Tables and columns that SQL and migration frameworks create or take away."""

from __future__ import annotations

import re

from verifier.lazy_regex import lazy
from verifier.repo.outline.patterns import matches
from verifier.repo.outline.shapes import Definition, Sort

_GUARD = rb"(?:if\s+(?:not\s+)?exists\s+)?(?:only\s+)?"
_TABLE = rb"""(?:["`]?\w+["`]?\.)?["`]?(?P<name>\w+)"""
_COLUMN = rb"""["`]?(?P<name>\w+)"""
_ARGUMENT = rb"""\(?\s*["':](?P<name>\w+)"""
_SECOND_ARGUMENT = rb"""\(?\s*["':](?P<owner>\w+)["']?,\s*["':](?P<name>\w+)"""
_STATEMENTS = (
    (Sort.TABLE, rb"create\s+(?:or\s+replace\s+)?(?:\w+\s+)?(?:table|view)\s+" + _GUARD + _TABLE),
    (Sort.TABLE, rb"rename\s+to\s+" + _TABLE),
    (Sort.TABLE, rb"create_table ?" + _ARGUMENT),
    (Sort.DROPPED, rb"drop\s+(?:table|view)\s+" + _GUARD + _TABLE),
    (Sort.DROPPED, rb"alter\s+table\s+" + _GUARD + _TABLE + rb"""["`]?\s+rename\s+to\b"""),
    (Sort.DROPPED, rb"(?:drop|rename)\s+column\s+" + _GUARD + _COLUMN),
    (Sort.DROPPED, rb"(?:drop|rename)_table ?" + _ARGUMENT),
    (Sort.DROPPED, rb"(?:remove|rename|drop)_column ?" + _SECOND_ARGUMENT),
)
_ROLLBACK = lazy(rb"def downgrade\b|def down\b|function down\b|async down\b|\+goose Down")
_MARKERS = (b"create table", b"create view", b"create or replace", b"create_table")


def forward_part(content: bytes) -> bytes:
    """A migration without its rollback, which says the opposite."""
    rollback = _ROLLBACK.search(content)
    return content[: rollback.start()] if rollback else content


def definitions(code: bytes, migration: bool) -> list[Definition]:
    lowered = code.lower()  # a pattern that ignores case is many times slower
    if not (migration or any(marker in lowered for marker in _MARKERS)):
        return []
    found = [
        definition
        for sort, text in _STATEMENTS
        for definition in matches(re.compile(text), lowered, sort, spelt_as=code)
    ]
    return sorted(found, key=lambda definition: definition.start)
