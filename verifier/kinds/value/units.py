"""Durations and sizes, in a note's words and in a constant's expression."""

from __future__ import annotations

import re
from fractions import Fraction
from math import prod
from typing import NamedTuple

from verifier.lazy_regex import lazy


class Amount(NamedTuple):
    dimension: str
    size: Fraction  # in milliseconds, or in bytes


_MS = {
    "ms msec millis millisecond milliseconds": 1,
    "s sec secs second seconds": 1000,
    "min mins minute minutes": 60_000,
    "h hr hrs hour hours": 3_600_000,
    "day days": 86_400_000,
}
_POWERS = {"byte bytes": 0, "kb kib": 1, "mb mib": 2, "gb gib": 3}
# A kilobyte may be either.
_SCALES = {
    **{u: [("time", ms)] for units, ms in _MS.items() for u in units.split()},
    **{u: [("size", 1024**n), ("size", 1000**n)] for us, n in _POWERS.items() for u in us.split()},
    "": [("number", 1)],
}
UNIT = "(?i:" + "|".join(sorted(filter(None, _SCALES), key=len, reverse=True)) + ")"
# Of a constant that does not say.
_USUAL = {"time": ("ms", "s"), "size": ("bytes",), "number": ()}
_WORDS = lazy(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*")
_FACTOR = r"\d[\d_]{0,15}+(?:\.\d{1,6}+)?+(?:_?[uif]\d+|usize|[LfF]\b)?+"
_PRODUCT = rf"(?P<product>{_FACTOR}(?: ?\* ?{_FACTOR}){{0,5}}+)"
_EXPRESSIONS = [
    lazy(rf"{pattern}(?: as const)?\s*[,;]?")
    for pattern in (
        rf"""["']?{_PRODUCT}(?P<unit>{UNIT})?["']?""",
        rf"{_PRODUCT}(?: ?\* ?time)?\.(?P<unit>{UNIT})",
        rf"[\w:.]*?(?:from_|[.:]of|From|\.)(?P<unit>{UNIT})\({_PRODUCT}\)",
        rf"[\w.]*(?:timedelta|Duration)\((?P<unit>{UNIT})(?:=|: ){_PRODUCT}\)",
    )
]


def amounts(number: Fraction, unit: str) -> set[Amount]:
    return {Amount(dimension, number * scale) for dimension, scale in _SCALES[unit.lower()]}


def evaluated(expression: str, name: str, stated_unit: str) -> dict[str, set[Amount]]:
    """What the expression comes to, by the unit that its number may be in."""
    match = next(filter(None, (each.fullmatch(expression) for each in _EXPRESSIONS)), None)
    if match is None:
        return {}
    factors = (re.match(r"[\d_.]+", f.strip()) for f in match["product"].split("*"))
    number = prod((Fraction(f[0].replace("_", "")) for f in factors if f), start=Fraction(1))
    own = match["unit"] or next((w for w in _WORDS.findall(name)[-1:] if w.lower() in _SCALES), "")
    if own:
        return {"own": amounts(number, own)}
    units = (stated_unit.lower(), *_USUAL[_SCALES[stated_unit.lower()][0][0]])
    return {unit: amounts(number, unit) for unit in units}


def in_unit(found: set[Amount], unit: str) -> str | None:
    """The figure, if it is a round one in that unit."""
    figures = (
        a.size / scale for a in found for d, scale in _SCALES[unit.lower()] if d == a.dimension
    )
    whole = sorted(figure for figure in figures if figure.denominator in (1, 2))
    return f"{float(whole[0]):.15g}" if whole else None
