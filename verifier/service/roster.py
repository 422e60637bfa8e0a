"""Which daemon or timer looks after which projects, so that `status` knows what is overdue.

A timer's job is a plain `now --quiet`, which learns its own schedule from here.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

import msgspec

from verifier.audit import files
from verifier.audit.errors import RecordError, as_record_errors
from verifier.audit.lock import locked
from verifier.audit.schedule import set_next_run

if TYPE_CHECKING:
    from verifier.service.schedule import Schedule

FILE = "schedules.json"
_LOCK_WAIT_SECONDS = 30


class _Duty(TypedDict):
    scheduler: str  # "daemon", or a kind of timer
    name: str
    projects: list[str]  # state subfolders
    all: bool  # a timer for all projects: each of its runs renews the list
    every: str | None  # a daemon states its times itself
    cron: str | None


def daemon_ran(
    state_dir: Path, name: str, projects: Collection[str], next_runs: Mapping[str, datetime]
) -> None:
    """`projects` are all that the daemon looks after, and `next_runs` those it just checked."""
    duty = _Duty(scheduler="daemon", name=name, projects=[], all=False, every=None, cron=None)
    with _editing(state_dir) as duties:
        _enter(duties, duty, projects)
    for key, when in next_runs.items():
        _state_next_run(state_dir / key, when)


def timer_installed(
    state_dir: Path,
    scheduler: str,
    name: str,
    schedule: Schedule,
    projects: Collection[str],
    *,
    all: bool,
) -> None:
    from verifier.service.schedule import Every

    every, cron = (schedule.text, None) if isinstance(schedule, Every) else (None, schedule.text)
    duty = _Duty(scheduler=scheduler, name=name, projects=[], all=all, every=every, cron=cron)
    with _editing(state_dir) as duties:
        _enter(duties, duty, projects)
    _state_timers(state_dir, duties, projects)


def timer_ran(state_dir: Path, projects: Collection[str], *, all: bool) -> None:
    if not (state_dir / FILE).exists():
        return
    with _editing(state_dir) as duties:
        for duty in duties:
            if all and duty["all"]:
                duty["projects"] = sorted(projects)
    _state_timers(state_dir, duties, projects)


def remove(state_dir: Path, scheduler: str, name: str | None) -> list[str]:
    """Stop expecting one schedule, or for None all of a kind. Returns their names."""
    if not (state_dir / FILE).exists():
        return []
    with _editing(state_dir) as duties:
        gone = [d for d in duties if d["scheduler"] == scheduler and name in (None, d["name"])]
        duties[:] = [duty for duty in duties if duty not in gone]
    _state_timers(state_dir, duties, _projects_of(gone))
    return [duty["name"] for duty in gone]


def _enter(duties: list[_Duty], new: _Duty, projects: Collection[str]) -> None:
    others = [d for d in duties if (d["scheduler"], d["name"]) != (new["scheduler"], new["name"])]
    new["projects"] = sorted(projects)
    duties[:] = sorted([*others, new], key=lambda duty: (duty["scheduler"], duty["name"]))


@contextmanager
def _editing(state_dir: Path) -> Iterator[list[_Duty]]:
    """A project that nobody looks after any longer stops being expected."""
    path = state_dir / FILE
    with as_record_errors(path):
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(state_dir / ".schedules.lock", _LOCK_WAIT_SECONDS):
            saved = path.read_bytes() if path.exists() else b"[]"
            try:
                duties = msgspec.json.decode(saved, type=list[_Duty])
            except (msgspec.DecodeError, UnicodeDecodeError):
                duties = []  # `status` then goes by the rhythm of earlier runs
            before = _projects_of(duties)
            yield duties
            for key in before - _projects_of(duties):
                _state_next_run(state_dir / key, None)
            if (content := files.to_json(duties)) != saved:
                files.replace(path, content)


def _projects_of(duties: Iterable[_Duty]) -> set[str]:
    return {key for duty in duties for key in duty["projects"]}


def _state_timers(state_dir: Path, duties: Iterable[_Duty], projects: Collection[str]) -> None:
    from verifier.service.schedule import schedule_from

    now = datetime.now(UTC)
    timers = [
        (schedule_from(duty["every"], duty["cron"]).next_after(now), duty["projects"])
        for duty in duties
        if duty["scheduler"] != "daemon"
    ]
    for key in projects:
        if times := [when for when, served in timers if key in served]:
            _state_next_run(state_dir / key, min(times))


def _state_next_run(folder: Path, when: datetime | None) -> None:
    with suppress(RecordError):  # the project's own run reports it, and so does `status`
        set_next_run([folder], when)
