"""The words that a passage and a piece of code can have in common, spelt alike."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from verifier.lazy_regex import lazy
from verifier.memory.words import COMMON, parts, stem

NAME, NUMBER, WORD = "name", "number", "word"

_IDENTIFIER = lazy(r"(?<![A-Za-zÀ-ɏ])[A-Za-z][A-Za-z0-9]*+(?:[_-]+[A-Za-z0-9]+)*+(?![À-ɏ])")
_COLOUR = lazy(r"#([0-9a-fA-F]{6})\b")
# These two start with what they look for, which lets the search skip ahead.
_NUMBER = lazy(r"\d(?<![\w.#]\d)(?<![A-Za-z]-\d)\d*(?:[_,]\d{3})*(?:\.\d+)*(?![\d_])")
_VERSION_MARK = lazy(r"v(?<!\wv)(?=\d)")
_IN_A_WORD = lazy(r"[\w-]")
_CODE_SPAN = lazy(r"`([^`]+)`")
_ADDRESS = lazy(r"://\S*|\]\([^)\s]*")
DATE = lazy(r"(?<![\w/-])20\d\d[-/.]\d\d[-/.]\d\d(?![\w-])", re.ASCII)
# What a passage rules out is meant to leave the code.
_DENIED = lazy(
    r"(?i)(?:\b(?:not|never|no|without|avoid|instead of|rather than|formerly|previously)"
    r"|n't)\b[^,;:()—]*?(?=[,;:()—]|\.\s|$)"
)
_SEPARATORS = bytes(b if bytes([b]).isalnum() or b in b"_-" else 32 for b in range(256))
_SHORTEST = 3


class Term(NamedTuple):
    sort: str
    text: str  # as the passage has it


def asserted(text: str) -> str:
    return _DENIED.sub(" ", DATE.sub(" ", _ADDRESS.sub(" ", text)))


def key_of(term: Term) -> str:
    return _digits(term.text) if term.sort == NUMBER else joined(term.text)


def of_passage(text: str, besides: Iterable[str]) -> dict[str, Term]:
    """By their spelling in `of_code`. `besides` are references that are judged on their own."""
    text = asserted(text)
    for reference in sorted(besides, key=len, reverse=True):
        text = _without(reference, text)
    marked = {word for span in _CODE_SPAN.findall(text) for word in _IDENTIFIER.findall(span)}
    terms = {_digits(n): Term(NUMBER, n) for n in _NUMBER.findall(text) if n not in ("0", "1")}
    terms |= {joined(colour): Term(NAME, colour) for colour in _COLOUR.findall(text)}
    words = _IDENTIFIER.findall(_COLOUR.sub(" ", text))
    for first, second in pairwise(words):  # "local storage" for `localStorage`
        if f"{first} {second}" in text and COMMON.isdisjoint((stem(first), stem(second))):
            terms[joined(first + second)] = Term(WORD, f"{first} {second}")
    for word in words:
        is_compound = len(parts(word)) > 1 and (word in marked or "-" not in word)
        if is_compound:
            terms[joined(word)] = Term(NAME, word)
            continue
        for part in parts(word):
            if len(part) >= _SHORTEST and stem(part) not in COMMON:
                terms[stem(part)] = Term(NAME if word in marked else WORD, part)
    return terms


def _without(reference: str, text: str) -> str:
    """Where it stands whole. A pattern for each reference would take longer to compile."""
    parts, kept, at = [], 0, text.find(reference) if reference else -1
    while at >= 0:
        end = at + len(reference)
        if _IN_A_WORD.search(text[max(0, at - 1) : at] + text[end : end + 1]):
            end = at + 1
        else:
            parts.append(text[kept:at])
            kept = end
        at = text.find(reference, end)
    return " ".join([*parts, text[kept:]])


def of_code(code: bytes) -> set[str]:
    """Its identifiers and their parts. Numbers mean nothing away from their lines."""
    return set().union(*map(_spellings, set(code.translate(_SEPARATORS).split())))


def numbers_in(code: bytes) -> set[str]:
    return set(map(_digits, _NUMBER.findall(_VERSION_MARK.sub(" ", code.decode("latin-1")))))


@lru_cache(maxsize=1 << 14)
def _spellings(token: bytes) -> tuple[str, ...]:
    word = token.decode()
    pieces = parts(word)
    return (joined(word), *map(stem, pieces), *(joined(a + b) for a, b in pairwise(pieces)))


def joined(word: str) -> str:
    return stem(word.replace("_", "").replace("-", ""))


def _digits(number: str) -> str:
    return number.replace("_", "").replace(",", "").removesuffix(".0")
