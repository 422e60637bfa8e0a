"""What a review is about: a claim or a problem, and its place in the note."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from verifier.audit.entries import GroundsEntry
from verifier.edit.page import Page
from verifier.memory.passages import Span
from verifier.report.document import ClaimEntry, NoteEntry, ProblemEntry

_ABOUT_A_LINE = ("relative-date", "missing-note")  # other problems are about the whole note


@dataclass(frozen=True, eq=False)
class Finding:
    """Either a claim or a problem. It has no `page` when its note changed since the check."""

    note: NoteEntry
    page: Page | None
    id: str
    line: int
    claim: ClaimEntry | None = None
    problem: ProblemEntry | None = None

    @property
    def grounds(self) -> GroundsEntry | None:
        return self.problem.get("grounds") if self.problem else None

    @cached_property
    def words(self) -> Span | None:
        """The words in doubt."""
        if self.page is None:
            return None
        line = self.page.lines(self.line, self.line)
        if self.claim:
            start = line.start + self.claim["column"] - 1
            return Span(start, min(start + len(self.claim["text"]), len(self.page.text)))
        text = self.grounds["text"] if self.grounds else ""
        return standing_alone(text, self.page.text, line) if text else None

    @cached_property
    def sentence(self) -> Span | None:
        page = self.page
        if page is None:
            return None
        if self.words:
            return page.sentence_at(self.words)
        assert self.problem
        passage = page.passage_on(self.line)
        if passage is None or not (self.grounds or self.problem["code"] in _ABOUT_A_LINE):
            return None
        whole, line = page.whole(passage), page.lines(self.line, self.line)
        if self.grounds and self.problem["code"] == "code-changed":
            return whole
        return page.sentence_at(
            page.trimmed(max(line.start, whole.start), min(line.end, whole.end))
        )


def standing_alone(words: str, text: str, within: Span) -> Span | None:
    """Where they first stand, other than as a part of a longer name, number or path."""
    alone = rf"(?<![A-Za-z0-9_/])(?<!\d[.,]){re.escape(words)}(?![A-Za-z0-9_]|[.,]\d)"
    with_unit = rf"(?<![A-Za-z0-9_/.]){re.escape(words)}(?![0-9_]|[.,]\d)"  # "30s"
    for pattern in (alone, with_unit) if words[-1].isdigit() else (alone,):
        if found := re.compile(pattern).search(text, *within):
            return Span(*found.span())
    return None
