"""A launch agent for macOS."""

from __future__ import annotations

import itertools
import os
import plistlib
import sys
from pathlib import Path

from verifier.model import UsageError
from verifier.service.schedule import Cron, Every
from verifier.service.timers.job import MARK, Job, call, on_the_calendar, our_files, write_our_files


def render(job: Job) -> str:
    log = str(_log_file(job.name))
    agent: dict[str, object] = {
        "Label": job.name,
        "ProgramArguments": list(job.command),
        "EnvironmentVariables": dict(job.environment),
        "RunAtLoad": True,
        "ProcessType": "Background",
        "StandardOutPath": log,
        "StandardErrorPath": log,
    }
    # launchd makes up for a calendar time that passed during sleep, but not for an interval.
    if calendar := on_the_calendar(job.schedule):
        agent["StartCalendarInterval"] = _calendar(calendar)
    elif isinstance(job.schedule, Every):
        agent["StartInterval"] = job.schedule.seconds
    return plistlib.dumps(agent).decode().replace("<plist ", f"<!-- {MARK} -->\n<plist ", 1)


def _calendar(schedule: Cron) -> list[dict[str, int]]:
    entries: list[dict[str, int]] = []
    for times in schedule.alternatives():
        fields = (
            ("Minute", times.minutes, 60),
            ("Hour", times.hours, 24),
            ("Day", times.days, 31),
            ("Month", times.months, 12),
            ("Weekday", times.weekdays, 7),
        )
        restricted = {key: values for key, values, possible in fields if len(values) < possible}
        if "Day" in restricted and "Weekday" in restricted:
            raise UsageError(f"launchd cannot require both day fields of {schedule.text!r}")
        entries += (
            dict(zip(restricted, values, strict=True))
            for values in itertools.product(*restricted.values())
        )
    return entries


def install(job: Job) -> str:
    path = _folder() / f"{job.name}.plist"
    text = render(job)
    call("launchctl", "print", _domain())  # before anything is written
    write_our_files({path: text})
    _log_file(job.name).parent.mkdir(parents=True, exist_ok=True)
    _unload(job.name)
    call("launchctl", "bootstrap", _domain(), str(path))
    return str(path)


def uninstall(name: str | None) -> list[str]:
    paths = list(our_files(_folder(), name, ".plist"))
    for path in paths:
        _unload(path.stem)
        path.unlink()
    return [path.stem for path in paths]


def _unload(name: str) -> None:
    call("launchctl", "bootout", f"{_domain()}/{name}", check=False)  # it may not be loaded


def _domain() -> str:
    if sys.platform == "win32":
        raise UsageError("launchd is for macOS; on Windows, use schtasks")
    return f"gui/{os.getuid()}"


def _folder() -> Path:
    return Path.home() / "Library" / "LaunchAgents"


def _log_file(name: str) -> Path:
    return Path.home() / "Library" / "Logs" / f"{name}.log"
