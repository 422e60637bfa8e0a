"""`notes-disagree`: two notes that give one thing different values or places."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from verifier.health.stated import asserted
from verifier.health.survey import Finding, Survey
from verifier.lazy_regex import lazy
from verifier.model import Grounds, Kind, Note, Result, Verdict
from verifier.reading.values import stated_value

CODE = "notes-disagree"
# What stands between a name and the file that it is said to be defined in.
_PLACED = lazy(
    r"(?:\(\))?[`*]*(?: (?:is|are|lives?|sits))?(?: (?:defined|declared|implemented))?"
    r"(?: in | \((?:in )?)[`*]*([\w./@-]+\.\w+)"
)


class _Side(NamedTuple):
    note: Note
    result: Result
    says: str
    holds: bool


def find(survey: Survey) -> Iterator[Finding]:
    sides: dict[tuple[Kind, str], list[_Side]] = defaultdict(list)
    for note, result in asserted(survey, Kind.VALUE, Kind.VERSION, Kind.SYMBOL):
        read = _place if result.claim.kind is Kind.SYMBOL else _value
        if side := read(note, result):
            sides[result.claim.kind, result.claim.target].append(side)
    for group in sides.values():
        told: set[_Side] = set()
        supported = [side for side in group if side.holds]
        for wrong in (side for side in group if not side.holds):
            rivals = (side for side in supported or group if _contradicts(side, wrong))
            if other := next(rivals, None):
                yield _finding(wrong, other)
                if other.holds and other not in told:
                    told.add(other)
                    yield _finding(other, wrong)


def _value(note: Note, result: Result) -> _Side | None:
    verdict, value = result.evidence.verdict, stated_value(result.claim)
    if value and verdict in (Verdict.FRESH, Verdict.STALE, Verdict.SUSPECT):
        return _Side(note, result, value, verdict is Verdict.FRESH)
    return None


def _place(note: Note, result: Result) -> _Side | None:
    claim, found_at = result.claim, result.evidence.found_at
    start = claim.sentence.find(claim.text)
    placed = _PLACED.match(claim.sentence, start + len(claim.text)) if start >= 0 else None
    if placed is None or result.evidence.verdict is Verdict.IGNORED:
        return None
    is_fresh = result.evidence.verdict is Verdict.FRESH
    holds = is_fresh and _is_in(found_at, placed[1])
    is_wrong = not holds and (is_fresh or result.evidence.verdict is Verdict.STALE)
    return _Side(note, result, placed[1], holds) if holds or is_wrong else None


def _is_in(found_at: str | None, written: str) -> bool:
    path = re.sub(r":\d+$", "", found_at or "")
    return f"/{path}".endswith(f"/{written.lstrip('./@')}")


def _contradicts(side: _Side, wrong: _Side) -> bool:
    """Namesakes may well differ, so the evidence against one must lead to the other."""
    if side.note is wrong.note or side.says == wrong.says:
        return False
    if _unit(side) != _unit(wrong):
        return False
    ours, theirs = side.result.evidence, wrong.result.evidence
    if not side.holds:
        return side.result.claim.kind is not Kind.SYMBOL and ours.suggestion == theirs.suggestion
    path = (ours.found_at or "").partition(":")[0]
    return path in f"{theirs.found_at} {theirs.message}"


def _unit(side: _Side) -> str:
    text = side.result.claim.text
    return text.removeprefix(side.says).strip(" -s") if text[0].isdigit() else ""


def _finding(side: _Side, other: _Side) -> Finding:
    claim, wrong = side.result.claim, other if side.holds else side
    there = f"{other.note.path.name}:{other.result.claim.line}"
    verb = "is in" if claim.kind is Kind.SYMBOL else "is"
    supported = "this note" if side.holds else "that note" if other.holds else "neither"
    message = (
        f"says that {claim.target} {verb} {side.says}, and {there} says {other.says}; "
        f"the code supports {supported}"
    )
    on_line = side.says in side.note.text.split("\n")[claim.line - 1]
    commit = wrong.result.evidence.broke_at
    grounds = Grounds(
        claim.target,
        side.says if on_line and not side.holds else "",
        0.0 if side.holds else 0.9,
        (commit,) if commit else (),
        suggestion=other.says if other.holds and on_line else None,
    )
    return Finding(side.note, CODE, claim.line, message, f"{claim.target} {side.says}", grounds)
