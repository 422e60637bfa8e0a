from datetime import UTC, datetime, timedelta
from queue import Empty, SimpleQueue
from zoneinfo import ZoneInfo

import pytest

from verifier.model import UsageError
from verifier.service.clock import Clock
from verifier.service.schedule import Cron, Every, schedule_from

BERLIN = ZoneInfo("Europe/Berlin")


def coming(expression, start, count, zone=UTC):
    schedule, moment, times = Cron.parse(expression), datetime.fromisoformat(start), []
    for _ in range(count):
        moment = schedule.next_after(moment, zone)
        times.append(f"{moment.astimezone(zone):%a %d %H:%M}")
    return times


@pytest.mark.parametrize(
    ("text", "seconds"), [("90s", 90), ("30m", 1800), ("1h 30M", 5400), ("2w", 1_209_600)]
)
def test_intervals(text, seconds):
    assert Every.parse(text).seconds == seconds
    assert Every.parse(Every(seconds).text) == Every(seconds)


@pytest.mark.parametrize("text", ["", "30", "0s", "-5m", "1.5h", "m", "400d", "9" * 40 + "s", "٣m"])
def test_a_bad_interval_is_quoted(text):
    with pytest.raises(UsageError, match="interval"):
        schedule_from(text, None)


@pytest.mark.parametrize(
    "text", ["", "* * * *", "0 0 6 * * *", "60 * * * *", "0 0 30 2 *", "0 0 L * *", "@reboot"]
)
def test_a_bad_crontab_schedule_is_refused(text):
    with pytest.raises(UsageError, match="not a crontab schedule"):
        schedule_from(None, text)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0 6 * * 1-5", ["Mon 28 06:00", "Tue 29 06:00"]),
        ("0 6 * * 0", ["Sun 27 06:00", "Sun 03 06:00"]),
        ("0 6 * * 7", ["Sun 27 06:00", "Sun 03 06:00"]),
        ("0 6 * * sun-thu", ["Sun 27 06:00", "Mon 28 06:00"]),
        ("0 6 1 * mon", ["Mon 28 06:00", "Fri 01 06:00"]),  # either day field
        ("@daily", ["Sat 26 00:00", "Sun 27 00:00"]),
    ],
)
def test_cron_means_what_crontab_means(expression, expected):
    assert coming(expression, "2026-12-25T09:00Z", 2) == expected


def test_a_time_that_summer_time_skips_runs_right_after():
    start = "2027-03-27T12:00Z"
    assert coming("30 2 * * *", start, 2, BERLIN) == ["Sun 28 03:00", "Mon 29 02:30"]
    assert coming("0 0 * * *", start, 2, BERLIN) == ["Sun 28 00:00", "Mon 29 00:00"]


def test_a_time_that_winter_time_repeats_runs_once():
    assert coming("30 2 * * *", "2027-10-30T12:00Z", 2, BERLIN) == ["Sun 31 02:30", "Mon 01 02:30"]
    second_pass = "2027-10-31T01:10Z"
    assert coming("30 2 * * *", second_pass, 1, BERLIN) == ["Mon 01 02:30"]


@pytest.fixture
def wall(monkeypatch):
    """The wall clock, which `wall.shift` moves while elapsed time goes on as before."""

    class Wall(datetime):
        shift = timedelta()

        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + cls.shift

    monkeypatch.setattr("apscheduler.schedulers.base.datetime", Wall)
    monkeypatch.setattr("verifier.service.clock.datetime", Wall)
    return Wall


@pytest.fixture
def clock():
    due = SimpleQueue()
    clock = Clock(due.put)
    clock.due = due
    yield clock
    clock.stop()


@pytest.mark.parametrize("schedule", [Every(3600), Cron("0 6 * * *")])
def test_runs_missed_during_suspend_happen_once(wall, clock, schedule):
    clock.keep([schedule])
    wall.shift = timedelta(days=3)
    clock.look_at_the_time()
    assert clock.due.get(timeout=10) == schedule
    clock.look_at_the_time()
    with pytest.raises(Empty):
        clock.due.get(timeout=0.2)
    assert clock.next_run(schedule) > wall.now(UTC)


def test_a_clock_set_back_does_not_stall_the_schedule(wall, clock):
    clock.keep([Every(3600)])
    wall.shift = timedelta(days=-30)
    clock.look_at_the_time()
    assert clock.next_run(Every(3600)) <= wall.now(UTC) + timedelta(hours=1)


def test_a_schedule_that_is_kept_holds_its_time(clock):
    clock.keep([Every(3600), Every(60)])
    planned = clock.next_run(Every(3600))
    clock.keep([Every(3600), Every(120)])
    clock.look_at_the_time()
    assert clock.next_run(Every(3600)) == planned
