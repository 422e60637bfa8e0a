"""Finds a word in a certain setting, without compiling a pattern for each word."""

from __future__ import annotations

import re
from functools import cached_property

_REACH = 60  # bytes on either side


class Usage:
    """What must stand right before a word, and right after it."""

    def __init__(self, before: bytes = rb"(?<!\w)", after: bytes = rb"(?!\w)") -> None:
        self._sources = (rb"(?:%b)\Z" % before, after)

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[bytes], ...]:
        return tuple(map(re.compile, self._sources))

    def occurs(self, name: str, content: bytes) -> bool:
        before, after = self._patterns
        word, at = name.encode(errors="replace"), -1
        while (at := content.find(word, at + 1)) >= 0:
            if after.match(content, at + len(word)) and before.search(
                content, max(0, at - _REACH), at
            ):
                return True
        return False
