"""Deadlines and dated plans. One that has passed may have been met or moved, so it is suspect."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from verifier.model import Claim, Evidence, Stance, Verdict
from verifier.resolve import earlier_runs as outside
from verifier.resolve.context import Context

# A line is at most as young as `written`, so a date without a year may lie a little before it.
_EDITED_SINCE = timedelta(days=60)
_USUAL_HORIZON = timedelta(days=183)


def check(claims: Sequence[Claim], context: Context) -> list[Evidence]:
    return [outside.as_recounted(claim, context) or _check(claim, context) for claim in claims]


def _check(claim: Claim, context: Context) -> Evidence:
    if "year" in claim.detail:
        due = _last_day(int(claim.detail["year"]), claim.detail)
    else:
        written = context.written(claim).date.date()
        candidates = (_last_day(written.year + step, claim.detail) for step in (-1, 0, 1))
        due = next(day for day in candidates if day >= written - _EDITED_SINCE)
        if due - written > _USUAL_HORIZON and due >= context.now.date():
            return Evidence(Verdict.UNKNOWN, "no-year", "has no year, and may be past or ahead")
    if due >= context.now.astimezone().date():
        return Evidence(Verdict.FRESH, "ahead", f"has not passed: it means {due}")
    if claim.stance is Stance.HISTORY and due < context.written(claim).date.date():
        return Evidence(Verdict.IGNORED, "history", f"is told as history: {claim.cue}")
    meant = "" if claim.target == due.isoformat() else f" ({due})"
    return Evidence(Verdict.SUSPECT, "overdue", f"has passed{meant}, but is written as still ahead")


def _last_day(year: int, stated: Mapping[str, str]) -> date:
    month = int(stated["month"])
    month_end = date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)
    return month_end.replace(day=min(int(stated.get("day", 31)), month_end.day))
