"""Finds credentials in text and hides them.

`mask` errs towards hiding, since a leak cannot be undone: it hides what stands beside a credential
word, and whatever looks random. `find_secrets` raises alarms, so it needs a credential's form or
label, and leaves out stand-ins such as `postgres:postgres@`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache

from verifier.masking import addresses, commands, labels, logins, shapes, tables, tokens
from verifier.masking.shapes import MASK, Span

__all__ = ["MASK", "credential_spans", "find_secrets", "hidden_spans", "hide", "mask"]

_SHORTEST_TEXT = 6


@lru_cache(maxsize=4096)  # a sentence is masked once for each of its claims
def mask(text: str) -> str:
    """`text` with each possible credential replaced by `***`."""
    return hide(text, hidden_spans(text))


def hide(text: str, spans: Iterable[Span]) -> str:
    parts, position = [], 0
    for start, end in _merged(spans):
        parts.append(text[position:start])
        position = end
    return MASK.join([*parts, text[position:]])


def hidden_spans(text: str) -> list[Span]:
    """What `mask` hides, in order and without overlaps."""
    if len(text) < _SHORTEST_TEXT:
        return []
    finders = (credential_spans, labels.nearby, logins.possible, addresses.random_parts)
    return _merged(span for find in (*finders, tokens.random_words) for span in find(text))


def credential_spans(text: str) -> Iterator[Span]:
    """What its form or its label shows to be a credential, or a stand-in for one."""
    for find in (tokens.find, addresses.find, labels.find, logins.find, commands.find, tables.find):
        for start, end in find(text):
            if start < end and not shapes.is_template(text[start:end]):
                yield start, end


def find_secrets(text: str) -> list[Span]:
    """Where `text` holds what looks like a real credential, in order and without overlaps."""
    return _merged(span for span in credential_spans(text) if _looks_real(text, *span))


def _looks_real(text: str, start: int, end: int) -> bool:
    value = text[start:end]
    if len(value) < 6 or shapes.is_stand_in(value):
        return False
    if text.endswith(f"://{value}:", 0, start):  # the user's name again
        return False
    is_in_login = text[start - 1 : start] == ":" and text[end : end + 1] == "@"
    return is_in_login or not shapes.is_plain(value)


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
