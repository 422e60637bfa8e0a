"""User-level schedules kept by the operating system, one module a scheduler."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from verifier.service.timers.job import Job

SCHEDULERS = ("systemd", "cron", "launchd", "schtasks")


class Scheduler(Protocol):
    def render(self, job: Job) -> str: ...

    def install(self, job: Job) -> str:
        """Add the job or replace it, and say where it went."""

    def uninstall(self, name: str | None) -> list[str]:
        """Remove one of our jobs, or all for None, and name them."""


def load(scheduler: str) -> Scheduler:
    return cast(Scheduler, import_module(f"{__name__}.{scheduler}"))
