"""When to run: a fixed interval, or a crontab expression with the meaning that cron gives it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import count
from typing import cast

from cronsim import CronSim, CronSimError

from verifier.model import UsageError

_UNIT_SECONDS = {"w": 604_800, "d": 86_400, "h": 3_600, "m": 60, "s": 1}
_TERM = re.compile(r"([0-9]{1,9})([wdhms])")
_LONGEST = timedelta(days=366)
_SECOND = timedelta(seconds=1)
_CALENDAR_CYCLE_DAYS = 28 * 366  # after which every date has fallen on every weekday

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


@dataclass(frozen=True, slots=True)
class Every:
    seconds: int

    @classmethod
    def parse(cls, text: str) -> Every:
        terms = "".join(text.lower().split())
        if not terms or _TERM.sub("", terms):
            raise UsageError(f"{text!r} is not an interval; write it like 90s, 30m, 1h30m or 1d")
        seconds = sum(int(number) * _UNIT_SECONDS[unit] for number, unit in _TERM.findall(terms))
        if not 1 <= seconds <= _LONGEST.total_seconds():
            raise UsageError(f"the interval {text!r} must lie between one second and one year")
        return cls(seconds)

    @property
    def text(self) -> str:
        unit, size = next(item for item in _UNIT_SECONDS.items() if self.seconds % item[1] == 0)
        return f"{self.seconds // size}{unit}"

    def __str__(self) -> str:
        return f"every {self.text}"

    def next_after(self, moment: datetime) -> datetime:
        return moment.astimezone(UTC) + timedelta(seconds=self.seconds)


@dataclass(frozen=True, slots=True)
class CronFields:
    """The values that each field of an expression allows, sorted. Sunday is 0."""

    minutes: tuple[int, ...]
    hours: tuple[int, ...]
    days: tuple[int, ...]
    months: tuple[int, ...]
    weekdays: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Cron:
    text: str  # five fields

    @classmethod
    def parse(cls, text: str) -> Cron:
        fields = _NICKNAMES.get(text.strip().lower(), text).split()
        refusal = f"{text!r} is not a crontab schedule"
        if len(fields) != 5:
            raise UsageError(f"{refusal}: it takes five fields, quoted, like '0 6 * * 1-5'")
        if any(mark in (fields[2] + fields[4]).upper() for mark in "L#"):
            raise UsageError(f"{refusal}: cron has no L or #")
        schedule = cls(" ".join(fields))
        try:
            next(CronSim(schedule.text, datetime.now(UTC)))
        except CronSimError as error:
            raise UsageError(f"{refusal}: {str(error).lower()}") from None
        except StopIteration:
            raise UsageError(f"{refusal}: no date matches it") from None
        return schedule

    def __str__(self) -> str:
        return f"cron {self.text}"

    def next_after(self, moment: datetime, zone: tzinfo | None = None) -> datetime:
        local = moment.astimezone(zone or local_zone())
        times = (time.astimezone(UTC) for time in CronSim(self.text, local))
        # During a repeated hour, cronsim's first answer can lie in the hour's first pass.
        return next(time for time in times if time > moment)

    def made_up_runs(self, start: datetime, zone: tzinfo) -> Iterator[datetime]:
        """The runs right after a clock change that stand in for a time which it skipped."""
        for change in _forward_changes(start, zone):
            local = change.astimezone(zone)
            # On a clock that never changes, would this time of day have had a run anyway?
            wall = local.replace(tzinfo=UTC)
            is_regular = self.next_after(wall - _SECOND, UTC) == wall
            if not is_regular and self.next_after(change - _SECOND, zone) == change:
                yield local

    def alternatives(self) -> list[CronFields]:
        """The expression as patterns whose fields must all match; a time needs to match one.

        Cron accepts either day field when both are restricted, which other schedulers do not.
        """
        parsed = CronSim(self.text, datetime.now(UTC))
        minutes, hours, days, months = (
            tuple(sorted(field))
            for field in (parsed.minutes, parsed.hours, parsed.days, parsed.months)
        )
        weekdays = tuple(sorted({cast(int, day) % 7 for day in parsed.weekdays}))
        if parsed.day_and:
            return [CronFields(minutes, hours, days, months, weekdays)]
        return [
            CronFields(minutes, hours, days, months, tuple(range(7))),
            CronFields(minutes, hours, tuple(range(1, 32)), months, weekdays),
        ]


Schedule = Every | Cron
HOURLY = Every(3_600)


def schedule_from(every: str | None, cron: str | None, default: Schedule = HOURLY) -> Schedule:
    if every is not None and cron is not None:
        raise UsageError("give either an interval (every) or a crontab schedule (cron), not both")
    if cron is not None:
        return Cron.parse(cron)
    return default if every is None else Every.parse(every)


def _forward_changes(start: datetime, zone: tzinfo) -> Iterator[datetime]:
    def offset(moment: datetime) -> timedelta:
        return moment.astimezone(zone).utcoffset() or timedelta()

    midnight = start.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    for day in (midnight + timedelta(days=n) for n in range(_CALENDAR_CYCLE_DAYS)):
        if offset(day + timedelta(days=1)) > offset(day):
            quarters = (day + timedelta(minutes=15 * n) for n in count())
            yield next(moment for moment in quarters if offset(moment) > offset(day))


def local_zone() -> tzinfo:
    import tzlocal

    try:
        return tzlocal.get_localzone()
    except (LookupError, ValueError, OSError):
        # TZ holds a rule such as "EST5" rather than a name, which only the C library reads.
        return datetime.now().astimezone().tzinfo or UTC
