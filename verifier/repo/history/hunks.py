"""The few stretches of a diff that are worth showing, masked and short."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from verifier.filetypes import extension
from verifier.masking import mask
from verifier.model import Hunk
from verifier.repo.index.word_diff import text_of

MAX_HUNKS = 3
MAX_LINES = 8  # of each side of a hunk
MAX_COLUMNS = 160
_MOST_LINES_COMPARED = 5000
_LONGEST_MASKED = 2000  # characters of a line
_LABEL_LINES = 3  # above a value, that may show it to be a secret

Stretch = tuple[range, range]  # old lines, and the new ones in their place


def hunks_between(path: str, old: bytes, new: bytes, weight: Callable[[int], float]) -> list[Hunk]:
    """Those that removed the weightiest lines. `weight` gets an old line's index."""
    if extension(path) == "env":  # any value in it may be a secret
        return []
    before, after, stretches = _compared(old, new)
    ranked = []
    for removed, added in stretches:
        weights = [weight(index) for index in removed]
        if any(weights):
            skipped = max(0, min(weights.index(max(weights)) - 1, len(removed) - MAX_LINES))
            opposite = max(0, min(skipped, len(added) - MAX_LINES))
            ranked.append((max(weights), removed[skipped:], added[opposite:]))
    ranked.sort(key=lambda each: -each[0])
    return [
        Hunk(path, added.start + 1, _diff(before, after, removed, added))
        for _, removed, added in ranked[:MAX_HUNKS]
    ]


@lru_cache(maxsize=16)
def _compared(old: bytes, new: bytes) -> tuple[list[str], list[str], list[Stretch]]:
    before, after = (text_of(side).decode(errors="replace").split("\n") for side in (old, new))
    if max(len(before), len(after)) > _MOST_LINES_COMPARED:
        kept = set(after)
        lost = (index for index, line in enumerate(before) if line not in kept)
        return before, after, [(range(at, at + 1), range(min(at, len(after)), 0)) for at in lost]
    ours, theirs = ([line.strip() for line in side] for side in (before, after))
    opcodes = SequenceMatcher(None, ours, theirs).get_opcodes()
    return before, after, [(range(a, b), range(c, d)) for s, a, b, c, d in opcodes if s != "equal"]


def _diff(before: Sequence[str], after: Sequence[str], removed: range, added: range) -> str:
    above = range(max(0, removed.start - 1), removed.start)
    sides = ((" ", before, above), ("-", before, removed), ("+", after, added))
    return "\n".join(
        sign + line for sign, lines, shown in sides for line in _masked(lines, shown[:MAX_LINES])
    )


def _masked(lines: Sequence[str], shown: range) -> list[str]:
    if not shown:
        return []
    start = max(0, shown.start - _LABEL_LINES)
    plain = [line[:_LONGEST_MASKED].rstrip() for line in lines[start : shown.stop]]
    masked = mask("\n".join(plain)).split("\n")
    if len(masked) != len(plain):  # a secret of several lines
        masked = [line if line in masked else "***" for line in plain]
    return [
        line if len(line) <= MAX_COLUMNS else line[: MAX_COLUMNS - 1] + "…"
        for line in masked[shown.start - start :]
    ]
