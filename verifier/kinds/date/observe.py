"""Deadlines and dated plans. One that has passed may have been met or moved."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta

from verifier.kinds.date.fields import DateFields
from verifier.model import Claim
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    Observation,
    State,
    broken,
    uncertain,
)

Fields = DateFields
# A line is at most as young as `written`, so a date without a year may lie a little before it.
_EDITED_SINCE = timedelta(days=60)
_USUAL_HORIZON = timedelta(days=183)


def observe(claims: Sequence[Claim[DateFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[DateFields], context: Context) -> Observation:
    if claim.fields.year:
        due = _last_day(claim.fields.year, claim.fields)
    else:
        written = context.written(claim).date.date()
        candidates = (_last_day(written.year + step, claim.fields) for step in (-1, 0, 1))
        due = next(day for day in candidates if day >= written - _EDITED_SINCE)
        if due - written > _USUAL_HORIZON and due >= context.now.date():
            return uncertain("no-year", "has no year, and may be past or ahead")
    if due >= context.now.astimezone().date():
        return Observation(State.PRESENT, "ahead", f"has not passed: it means {due}")
    meant = "" if claim.target == due.isoformat() else f" ({due})"
    return broken("overdue", f"has passed{meant}, but is written as still ahead", firm=False)


def _last_day(year: int, stated: DateFields) -> date:
    month = stated.month
    month_end = date(year + month // 12, month % 12 + 1, 1) - timedelta(days=1)
    return month_end.replace(day=min(stated.day or 31, month_end.day))
