"""Finding a claim in its sentence, so that it can be marked there."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from verifier.report.document import ClaimEntry

_CONTEXT = 240  # characters shown on each side


def in_sentences(claims: Iterable[ClaimEntry]) -> Iterator[tuple[str, ClaimEntry, str]]:
    """Each claim of one note, with what stands before and after it."""
    seen: Counter[tuple[str, str, str]] = Counter()
    for claim in claims:
        sentence = " ".join(claim["detail"]["sentence"].split())
        key = (sentence, claim["kind"], claim["text"])
        before, after = _around(sentence, claim["text"], seen[key])
        seen[key] += 1
        yield before, claim, after


def _around(sentence: str, text: str, occurrence: int) -> tuple[str, str]:
    starts, start = [], sentence.find(text)
    while start >= 0:
        starts.append(start)
        start = sentence.find(text, start + 1)
    if not starts:
        return "", f" {sentence[:_CONTEXT]}"
    starts = [start for start in starts if _stands_alone(sentence, start, len(text))] or starts
    start = starts[occurrence % len(starts)]  # a sentence may be repeated whole
    before, after = sentence[:start], sentence[start + len(text) :]
    if len(before) > _CONTEXT:
        in_code = before[:-_CONTEXT].count("`") % 2
        before = f"…{'`' * in_code}{before[-_CONTEXT:]}"
    return before, after if len(after) <= _CONTEXT else f"{after[:_CONTEXT]}…"


def _stands_alone(sentence: str, start: int, length: int) -> bool:
    neighbours = sentence[max(0, start - 1) : start] + sentence[start + length :][:1]
    return not any(character.isalnum() or character in "_-/" for character in neighbours)
