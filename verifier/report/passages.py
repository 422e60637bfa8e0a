"""Each passage's age and state, and so how much of a note was checked."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TypedDict, cast

from verifier.audit.entries import ClaimEntry, ProblemEntry

STATES = ("stale", "changed", "suspect", "holds", "unchecked")  # a passage takes the first it can
_BY_VERDICT = {"stale": "stale", "suspect": "suspect", "fresh": "holds"}
_BY_PROBLEM = {"code-changed": "changed", "repeats-stale": "suspect", "notes-disagree": "suspect"}
_DAY = 86_400


class PassageEntry(TypedDict):
    line: int
    end_line: int
    age_days: int
    state: str


class Coverage(TypedDict):
    stale: int
    changed: int
    suspect: int
    holds: int  # its references do; its prose is not judged
    unchecked: int  # it makes no claim that could be checked


def judged_passages(
    dated: Sequence[tuple[int, int, int]],
    claims: Iterable[ClaimEntry],
    problems: Iterable[ProblemEntry],
    confirmed: datetime | None,
    now: datetime,
) -> list[PassageEntry]:
    today, reread = now.timestamp(), confirmed.timestamp() if confirmed else 0
    passages: list[PassageEntry] = [
        {
            "line": line,
            "end_line": end_line,
            "age_days": max(0, int(today - max(written, reread)) // _DAY),
            "state": "unchecked",
        }
        for line, end_line, written in dated
    ]
    marks = {(claim["line"], _BY_VERDICT.get(claim["verdict"])) for claim in claims}
    marks.update((p["line"], _BY_PROBLEM.get(p["code"])) for p in problems if casts_doubt(p))
    for line, state in marks:
        if state and (passage := passage_at(passages, line)):
            passage["state"] = min(state, passage["state"], key=STATES.index)
    return passages


def casts_doubt(problem: ProblemEntry) -> bool:
    """Of two notes that disagree, the one that the code supports is not in doubt."""
    return problem["grounds"]["score"] > 0 if "grounds" in problem else False


def passage_at(passages: Sequence[PassageEntry], line: int) -> PassageEntry | None:
    index = bisect_right(passages, line, key=lambda passage: passage["line"]) - 1
    return passages[index] if index >= 0 and line <= passages[index]["end_line"] else None


def coverage(passages: Iterable[PassageEntry]) -> Coverage:
    counts = dict.fromkeys(STATES, 0)
    for passage in passages:
        counts[passage["state"]] += 1
    return cast("Coverage", counts)
