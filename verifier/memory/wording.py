"""A note as blocks that can be recognised in its other versions, however those are formatted.

A block is a paragraph, a list item, a heading, a table row or a line of code. Hundreds of versions
of one note may be compared, so they are split by a pattern and not by the Markdown parser.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from verifier.identity import stable_id
from verifier.lazy_regex import lazy
from verifier.model import BlockSeen, ReferenceSeen, Stance

_FENCE_LINE = lazy(r"^([ \t>]*(?:```[^`\n]*|~~~.*))$", re.MULTILINE)
_LINE = lazy(r"^.*\S.*", re.MULTILINE)
_STANDS_ALONE = r"#+[ \t]|\||---|==="
_BULLET = r"(?:[-*+]|\d{1,9}[.)])[ \t]"
_NEXT_LINE = rf"\n(?![ \t>]*+(?:$|{_STANDS_ALONE}|{_BULLET})).*"
_BLOCK = lazy(rf"^[ \t>]*+(?:(?:{_STANDS_ALONE}).*|\S.*(?:{_NEXT_LINE})*+)", re.MULTILINE)
# These three start with a literal or at the start, which lets the search skip ahead.
_MARKER = lazy(rf"[ \t>]*+(?:{_BULLET}|#+[ \t])?")
_INDENT = lazy(r"\n[ \t>]++")
_EMPHASIS = lazy(r"_(?:(?<!\w_)_*+|(?<!__)_*+(?!\w))")
_DECORATION = "`*\\\"'‘’“”"
_CODE_SPAN = lazy(r"`[^`\n]*`")
_REFERENCE_SIGN = lazy(r"[/_.]\w")
_ASCII_REFERENCE = lazy(r"(?<![!-~])(?=[!-~]*?[/_.]\w)[!-~]++", re.ASCII)
_NUMBER = lazy(r"\d+")
_WORD = lazy(r"[\u3040-\ud7a3]|[^\W\u3040-\ud7a3]+")  # Chinese has no spaces


def plain_words(text: str) -> list[str]:
    """The words of a text without its references."""
    words = _CODE_SPAN.sub("", text).split()
    return [word for word in words if not _REFERENCE_SIGN.search(word)]


def unformatted(text: str) -> str:
    """Without what a formatter may change: bullets, emphasis, quotes, padding and line breaks."""
    marker = _MARKER.match(text)
    text = _INDENT.sub("\n", text[marker.end() if marker else 0 :]).replace("|", " ")
    for mark in _DECORATION:  # `translate` is slow on text that is not all ASCII
        text = text.replace(mark, "")
    return " ".join((_EMPHASIS.sub("", text) if "_" in text else text).split())


def reference_key(text: str) -> str:
    return stable_id(unformatted(text))


def likeness(one: str, other: str, *, besides: str) -> float:
    """The share of words that two sentences have in common."""
    own = set(_WORD.findall(besides.lower()))
    a, b = (set(_WORD.findall(text.lower())) - own for text in (one, other))
    return 2 * len(a & b) / (len(a) + len(b)) if a or b else 1.0


class Block:
    def __init__(self, source: str) -> None:
        self.source = source
        self.text = unformatted(source)
        self.key = stable_id(self.text.replace(" ", ""))

    @cached_property
    def _prose(self) -> str:
        source = _CODE_SPAN.sub("", self.source.replace("\n", " ").replace(" > ", " "))
        return _ASCII_REFERENCE.sub("", unformatted(source)).replace(" ", "")

    @cached_property
    def prose(self) -> str:
        """A key that stays when a reference is corrected."""
        return stable_id(self._prose)

    @cached_property
    def frame(self) -> str:
        """A key that also stays when a number is."""
        return stable_id(_NUMBER.sub("", self._prose))

    def mentions(self, reference: str) -> bool:
        text = unformatted(reference)
        if not text or text not in self.text:
            return False
        whole = rf"(?<![\w/-]){re.escape(text)}(?![\w-]|[./]\w)"
        return re.search(whole, self.text, re.ASCII) is not None


_block = lru_cache(maxsize=8192)(Block)  # most blocks stand in many versions


def _parts(text: str) -> Iterator[tuple[int, str, re.Pattern[str]]]:
    """Prose and code in turn, each with its offset and the pattern of its blocks."""
    offset = 0
    for number, part in enumerate(_FENCE_LINE.split(text)):
        yield offset, part, _LINE if number % 4 else _BLOCK
        offset += len(part)


def blocks_of(text: str) -> list[Block]:
    return [_block(each) for _, part, pattern in _parts(text) for each in pattern.findall(part)]


def blocks_by_line(text: str) -> dict[int, Block]:
    """By the number of each one's first line."""
    found, line, position = {}, 1, 0
    for offset, part, pattern in _parts(text):
        for match in pattern.finditer(part):
            line += text.count("\n", position, offset + match.start())
            position = offset + match.start()
            found[line] = _block(match[0])
    return found


def index_at(first_lines: Sequence[int], line: int) -> int:
    """Which block a line belongs to."""
    return max(0, bisect_right(first_lines, line) - 1)


def says_the_same(before: str, after: str) -> bool:
    """Whether a reworded reference is still the old statement, going by its two stances.

    "Run `x`" rewritten to "`x` was removed" is a new one, and so is a plan that came true.
    """
    return before == after or (
        after == Stance.CURRENT and before in (Stance.DOUBTFUL, Stance.ENDING)
    )


def recognised(block: BlockSeen, text: str, stance: str) -> ReferenceSeen:
    """Since when earlier runs know this reference of a block."""
    stance = str(stance)
    namesakes = block.references.get(reference_key(text), ())
    same = [each for each in namesakes if each.corrected or says_the_same(each.stance, stance)]
    if same:
        return min(same, key=lambda each: each.since)._replace(stance=stance)
    if block.corrected_at and not namesakes:
        return ReferenceSeen(stance, block.corrected_at, corrected=True)
    return ReferenceSeen(stance, block.since)
