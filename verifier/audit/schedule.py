"""When a project's next run is due, so that `status` can tell a dead schedule."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path

from verifier.audit.entries import stamp
from verifier.audit.store import Store, has_record, open_store

_SLACK = timedelta(minutes=15)  # a timer's jitter and the run itself
_MIN_GAP = timedelta(seconds=50)  # closer runs come from a script, not from a schedule
_GAPS_KEPT = 200  # over a week of hourly runs, so that a weekend's pause is remembered
_GAPS_NEEDED = 2


@dataclass(frozen=True, slots=True)
class Due:
    at: datetime
    overdue_at: datetime
    estimated: bool  # from the rhythm of earlier scheduled runs


def set_next_run(folders: Iterable[Path], when: datetime | None) -> None:
    """A scheduler states its next run; None says that the schedule was removed."""
    for folder in filter(has_record, folders):
        with open_store(folder) as store, store.transaction():
            store.put("facts", "next_run", when and stamp(when))
            if when is None:
                store.delete("facts", "scheduled_runs")


def note_scheduled_run(store: Store, now: datetime) -> None:
    """Also fulfils the stated next run, if that is what started this one."""
    stated = store.get("facts", "next_run")
    if stated and stated <= stamp(now):
        store.delete("facts", "next_run")
    runs: list[int] = store.get("facts", "scheduled_runs", [])
    if not runs or abs(now.timestamp() - runs[-1]) >= _MIN_GAP.total_seconds():
        store.put("facts", "scheduled_runs", [*runs[-_GAPS_KEPT:], int(now.timestamp())])


def next_due(store: Store) -> Due | None:
    if stated := store.get("facts", "next_run"):
        at = datetime.fromisoformat(stated)
        return Due(at, at + _SLACK, estimated=False)
    runs: list[int] = store.get("facts", "scheduled_runs", [])
    gaps = sorted(timedelta(seconds=b - a) for a, b in pairwise(runs) if b > a)
    if len(gaps) < _GAPS_NEEDED:
        return None
    last = datetime.fromtimestamp(runs[-1]).astimezone()
    usual, longest = gaps[len(gaps) // 2], gaps[-1]
    return Due(last + usual, last + max(longest, 2 * usual) + _SLACK, estimated=True)
