"""Which paths around a reference say where it is."""

from __future__ import annotations

import re
from bisect import bisect_left

from verifier.extract.mention import Mention
from verifier.extract.names import has_extension
from verifier.memory.passages import Passage, Style
from verifier.model import Kind

_MAX_NEAR = 8
_OPEN, _CLOSE = r"[`*(\[]{0,4}", r"(?:\([^()]{0,80}\))?[`*]{0,4}"
_KIND_WORD = r"(?: (?:function|method|class|constant|helper|hook|type|struct|component|enum))?"
_NAME_THEN_FILE = re.compile(
    rf"{_CLOSE}{_KIND_WORD}(?: (?:(?:is )?defined |lives |is )?(?:in|en|em|dans) | ?\((?:in )?){_OPEN}"
)
_FILE_THEN_NAME = re.compile(rf"{_CLOSE}(?:'s | ?(?:的|の|中的|里的|의) ?){_OPEN}")


class Scope:
    def __init__(self, mentions: dict[Passage, list[Mention]]) -> None:
        self._paths = {
            passage: [mention for mention in found if mention.kind is Kind.PATH]
            for passage, found in mentions.items()
        }

    def near(self, mention: Mention, passage: Passage) -> tuple[str, ...]:
        """Earlier in the passage, later in it, in its lead-ins, then in its headings."""
        before, after = self._beside(mention, passage)
        if passage.style is Style.FENCE:
            before = [m for m in before if "\n" not in passage.text[m.end : mention.start]]
            after = []
        found = [*reversed(before[-3:]), *after[:2]]
        return tuple(dict.fromkeys([*map(whole_path, found), *self.above(passage)]))[:_MAX_NEAR]

    def above(self, passage: Passage) -> list[str]:
        outer = []
        lead = passage.lead
        while lead:
            outer.append(lead)
            lead = lead.lead
        outer += reversed(passage.headings)
        return [whole_path(path) for each in outer for path in self._paths.get(each, [])[:2]]

    def stated_file(self, mention: Mention, passage: Passage) -> str | None:
        """The file in "`f` in `a.py`" and "`a.py`'s `f`"."""
        before, after = self._beside(mention, passage)
        for path in after[:1]:
            if _NAME_THEN_FILE.fullmatch(passage.text, mention.end, path.start):
                return path.target if has_extension(path.target) else None
        for path in before[-1:]:
            if _FILE_THEN_NAME.fullmatch(passage.text, path.end, mention.start):
                return path.target if has_extension(path.target) else None
        return None

    def _beside(self, mention: Mention, passage: Passage) -> tuple[list[Mention], list[Mention]]:
        paths = self._paths[passage]
        index = bisect_left(paths, mention.start, key=lambda path: path.start)
        before, after = paths[max(0, index - 4) : index], paths[index : index + 4]
        return (
            [path for path in before if path.end <= mention.start],
            [path for path in after if path.start >= mention.end],
        )


def whole_path(mention: Mention) -> str:
    parent = mention.detail.get("parent")
    return f"{parent}/{mention.target}" if parent else mention.target
