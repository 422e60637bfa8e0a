"""A service and a timer for the user's systemd."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from verifier.model import UsageError
from verifier.service.schedule import Cron, CronFields, Every, local_zone
from verifier.service.timers.job import MARK, Job, call, on_the_calendar, our_files, write_our_files

_WEEKDAYS = ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat")
_HEADER = f"# {MARK}, which may replace or remove it.\n"

_SERVICE = """\
[Unit]
Description=Check coding agents' memory for stale claims

[Service]
Type=oneshot
{environment}ExecStart={command}
TimeoutStartSec=1h
SyslogIdentifier=verify-memory
Nice=10
IOSchedulingClass=best-effort
IOSchedulingPriority=7
NoNewPrivileges=true
"""

_TIMER = """\
[Unit]
Description=Check coding agents' memory regularly

[Timer]
{times}

[Install]
WantedBy=timers.target
"""


def units(job: Job) -> dict[str, str]:
    environment = "".join(
        f"Environment={_quote(f'{name}={value}')}\n" for name, value in job.environment.items()
    )
    service = _SERVICE.format(environment=environment, command=_command_line(job.command))
    return {
        f"{job.name}.service": _HEADER + service,
        f"{job.name}.timer": _HEADER + _TIMER.format(times="\n".join(_times(job))),
    }


def _command_line(command: Sequence[str]) -> str:
    # systemd refuses quotes and backslashes in the program's own path, and expands no $ there.
    if re.search(r"""["'\\$]""", command[0]):
        command = ("/bin/sh", "-c", 'exec "$0" "$@"', *command)
    return " ".join(_quote(word.replace("$", "$$")) for word in command)


def _quote(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%")
    return escaped if re.fullmatch(r"[\w/.=:,+-]+", word, re.ASCII) else f'"{escaped}"'


def _times(job: Job) -> list[str]:
    calendar = on_the_calendar(job.schedule)
    if calendar is None:
        assert isinstance(job.schedule, Every)
        return ["OnActiveSec=1s", f"OnUnitActiveSec={job.schedule.seconds}s", "AccuracySec=1s"]
    return [
        *(f"OnCalendar={_event(times)}" for times in calendar.alternatives()),
        *(f"OnCalendar={event}" for event in _after_skipped_times(calendar)),
        "Persistent=true",
    ]


def _after_skipped_times(calendar: Cron) -> list[str]:
    """Cron makes up for a time that summer time skips. systemd has to be given those dates."""
    days: dict[tuple[str, int, str], set[int]] = {}
    for moment in calendar.made_up_runs(datetime.now(UTC), local_zone()):
        weekday = _WEEKDAYS[moment.isoweekday() % 7]
        days.setdefault((weekday, moment.month, f"{moment:%H:%M}"), set()).add(moment.day)
    return [
        f"{weekday} *-{month:02}-{','.join(f'{day:02}' for day in sorted(dates))} {time}:00"
        for (weekday, month, time), dates in days.items()
    ]


def _event(times: CronFields) -> str:
    def listed(values: Sequence[int], possible: int) -> str:
        return "*" if len(values) == possible else ",".join(f"{value:02}" for value in values)

    weekdays = ",".join(_WEEKDAYS[day] for day in times.weekdays)
    date = f"*-{listed(times.months, 12)}-{listed(times.days, 31)}"
    event = f"{date} {listed(times.hours, 24)}:{listed(times.minutes, 60)}:00"
    return event if len(times.weekdays) == 7 else f"{weekdays} {event}"


def render(job: Job) -> str:
    return "\n".join(f"# {_folder() / name}\n{text}" for name, text in units(job).items())


def install(job: Job) -> str:
    timer = f"{job.name}.timer"
    try:
        _systemctl("daemon-reload")  # before anything is written
    except UsageError as error:
        raise UsageError(f"{error}. Without a systemd user session, try `install cron`") from None
    write_our_files({_folder() / name: text for name, text in units(job).items()})
    _systemctl("daemon-reload")
    _systemctl("enable", timer)
    _systemctl("restart", timer)
    return str(_folder() / timer)


def uninstall(name: str | None) -> list[str]:
    timers = list(our_files(_folder(), name, ".timer"))
    files = [*timers, *our_files(_folder(), name, ".service")]
    for timer in timers:
        _systemctl("disable", "--now", timer.name, check=False)
        # Where no user session runs, systemctl has not removed the link that enables the timer.
        (_folder() / "timers.target.wants" / timer.name).unlink(missing_ok=True)
    for path in files:
        path.unlink()
    if files:
        _systemctl("daemon-reload", check=False)
    return sorted({path.stem for path in files})


def _folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"


def _systemctl(*arguments: str, check: bool = True) -> None:
    call("systemctl", "--user", *arguments, check=check)
