"""A note as it was checked, cut into the sentences that a review shows and changes."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from verifier.edit import files
from verifier.edit.files import EditRefusedError
from verifier.edit.fixes import read_as_checked
from verifier.edit.substitution import splice
from verifier.masking import find_secrets, hidden_spans
from verifier.memory import frontmatter
from verifier.memory.decode import decode
from verifier.memory.load import build_note, origin_of
from verifier.memory.markdown import passages
from verifier.memory.passages import Passage, Span, Style
from verifier.model import NoteRefusedError, Project
from verifier.reading.nearby_words import SENTENCE_END
from verifier.report.document import NoteEntry
from verifier.report.quotes import masked_part

WRAP = re.compile(r"[ \t]*\n[ \t>]*")  # where a sentence goes on in the next line
_AFTER_ENTRY_LINK = re.compile(r"\**\s*[-–—:]\s+")


class Patch(NamedTuple):
    """Put `new` for this stretch of a note's text."""

    start: int
    end: int
    new: str


class Page:
    """Positions index into `text`. Raises EditRefusedError if the note changed since its check."""

    def __init__(self, entry: NoteEntry, project: Project) -> None:
        self.path = Path(entry["detail"]["path"])
        self.data = read_as_checked(entry)
        try:
            origin = origin_of(self.path, project)
            self.note = build_note(self.path, self.data, datetime.now(UTC), origin, project)
            self._passages = sorted(passages(self.note), key=lambda passage: passage.offset)
        except NoteRefusedError as error:
            raise EditRefusedError(f"it {error}") from error
        self.text = self.note.text
        self._starts = [0, *(match.end() for match in re.finditer("\n", self.text))]

    def line_of(self, at: int) -> int:
        return bisect_right(self._starts, at)

    def lines(self, first: int, last: int) -> Span:
        """Without the last one's line end."""
        end = self._starts[last] - 1 if last < len(self._starts) else len(self.text)
        return Span(self._starts[min(first, len(self._starts)) - 1], end)

    def passage_at(self, at: int) -> Passage | None:
        index = bisect_right(self._passages, at, key=lambda passage: passage.offset) - 1
        passage = self._passages[index] if index >= 0 else None
        return passage if passage and at < passage.offset + len(passage.text) else None

    def passage_on(self, line: int) -> Passage | None:
        start, end = self.lines(line, line)
        later = (passage for passage in self._passages if start <= passage.offset < end)
        return self.passage_at(start) or next(later, None)

    def whole(self, passage: Passage) -> Span:
        span = self.trimmed(passage.offset, passage.offset + len(passage.text))
        opener = self.text[passage.offset - 1 : passage.offset]
        if passage.style is Style.DESCRIPTION:
            if opener in ("'", '"') and self.text.endswith(opener, *span):
                return Span(span.start, span.end - 1)
            if folded := re.compile(r"[>|][-+]?\s*\n").match(self.text, span.start):
                return self.trimmed(folded.end(), span.end)
        return span

    def sentence_at(self, span: Span) -> Span:
        """In a heading, a table or a block of code, the line."""
        passage = self.passage_at(span.start)
        if passage is None or passage.style not in (Style.PROSE, Style.DESCRIPTION):
            return self.trimmed(*self.lines(self.line_of(span.start), self.line_of(span.end)))
        first, last = self.whole(passage)
        ends = [first, *self._sentence_ends(passage), last]
        start = max(end for end in ends if end <= max(span.start, first))
        end = min(end for end in ends if end >= min(span.end, last))
        return self.trimmed(start, end)

    def _sentence_ends(self, passage: Passage) -> list[int]:
        text = list(passage.text)
        for start, end in (*passage.code, *passage.labels, *passage.struck):
            text[start:end] = "x" * (end - start)
        prose = "".join(text)
        ends = [match.end() for match in SENTENCE_END.finditer(prose)]
        ends = [
            end
            for end in ends
            if not prose.count("**", 0, end) % 2
            and prose.count("(", 0, end) <= prose.count(")", 0, end)
        ]
        # An index line must keep its link when what it says of the note goes.
        is_entry = (
            passage.listed and passage.labels and not prose[: passage.labels[0].start].strip("*")
        )
        if is_entry and (hook := _AFTER_ENTRY_LINK.match(prose, passage.labels[0].end)):
            ends.append(hook.end())
        last = self.whole(passage).end
        return [passage.offset + end for end in ends if passage.offset + end < last]

    def trimmed(self, start: int, end: int) -> Span:
        piece = self.text[start:end]
        lead = re.match(r"(?:[ \t]*\n[ \t>]*)*\s*", piece)
        assert lead
        return Span(start + lead.end(), max(start + lead.end(), start + len(piece.rstrip())))

    @cached_property
    def _hidden(self) -> list[tuple[int, int]]:
        return list(hidden_spans(self.text))

    def has_secret(self, span: Span) -> bool:
        return any(start < span.end and span.start < end for start, end in self._hidden)

    def shown(self, start: int, end: int) -> str:
        """On one line, and masked as it would be with the rest of the note around it."""
        return WRAP.sub(" ", masked_part(self.text, start, end, self._hidden))

    def patched(self, patches: Sequence[Patch]) -> bytes:
        """Raises EditRefusedError where the note would be the worse for it."""
        data = self._spliced(patches)
        if len(find_secrets(decode(data).text)) > len(find_secrets(self.text)):
            raise EditRefusedError("that holds a credential; say where it is kept instead")
        return data

    def can_take(self, patches: Sequence[Patch]) -> bool:
        try:
            files.refuse_read_only(self.path)
            self._spliced(patches)
        except (EditRefusedError, OSError):
            return False
        return True

    def _spliced(self, patches: Sequence[Patch]) -> bytes:
        data, head = splice(self.data, patches), self.note.frontmatter
        in_head = any(self.line_of(patch.start) <= head.end_line for patch in patches)
        if in_head and not head.error and (error := frontmatter.parse(decode(data).text).error):
            raise EditRefusedError(f"that would break its frontmatter ({error})")
        return data


def without_overlaps(patches: Iterable[Patch]) -> list[Patch]:
    """Deletions that meet become one. Of other patches that overlap, the first stands."""
    kept: list[Patch] = []
    for patch in sorted(set(patches), key=lambda patch: (patch.start, -patch.end)):
        if not kept or patch.start >= kept[-1].end:
            kept.append(patch)
        elif not (patch.new or kept[-1].new):
            kept[-1] = Patch(kept[-1].start, max(patch.end, kept[-1].end), "")
    return kept


def retyped(page: Page, sentence: Span, new: str) -> Patch:
    """Only the words that differ, so that the rest stays wrapped as it was."""
    if "\n" not in page.text[sentence.start : sentence.end]:
        return Patch(*sentence, new)
    text = WRAP.sub(lambda wrap: " " * len(wrap[0]), page.text[sentence.start : sentence.end])
    old, words = list(re.finditer(r"\S+", text)), new.split()
    first, last, most = 0, 0, min(len(old), len(words)) - 1
    while first < most and old[first][0] == words[first]:
        first += 1
    while first + last < most and old[-1 - last][0] == words[-1 - last]:
        last += 1
    start, end = sentence.start + old[first].start(), sentence.start + old[-1 - last].end()
    return Patch(start, end, " ".join(words[first : len(words) - last]))
