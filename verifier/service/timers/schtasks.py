"""A task for the Windows Task Scheduler."""

from __future__ import annotations

import csv
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.sax.saxutils import escape

from verifier.model import UsageError
from verifier.service.schedule import CronFields, Every, Schedule
from verifier.service.timers.job import MARK, NAME, Job, call, on_the_calendar

_FOLDER = f"\\{NAME}\\"  # the tasks in this folder of the scheduler are ours
_MOST_TRIGGERS = 48
_WEEKDAYS = ("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)

_TASK = """\
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>{mark}</Description></RegistrationInfo>
  <Triggers>
    {triggers}
  </Triggers>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT1H</ExecutionTimeLimit>
  </Settings>
  <Actions>
    <Exec>
      <Command>{program}</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"""


def render(job: Job) -> str:
    program, *arguments = job.command
    for word in job.command:
        # The scheduler expands %NAME% and has no escape for it. Any other % stays as it is.
        for name in re.findall(r"%([^%]+)(?=%)", word):
            if name in os.environ:
                raise UsageError(f"the Task Scheduler would expand %{name}% in {word}")
    triggers = list(_triggers(job.schedule))
    if len(triggers) > _MOST_TRIGGERS:
        raise UsageError(f"{job.schedule} has too many separate times for the Task Scheduler")
    return _TASK.format(
        mark=MARK,
        triggers="\n    ".join(triggers),
        program=escape(subprocess.list2cmdline([program])),
        arguments=escape(subprocess.list2cmdline(arguments)),
    )


def _triggers(schedule: Schedule) -> Iterator[str]:
    if calendar := on_the_calendar(schedule):
        for times in calendar.alternatives():
            yield from _calendar_triggers(times)
    elif isinstance(schedule, Every):
        minutes, seconds = divmod(schedule.seconds, 60)
        if seconds or minutes > 31 * 24 * 60:
            raise UsageError("the Task Scheduler takes whole minutes, up to 31 days")
        repetition = _element("Repetition", _element("Interval", f"PT{minutes}M"))
        yield _element("TimeTrigger", repetition, _start(0))


def _calendar_triggers(times: CronFields) -> Iterator[str]:
    starts = [hour * 60 + minute for hour in times.hours for minute in times.minutes]
    for run in _even_runs(starts):
        repetition = ""
        if len(run) > 1:
            step = run[1] - run[0]
            # Half a minute past the last start: it is inside, and the one after it is not.
            duration = _element("Duration", f"PT{run[-1] - run[0]}M30S")
            repetition = _element("Repetition", _element("Interval", f"PT{step}M"), duration)
        yield _element("CalendarTrigger", repetition, _start(run[0]), _days(times))


def _even_runs(minutes: Sequence[int]) -> list[list[int]]:
    """Split times of day into evenly spaced runs, since each run needs only one trigger."""
    runs: list[list[int]] = []
    for minute in minutes:
        run = runs[-1] if runs else []
        if len(run) == 1 or (run and minute - run[-1] == run[1] - run[0]):
            run.append(minute)
        else:
            runs.append([minute])
    return runs


def _days(times: CronFields) -> str:
    weekdays = _element("DaysOfWeek", *(f"<{_WEEKDAYS[day]}/>" for day in times.weekdays))
    months = _element("Months", *(f"<{_MONTHS[month - 1]}/>" for month in times.months))
    if len(times.weekdays) == 7:
        if len(times.days) == 31 and len(times.months) == 12:
            return _element("ScheduleByDay", _element("DaysInterval", "1"))
        days = _element("DaysOfMonth", *(_element("Day", str(day)) for day in times.days))
        return _element("ScheduleByMonth", days, months)
    if len(times.days) < 31:
        raise UsageError("the Task Scheduler cannot require both a day of the month and a weekday")
    if len(times.months) == 12:
        return _element("ScheduleByWeek", _element("WeeksInterval", "1"), weekdays)
    weeks = _element("Weeks", *(_element("Week", week) for week in ("1", "2", "3", "4", "Last")))
    return _element("ScheduleByMonthDayOfWeek", weeks, weekdays, months)


def _start(minute: int) -> str:
    return _element("StartBoundary", f"2026-01-01T{minute // 60:02}:{minute % 60:02}:00")


def _element(tag: str, *children: str) -> str:
    return f"<{tag}>{''.join(children)}</{tag}>"


def install(job: Job) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "task.xml")
        declaration = '<?xml version="1.0" encoding="UTF-16"?>\n'  # what schtasks reads reliably
        path.write_text(declaration + render(job), encoding="utf-16")
        call("schtasks", "/Create", "/TN", _FOLDER + job.name, "/XML", str(path), "/F")
    return f"the Task Scheduler, as {_FOLDER}{job.name}"


def uninstall(name: str | None) -> list[str]:
    listing = call("schtasks", "/Query", "/FO", "CSV", "/NH").stdout.decode(errors="replace")
    tasks = {row[0] for row in csv.reader(listing.splitlines()) if row}
    ours = sorted(task.removeprefix(_FOLDER) for task in tasks if task.startswith(_FOLDER + NAME))
    removed = [task for task in ours if name in (None, task)]
    for task in removed:
        call("schtasks", "/Delete", "/TN", _FOLDER + task, "/F")
    return removed
