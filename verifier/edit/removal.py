"""What goes when a sentence or an item is deleted, so that the Markdown around it stays whole."""

from __future__ import annotations

import re
from collections.abc import Iterable

from verifier.edit.page import Page, Patch, without_overlaps
from verifier.memory.passages import Passage, Span, Style

_MARKER = re.compile(r"(?P<indent>[ \t>]*)(?:[-*+]|\d{1,9}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?")
_LABEL = re.compile(r"\*\*[^*\n]{1,40}(?::\*\*|\*\*:) +")  # "**Why:**" covers what follows too
_DRAWN_INDENT = re.compile(r"[\s│├└─|`+\\-]*")
_SEPARATOR = re.compile(r"\s*[-–—:]?\s*$")
_GAP = re.compile(r"[ \t]*(?:\n[ \t>]*)?")


def of_sentences(page: Page, sentences: Iterable[Span]) -> list[Patch]:
    """Sentences that follow each other go as one, since together they may be a whole item."""
    runs: list[Span] = []
    for sentence in sorted(sentences):
        passage = page.passage_at(sentence.start)
        if (
            runs
            and passage
            and passage.style in (Style.PROSE, Style.DESCRIPTION)
            and passage is page.passage_at(runs[-1].start)
            and _GAP.fullmatch(page.text, runs[-1].end, sentence.start)
        ):
            runs[-1] = Span(runs[-1].start, sentence.end)
        else:
            runs.append(sentence)
    return _tidied(page, (_of_sentence(page, run) for run in runs))


def of_items(page: Page, sentences: Iterable[Span]) -> list[Patch]:
    """The list items or paragraphs that hold them, with what is nested in those."""
    return _tidied(page, (_of_item(page, sentence) for sentence in sentences))


def _of_sentence(page: Page, sentence: Span) -> Span | None:
    passage = page.passage_at(sentence.start)
    if passage is None or passage.style not in (Style.PROSE, Style.DESCRIPTION):
        item = _of_item(page, sentence)
        return item if item == _lines(page, sentence) else None
    (start, end), whole = sentence, page.whole(passage)
    if end < whole.end:
        if start == whole.start and (label := _LABEL.match(page.text, start, end - 1)):
            start = label.end()
        return Span(start, page.trimmed(end, whole.end).start)
    if start > whole.start:
        before = page.text[whole.start : start]
        kept = _SEPARATOR.sub("", re.sub(r"\n[ \t>]*$", "", before), count=1)
        return Span(whole.start + len(kept), end)
    item = _of_item(page, sentence)
    return item if item == _lines(page, whole) else None  # else its nested items would be orphans


def _of_item(page: Page, sentence: Span) -> Span | None:
    passage = page.passage_at(sentence.start) or page.passage_at(sentence.end - 1)
    if passage is None or passage.style in (Style.HEADING, Style.DESCRIPTION):
        return None
    if passage.style is Style.ROW:
        return _lines(page, sentence) if passage.header else None
    if passage.style is Style.FENCE:
        return _in_code(page, sentence, passage)
    whole = page.whole(passage)
    start, end = _lines(page, whole)
    marker = _MARKER.match(page.text, start)
    if marker is None:
        return Span(start, end)
    at = end
    for line in page.text[end:].splitlines(keepends=True):
        at += len(line)
        if content := line.lstrip(" \t>").strip():
            if line.index(content) <= len(marker["indent"]):
                break
            end = at
    return Span(start, end)


def _in_code(page: Page, sentence: Span, fence: Passage) -> Span:
    """A line, with those that are indented or drawn below it."""

    def depth(line: str) -> int:
        return len(line) - len(_DRAWN_INDENT.sub("", line, count=1))

    start, end = _lines(page, sentence)
    own = depth(page.text[start:end])
    for line in page.text[end : fence.offset + len(fence.text)].splitlines(keepends=True):
        if not own < depth(line) < len(line):
            break
        end += len(line)
    return Span(start, end)


def _lines(page: Page, span: Span) -> Span:
    start, end = page.lines(page.line_of(span.start), page.line_of(span.end))
    return Span(start, min(end + 1, len(page.text)))


def _tidied(page: Page, spans: Iterable[Span | None]) -> list[Patch]:
    """Whole lines take a blank line with them where two would meet."""
    text, patches = page.text, list[Patch]()
    for start, end in sorted(filter(None, spans)):
        if patches and patches[-1].end >= start:
            start, earlier_end, _ = patches.pop()
            end = max(end, earlier_end)
        opens_block = start == 0 or text.endswith(("\n\n", "---\n"), 0, start)
        if opens_block and text.startswith("\n\n", end - 1):
            end += 1
        elif end == len(text) and text.endswith("\n\n", 0, start):
            start -= 1
        patches.append(Patch(start, end, ""))
    return without_overlaps(patches)
