"""One note with all that was observed of it: what a verdict is decided from."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verifier.memory.markdown import passages
from verifier.memory.passages import Passage, Span
from verifier.model import Assertion, Claim, Note, Written
from verifier.resolve.observation import Observation

_MOST_NEIGHBOURS = 40


class Observed(NamedTuple):
    claim: Claim
    observation: Observation
    assertion: Assertion


def _line(observed: Observed) -> int:
    return observed.claim.line


class Position(NamedTuple):
    passage: Passage
    span: Span  # in the passage's text


@dataclass(frozen=True)
class ObservedNote:
    """Dates cost git's time, and most notes need none, so they are asked for by function."""

    note: Note
    observed: Sequence[Observed]
    written: Callable[[Claim], Written]
    born: Callable[[str], int]  # when a file first appeared; 0 for anything else

    @cached_property
    def references(self) -> list[Observed]:
        return [each for each in self.observed if each.assertion is Assertion.REFERENCE]

    def held_when_written(self, claim: Claim, seen: Observation) -> bool:
        return seen.timeline.held_at(self.written(claim).date)

    def around(self, line: int, reach: int) -> Sequence[Observed]:
        """Those on the lines around this one."""
        first = bisect_left(self._by_line, line - reach, key=_line)
        last = bisect_right(self._by_line, line + reach, key=_line)
        return self._by_line[first : min(last, first + _MOST_NEIGHBOURS)]

    @cached_property
    def _by_line(self) -> list[Observed]:
        return sorted(self.observed, key=_line)

    def position(self, claim: Claim) -> Position:
        offset = self._line_starts[claim.line - 1] + claim.column - 1
        index = bisect_right(self._passages, offset, key=lambda passage: passage.offset)
        passage = self._passages[max(0, index - 1)]
        start = offset - passage.offset
        return Position(passage, Span(start, start + len(claim.text)))

    @cached_property
    def _passages(self) -> list[Passage]:
        return sorted(passages(self.note), key=lambda passage: passage.offset)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.note.text))]
