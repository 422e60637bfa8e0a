"""Plain words in a list of names: `Tax` in "LineItem, Tax" or in "`models/`: Tax, Fee"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Form, Kind
from verifier.reading.mention import Mention
from verifier.reading.mentions import shapes

_WORD = r"[A-Za-z][\w-]{2,60}+"
_ITEM = lazy(_WORD, re.ASCII)
_LIST = lazy(rf"(?<=[:(#—–|-]) ?(?:{_WORD}, ){{1,60}}{_WORD}(?![./ ]?\w)", re.ASCII)
_REACH = 120  # characters from a path to the list that it introduces


def bare_items(passage: Passage, found: Sequence[Mention]) -> Iterator[Mention]:
    """Only where a path introduces the list, or another item is shaped like a name."""
    text = passage.text
    if ", " not in text or (passage.style is Style.FENCE and "──" not in text):
        return
    starts = {mention.start for mention in found}
    path_ends = {mention.end for mention in found if mention.kind is Kind.PATH}
    for listed in _LIST.finditer(text):
        items = list(_ITEM.finditer(text, *listed.span()))
        line_start = max(listed.start() - _REACH, 0)
        line_start = max(line_start, text.rfind("\n", line_start, listed.start()))
        introduced = not path_ends.isdisjoint(range(line_start, listed.start()))
        if introduced or any(shapes.is_distinctive(item[0]) for item in items):
            for item in items:
                if item.start() not in starts:
                    yield shapes.symbol(item[0], item.start(), Form.LISTED)
