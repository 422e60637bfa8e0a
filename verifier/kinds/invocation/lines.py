"""The command lines of a passage."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style

_SHELLS = ("", "sh", "bash", "zsh", "shell", "console", "fish", "powershell", "text")
_COMMAND = lazy(r"#.*|[^\s&|;#][^&|;#\n]*")
_PREFIX = lazy(r"(?:(?:[$>]|sudo|time|npx|bundle exec|[A-Z_]+=\S*) +)*")
_LONGEST = 400


class Line(NamedTuple):
    text: str  # from its program on
    start: int


@lru_cache(maxsize=1)  # the finders come to a passage one after another
def command_lines(passage: Passage) -> list[Line]:
    if passage.style is not Style.FENCE:
        spans = passage.code
    else:
        spans = [Span(0, len(passage.text))] if passage.language in _SHELLS else []
    return [line for span in spans for line in _lines(passage.text, span)]


def _lines(text: str, span: Span) -> Iterator[Line]:
    if text.find(" ", *span) < 0:
        return
    for match in _COMMAND.finditer(text, *span):
        command = match[0][:_LONGEST].rstrip()
        prefix = _PREFIX.match(command)
        skip = prefix.end() if prefix else 0
        if " " in command[skip:] and not command.startswith("#"):
            yield Line(command[skip:], match.start() + skip)


def words_of(line: Line) -> list[tuple[str, int]]:
    return [(word[0], line.start + word.start()) for word in re.finditer(r"\S+", line.text)]
