"""Decides between the verdicts that a claim gets in two repositories which share its note."""

from __future__ import annotations

from pathlib import Path

from verifier.model import Evidence, Verdict

ALARMS = (Verdict.STALE, Verdict.SUSPECT)


def in_view_of(here: Evidence, there: Verdict | None, other: Path) -> Evidence:
    """No alarm is raised here for what is true of the other, or plainly about it."""
    if here.verdict in ALARMS and there is Verdict.FRESH:
        message = f"holds in {other}, which shares this note"
    elif here.verdict is Verdict.SUSPECT and there is Verdict.STALE:
        message = f"is about {other}, which shares this note"
    else:
        return here
    return Evidence(Verdict.UNKNOWN, "elsewhere", message)
