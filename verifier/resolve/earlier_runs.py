"""What the checks of things outside the repository share."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from verifier.model import Claim, Evidence, Role, Stance, Verdict
from verifier.resolve.context import Context

OFFLINE = Evidence(Verdict.UNKNOWN, "offline", "was not checked: this run is offline")

_PAUSES = "web:pauses"


def by_stance(claim: Claim) -> Evidence | None:
    """The answer for a claim that the note does not present as holding here and now."""
    if claim.stance in (Stance.CURRENT, Stance.DOUBTFUL, Stance.ENDING):
        return None
    because = f": {claim.cue}" if claim.cue else ""
    if claim.stance is Stance.FOREIGN:
        return Evidence(Verdict.UNKNOWN, "foreign", f"belongs somewhere else{because}")
    return Evidence(Verdict.IGNORED, claim.stance.value, f"is no claim about the present{because}")


def alarm(claim: Claim) -> Verdict:
    return Verdict.STALE if claim.stance is Stance.CURRENT else Verdict.SUSPECT


def as_recounted(claim: Claim, context: Context) -> Evidence | None:
    """For checks that read their own cues: only a log entry or an example overrules those."""
    note = context.notes.get(claim.file)
    if (note and note.role is Role.DIARY) or (claim.dated and claim.stance is Stance.HISTORY):
        return Evidence(Verdict.IGNORED, "history", "stands in a dated log entry")
    return by_stance(claim) if claim.stance is Stance.EXAMPLE else None


def observed(context: Context, key: str) -> dict[str, Any]:
    """A copy of what earlier runs stored under `key`."""
    value = context.recall.observations.get(key)
    return dict(value) if isinstance(value, dict) else {}


def moment(value: object) -> datetime | None:
    try:
        parsed = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return parsed if parsed.tzinfo else None


def is_recent(when: datetime | None, context: Context) -> bool:
    lifetime = timedelta(hours=context.settings.url_cache_hours)
    return when is not None and timedelta(0) <= context.now - when < lifetime


def pauses(context: Context) -> dict[str, float]:
    """The seconds for which hosts still want to be left alone."""
    ends = {host: moment(end) for host, end in observed(context, _PAUSES).items()}
    return {host: (end - context.now).total_seconds() for host, end in ends.items() if end}


def remember_pauses(context: Context, seconds_left: Mapping[str, float]) -> None:
    if seconds_left or _PAUSES in context.recall.observations:
        context.recall.observations[_PAUSES] = {
            host: (context.now + timedelta(seconds=seconds)).isoformat()
            for host, seconds in seconds_left.items()
        }
