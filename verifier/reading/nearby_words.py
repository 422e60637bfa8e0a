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


def code_beside(passage: Passage, span: Span) -> tuple[str, ...]:
    """The code spans of its sentence: those before it, then those after, nearest first."""
    text, code = passage.text, passage.code
    index = bisect_right(code, span.start, key=lambda other: other.end)
    before = [s for s in code[max(0, index - 3) : index] if _are_joined(text, s.end, span.start)]
    index = bisect_right(code, span.end - 1, key=lambda other: other.start)
    after = [s for s in code[index : index + 2] if _are_joined(text, span.end, s.start)]
    return tuple(text[slice(*each)] for each in (*reversed(before), *after))


def _are_joined(text: str, start: int, end: int) -> bool:
    return end - start <= _REACH and not SENTENCE_END.search(text[start:end])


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
