"""Parses a note into passages that know their position and their surroundings."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any

import pyromark

from verifier.lazy_regex import lazy
from verifier.memory.limits import MAX_NESTING
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Note, NoteRefusedError

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_STRIKETHROUGH
)
# One character for one, so that positions still hold in the note as saved.
_FOLDED = str.maketrans(
    {
        **dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " "),
        **dict.fromkeys("‘’", "'"),
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("‐‑−", "-"),
        **dict(zip("（），：；！？／＿－．｀", "(),:;!?/_-.`", strict=True)),
    }
)
_CONTAINERS = {"List", "BlockQuote"}
_LEAVES = {"Paragraph", "Heading", "CodeBlock", "Item", "HtmlBlock", "TableHead", "TableRow"}
_LINK_DEFINITION = lazy(r"^ {0,3}\[[^\]\n^]+\]: *<?([^\s>]+)", re.MULTILINE)
_MARKUP = lazy(
    r"^ {0,3}(?:</?[a-z][\w-]*(?: [^<>\n]*)?> *$|<!--(?:(?!<!--)(?s:.))*?-->)", re.MULTILINE
)
_FENCE_LINE = lazy(r"^[ \t>]*(```+|~~~+)", re.MULTILINE)


def passages(note: Note) -> list[Passage]:
    text = note.text.translate(_FOLDED)
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    body = min(starts[note.frontmatter.end_line], len(text))
    found = []
    if lines := note.frontmatter.description_lines:
        start, end = starts[lines[0] - 1], starts[lines[-1]] - 1
        if key := re.match(r"\s*description\s*:\s*[\"']?", text[start:end]):
            start += key.end()
        description = Passage(Style.DESCRIPTION, start, text[start:end])
        description.code = [Span(*m.span(1)) for m in re.finditer("`([^`]+)`", description.text)]
        found.append(description)
    text = text[:body] + _unwrapped(text[body:])
    cut = body + _end_of_unclosed_fence(text[body:])
    reader = _Reader()
    found += reader.read(text[body:cut], body) + reader.read(text[cut:], cut)
    return found + _link_definitions(text, body, found)


def _unwrapped(text: str) -> str:
    """Blanks what would hide Markdown from the parser: a fence around the whole note, and lines
    that hold only a tag such as `<rules>`. Comments go too, as when an agent loads a note."""
    inner = text.strip()
    if inner.startswith(("```markdown\n", "```md\n")) and inner.endswith("\n```"):
        first, last = text.index("`"), text.rindex("```")
        end = _line_end(text, first)
        text = text[:first] + " " * (end - first) + text[end:last] + "   " + text[last + 3 :]
    if "<" not in text:
        return text
    return _MARKUP.sub(lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def _link_definitions(text: str, body: int, found: list[Passage]) -> list[Passage]:
    """The parser reports nothing for a line such as `[guide]: docs/guide.md`."""
    starts = [passage.offset for passage in found]
    definitions = []
    for match in _LINK_DEFINITION.finditer(text, body):
        index = bisect_right(starts, match.start(1)) - 1
        if index < 0 or starts[index] + len(found[index].text) <= match.start(1):
            link = Span(match.start(1) - match.start(), match.end(1) - match.start())
            definitions.append(Passage(Style.PROSE, match.start(), match[0], links=[link]))
    return definitions


def _end_of_unclosed_fence(text: str) -> int:
    """A forgotten closing fence would turn the rest into code; end it at the next blank line."""
    opener = None
    for match in _FENCE_LINE.finditer(text):
        rest = text[match.end() : _line_end(text, match.end())]
        if opener is None:
            opener = None if "`" in rest else match
        elif match[1].startswith(opener[1]) and not rest.strip():
            opener = None
    blank = text.find("\n\n", opener.end()) if opener else -1
    return len(text) if blank < 0 else blank + 1


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _character_offsets(text: str) -> Callable[[int], int]:
    """The parser counts UTF-8 bytes."""
    if text.isascii():
        return int
    return [0, *accumulate(byte & 0xC0 != 0x80 for byte in text.encode())].__getitem__


class _Reader:
    def __init__(self) -> None:
        self.text = ""
        self.offset = 0
        self.found: list[Passage] = []
        self.open: Passage | None = None
        self.end = 0
        self.headings: list[tuple[str, Passage]] = []
        self.blocks: list[tuple[str, Passage | None]] = []  # open containers with their leads
        self.previous: Passage | None = None  # what would introduce the next block
        self.header: Passage | None = None
        self.level = ""
        self.first_items: list[Passage | None] = []  # of the open containers
        self.opens_item = False

    def read(self, text: str, offset: int) -> list[Passage]:
        self.text, self.offset, self.found = text, offset, []
        for event, tag, data, span in self._events():
            if event == "Start":
                self._start(tag, data, span)
            elif event == "End":
                self._finish(tag)
            elif event != "Rule":
                self._inline(event, data, span)
        self._close()
        return self.found

    def _events(self) -> Iterator[tuple[str, str, Any, Span]]:
        text = self.text.encode(errors="replace").decode()
        at = _character_offsets(text)
        raw: Any
        data: Any
        for raw, where in pyromark.events_with_range(text, options=_OPTIONS):
            event, data = (raw, None) if isinstance(raw, str) else next(iter(raw.items()))
            tag = ""
            if event in ("Start", "End"):
                tag, data = (data, None) if isinstance(data, str) else next(iter(data.items()))
            yield event, tag, data, Span(at(where["start"]), at(where["end"]))

    def _start(self, tag: str, data: Any, span: Span) -> None:
        if tag in _CONTAINERS:
            self._close()
            self.blocks.append((tag, self.previous))
            self.first_items.append(None)
            if len(self.blocks) > MAX_NESTING:
                raise NoteRefusedError(f"lists or quotes are nested more than {MAX_NESTING} deep")
        elif tag == "Item":
            self._close()
            self.previous, self.opens_item = None, True
        elif tag == "Heading":
            self._close()
            self.level = data["level"]
            self.headings = [entry for entry in self.headings if entry[0] < self.level]
            self._begin(Style.HEADING, span.start)
        elif tag == "CodeBlock":
            self._close()
            fenced = isinstance(data, dict)
            start = _line_end(self.text, span.start) + 1 if fenced else span.start
            fence = self._begin(Style.FENCE, min(start, span.end))
            fence.language = "".join(data["Fenced"].lower().split()[:1]) if fenced else ""
            fence.lead = self.previous or fence.lead
        elif tag in ("Table", "HtmlBlock"):
            self._close()
            self.header = None
        elif tag in ("TableHead", "TableRow"):
            row = self._begin(Style.ROW, span.start)
            row.lead, row.header = self.previous or row.lead, self.header
            if self.header:
                self.header.rest.append(row)
            self.header = self.header or row
        elif tag != "Paragraph":
            self._inline(tag, data, span)

    def _finish(self, tag: str) -> None:
        if tag in _CONTAINERS:
            self._close()
            self.blocks.pop()
            self.first_items.pop()
            self.opens_item = False
            self.previous = None
        elif tag in _LEAVES:
            self._close()

    def _inline(self, tag: str, data: Any, span: Span) -> None:
        passage = self.open or self._begin(Style.PROSE, span.start)
        self.end = max(self.end, span.end)
        shift = passage.offset - self.offset
        start, end = span.start - shift, span.end - shift
        source = self.text[span.start : span.end]
        if tag == "Code":
            ticks = len(source) - len(source.lstrip("`"))
            passage.code.append(Span(start + ticks, end - ticks))
        elif tag in ("Link", "Image"):
            passage.labels.append(Span(start, end))
            destination = data["dest_url"]
            if destination and (at := source.rfind(destination)) >= 0:
                passage.links.append(Span(start + at, start + at + len(destination)))
        elif tag == "Strikethrough" and source.startswith("~~"):
            passage.struck.append(Span(start, end))
        elif tag == "TableCell":
            passage.cells.append(Span(start, end))
        elif tag == "TaskListMarker":
            passage.ticked = data

    def _begin(self, style: Style, start: int) -> Passage:
        self.end = start
        self.open = Passage(
            style,
            self.offset + start,
            "",
            quoted=any(tag == "BlockQuote" for tag, _ in self.blocks),
            listed=any(tag == "List" for tag, _ in self.blocks),
            headings=tuple(heading for _, heading in self.headings),
            lead=self.blocks[-1][1] if self.blocks else None,
        )
        if self.opens_item:
            if first := self.first_items[-1]:
                first.rest.append(self.open)
            self.first_items[-1], self.opens_item = first or self.open, False
        return self.open

    def _close(self) -> None:
        passage, self.open = self.open, None
        if passage is None:
            return
        start = passage.offset - self.offset
        passage.text = self.text[start : self.end]
        self.found.append(passage)
        if passage.style is Style.HEADING:
            self.headings.append((self.level, passage))
            self.previous = None
        elif passage.style is Style.PROSE:
            self.previous = passage
        elif passage.style is Style.FENCE:
            self.previous = None
