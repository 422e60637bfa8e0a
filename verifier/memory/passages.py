"""The pieces of a note that references are read from."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Style(StrEnum):
    PROSE = "prose"  # a paragraph, or a list item's own text
    HEADING = "heading"
    ROW = "row"  # one table row
    FENCE = "fence"  # the whole content of a code block
    DESCRIPTION = "description"  # from the frontmatter


class Span(NamedTuple):
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Passage:
    """A stretch of a note's source with what surrounds it. Spans index into `text`."""

    style: Style
    offset: int  # of `text` in the note's text
    text: str  # Markdown source; typographic characters are folded one for one
    code: list[Span] = field(default_factory=list)  # inside the backticks
    links: list[Span] = field(default_factory=list)  # destinations of links and images
    labels: list[Span] = field(default_factory=list)  # whole links, brackets included
    struck: list[Span] = field(default_factory=list)
    cells: list[Span] = field(default_factory=list)
    language: str = ""  # of a fence
    ticked: bool | None = None  # a task list item's box
    quoted: bool = False
    listed: bool = False
    headings: tuple[Passage, ...] = ()  # outermost first
    lead: Passage | None = None  # the parent item, or the paragraph that introduces this block
    header: Passage | None = None  # a row's header row
    # Of a list's first item or a table's header: the items or rows that follow it.
    rest: list[Passage] = field(default_factory=list, repr=False)
