"""Table cells under a credential heading, or beside one in the row's first cell."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.masking import labels, shapes
from verifier.masking.labels import Label
from verifier.masking.shapes import Span

_TABLE = lazy(
    r"^(?P<header>[^\n|]*+\|.*+)\n[ >]*+(?=[^\n]*-)[|: -]++\n(?P<rows>(?:[^\n|]*+\|.*+\n?)++)",
    re.MULTILINE,
)
_CELL = lazy(r"(?:\\\||[^|\n])++")
_QUOTED = lazy(r"`([^`]+)`")
_VALUE_HEADING = lazy(r"(?i)value|default|example|值|値")


def find(text: str) -> Iterator[Span]:
    for table in _TABLE.finditer(text) if "|" in text and "\n" in text else ():
        headings = [text[start:end] for start, end in _cells(text, *table.span("header"))]
        columns = [labels.label_of(re.sub(r"[(（].*", "", heading)) for heading in headings]
        start = table.start("rows")
        for row in table["rows"].split("\n"):
            cells = _cells(text, start, start + len(row))
            start += len(row) + 1
            of_row = labels.label_of(text[slice(*cells[0])][:80]) if cells else None
            for index, (cell, heading) in enumerate(zip(cells, headings, strict=False)):
                holds_value = index > 0 and (len(cells) == 2 or _VALUE_HEADING.search(heading))
                if label := columns[index] or (of_row if holds_value else None):
                    yield from _values(text, cell, label)


def _cells(text: str, start: int, end: int) -> list[Span]:
    cells = [match.span() for match in _CELL.finditer(text, start, end)]
    has_margin = cells and cells[0][0] == start and not text[slice(*cells[0])].strip(" >")
    return cells[1:] if has_margin else cells


def _values(text: str, cell: Span, label: Label) -> Iterator[Span]:
    """Of a cell with several words, only what is quoted or looks like a password."""
    quoted = [match.span(1) for match in _QUOTED.finditer(text, *cell)]
    words = [match.span() for match in re.compile(r"[^\s*]+").finditer(text, *cell)]
    for start, end in quoted or words:
        value = text[start:end]
        is_alone = bool(quoted) or len(words) == 1
        if labels.fits(label, value) and (is_alone or shapes.is_like_password(value)):
            yield start, end
