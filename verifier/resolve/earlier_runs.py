"""What earlier runs saw of things outside the repository."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from verifier.identity import stable_id
from verifier.memory.limits import MAX_URLS_PER_RUN
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    uncertain,
)

OFFLINE = uncertain("offline", "was not checked: this run is offline")
TOO_MANY = uncertain(
    "too-many-urls", f"was not checked: a run asks for {MAX_URLS_PER_RUN:,} at most"
)

_PAUSES = "web:pauses"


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


def turn(context: Context, key: str) -> tuple[str, str]:
    """Longest unasked first, then by lot: a limit must not always cut off the same ones, even
    where no record is kept."""
    return str(observed(context, key).get("asked", "")), stable_id(key, context.now.isoformat())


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
