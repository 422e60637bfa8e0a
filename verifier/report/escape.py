"""Keeps text from notes and commit subjects mere text."""

from __future__ import annotations

import re

from verifier.lazy_regex import lazy

# Controls, line separators, the marks that reorder text, and undecodable bytes of file names.
_UNPRINTABLE = lazy("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# `@` would import a file or mention a person; an `_` inside a word is harmless.
_MARKUP = lazy(r"[\\`*\[\]<>|~&$@#]|(?<![^\W_])_|_(?![^\W_])")
_BACKTICKS = lazy("`+")


def plain(text: str) -> str:
    """One line that cannot steer a terminal."""
    return text if text.isprintable() else _UNPRINTABLE.sub(_spelled, text)


def _spelled(match: re.Match[str]) -> str:
    character = match.group()
    return " " if character in "\t\n" else character.encode("unicode_escape").decode()


def markdown(text: str) -> str:
    """For the inside of a line or a table cell."""
    return _MARKUP.sub(r"\\\g<0>", plain(text))


def code(text: str) -> str:
    """A Markdown code span."""
    text = plain(text)
    if "`" not in text:
        return f"`{text or ' '}`"
    fence = "`" * (1 + max(map(len, _BACKTICKS.findall(text))))
    return f"{fence} {text} {fence}"
