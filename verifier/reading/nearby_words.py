"""The words next to a mention, for finders that read their own cues. All windows are bounded."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span

_REACH = 160  # characters
# A full stop that ends no abbreviation, or a line end before a label or another script.
SENTENCE_END = lazy(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bex)(?<!\bej)(?<!\bz\.B)[.!?][*_)\"]{0,4}(?=\s|$)|。"
    r"|(?<![,/+&])\n(?=[ \t>]*(?:\*\*|[^\x00-\x7f—–→]|[A-Z][a-z]+:))"
)


class SpanIndex:
    """Spans that do not overlap, searchable by position."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans)

    def around(self, position: int) -> Span | None:
        index = bisect_right(self._spans, position, key=lambda span: span.start)
        if index and position < self._spans[index - 1].end:
            return self._spans[index - 1]
        return None


def line_before(text: str, position: int) -> str:
    return text[max(0, position - _REACH) : position].rpartition("\n")[2]


def line_after(text: str, position: int) -> str:
    return text[position : position + _REACH].partition("\n")[0]


def sentence_before(text: str, position: int) -> str:
    window = text[max(0, position - _REACH) : position]
    return _plain(SENTENCE_END.split(window)[-1].rpartition("; ")[2])


def sentence_after(text: str, position: int) -> str:
    rest = SENTENCE_END.split(text[position : position + _REACH], maxsplit=1)[0]
    return _plain(rest.partition("; ")[0])


def column_title(passage: Passage, position: int) -> str:
    """The header of the table column that holds `position`."""
    if header := passage.header:
        for cell, title in zip(passage.cells, header.cells, strict=False):
            if cell.start <= position < cell.end:
                return _plain(header.text[title.start : title.end][:_REACH]).strip()
    return ""


def introduction(passage: Passage) -> str:
    """The line that introduces a list, or else the nearest heading."""
    above = passage.lead or (passage.headings[-1] if passage.headings else None)
    return _plain(above.text[-_REACH:]).strip("#: ") if above else ""


def _plain(text: str) -> str:
    return re.sub(r"\s+", " ", text.replace("*", "").replace("`", ""))
