"""Which project runs on which schedule, and what the daemon and its worker say to each other."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from verifier.model import Project, UsageError
from verifier.service.log import Level
from verifier.service.schedule import Schedule, schedule_from
from verifier.settings import Settings


@dataclass(frozen=True, slots=True)
class Plan:
    settings: Settings
    default: Schedule
    own: Mapping[Path, Schedule]  # by repository
    only: Project | None = None  # when the daemon is not for all projects

    @classmethod
    def of(cls, settings: Settings) -> Plan:
        own = {}
        for entry in settings.projects:
            try:
                if entry.every or entry.cron:
                    own[entry.repo.resolve()] = schedule_from(entry.every, entry.cron)
            except UsageError as error:
                raise UsageError(f"project {entry.repo}: {error}") from None
        return cls(settings, schedule_from(settings.every, settings.cron), own)

    @property
    def schedules(self) -> frozenset[Schedule]:
        return frozenset((self.default, *self.own.values()))

    def schedule_of(self, root: Path | None) -> Schedule:
        return self.own.get(root, self.default) if root else self.default


@dataclass(frozen=True, slots=True)
class Order:
    """One pass. Projects go by their keys."""

    plan: Plan
    due: frozenset[Schedule]
    changed: frozenset[str]
    next_runs: Mapping[Schedule, datetime]
    failing: frozenset[str]  # while any project fails, no heartbeat is sent
    quiet: bool
    started: datetime = field(default_factory=lambda: datetime.now(UTC))
    failure: str | None = None  # what ended this pass: record that, and check nothing


@dataclass(slots=True)
class Receipt:
    lines: list[tuple[Level, str]] = field(default_factory=list)
    notes: dict[str, list[Path]] = field(default_factory=dict)  # of each project in the pass
    put_off: frozenset[str] = frozenset()
    failing: frozenset[str] | None = None  # None when the pass learnt nothing about that
    failure: str | None = None  # why the pass did not get to its end

    @classmethod
    def of_failure(cls, reason: str) -> Receipt:
        failure = f"the run failed: {reason}"
        return cls([("error", failure)], failure=failure)
