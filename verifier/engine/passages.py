"""The passages of a note, each with the time at which its words last changed."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from verifier.memory.markdown import passages
from verifier.memory.passages import Passage, Style
from verifier.model import Claim, DatedPassage, Note, Written
from verifier.verdict.written import Dating


class Located(NamedTuple):
    passage: Passage
    line: int
    end_line: int
    written: Written

    @property
    def dated(self) -> DatedPassage:
        return DatedPassage(self.line, self.end_line, int(self.written.date.timestamp()))


def passages_of(note: Note, claims: Sequence[Claim], dating: Dating) -> list[Located]:
    """A heading or a table's header states nothing, unless it holds a claim."""
    starts = [0, *(match.end() for match in re.finditer("\n", note.text))]
    claimed = {claim.line for claim in claims}
    found: list[Located] = []
    for passage in sorted(passages(note), key=lambda passage: passage.offset):
        text = passage.text
        first = bisect_right(starts, passage.offset + len(text) - len(text.lstrip()))
        last = first + text.strip().count("\n")
        is_title = passage.style is Style.HEADING or (
            passage.style is Style.ROW and not passage.header
        )
        says_something = first in claimed or (not is_title and any(map(str.isalnum, text)))
        if says_something and not (found and first <= found[-1].end_line):
            found.append(Located(passage, first, last, dating.last_changed(first, last)))
    return found
