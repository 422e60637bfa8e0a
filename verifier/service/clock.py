"""Keeps time for the daemon, on APScheduler."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from verifier.service.schedule import Schedule


class _Trigger(BaseTrigger):  # type: ignore[misc]
    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime:
        # Counting from now folds any number of missed runs into one.
        return self.schedule.next_after(now)


class Clock:
    """Calls `on_due`, from another thread, whenever one of its schedules comes round."""

    def __init__(self, on_due: Callable[[Schedule], None]) -> None:
        self._on_due = on_due
        self._jobs_lock = threading.Lock()
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": DebugExecutor()},  # calls inline: `on_due` only takes a note
            job_defaults={"misfire_grace_time": None},
        )
        self._scheduler.start()

    def keep(self, schedules: Iterable[Schedule]) -> None:
        """Keep exactly these schedules. One that was kept before holds its next time."""
        wanted = {str(schedule): schedule for schedule in schedules}
        with self._jobs_lock:
            for job in self._scheduler.get_jobs():
                if wanted.pop(job.id, None) is None:
                    job.remove()
        for name, schedule in wanted.items():
            self._scheduler.add_job(self._on_due, _Trigger(schedule), (schedule,), id=name)

    def next_run(self, schedule: Schedule) -> datetime:
        time: datetime = self._scheduler.get_job(str(schedule)).next_run_time
        return time

    def look_at_the_time(self) -> None:
        """APScheduler sleeps by elapsed time, so it notices neither suspend nor a clock change."""
        with self._jobs_lock:
            for job in self._scheduler.get_jobs():
                planned = job.next_run_time
                soonest = job.trigger.schedule.next_after(datetime.now(UTC))
                if soonest < planned:  # the clock was set back
                    job.modify(next_run_time=soonest)
        self._scheduler.wakeup()

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)
