"""Keeps checking until it is told to stop.

The main thread only answers signals and keeps time, so that nothing can delay a stop. A second
thread runs the passes, one after the other.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Literal

from verifier.memory.guard import refuse_loaded_state_dir
from verifier.memory.projects import USER_LEVEL
from verifier.model import UsageError
from verifier.run.whereabouts import find_projects
from verifier.service.child import Child
from verifier.service.clock import Clock
from verifier.service.log import log
from verifier.service.plan import Order, Plan
from verifier.service.schedule import Schedule
from verifier.service.watch import Watcher
from verifier.settings import Settings
from verifier.version import __version__

Signal = Literal["stop", "reload"]

_TICK_SECONDS = 1
_GRACE_SECONDS = 5  # for the pass under way; `docker stop` allows 10 in all


def _scope_from_here(settings: Settings) -> dict[str, Any]:
    """The options that name the projects which the working directory implies."""
    projects = find_projects(settings, Path.cwd())
    return {"all": True} if USER_LEVEL in projects else {"repo": projects[0].root}


class Daemon:
    def __init__(self, load: Callable[[], Settings], *, quiet: bool = False) -> None:
        """Raises `UsageError` for settings that no run could work with.

        `load` must not depend on the working directory, which the daemon leaves.
        """
        self._load, self._quiet = load, quiet
        self._scope = _scope_from_here(load())
        os.chdir(Path.cwd().anchor)  # the folder that we started in may be deleted
        self._plan, scope = self._read_plan()
        self._events: SimpleQueue[Schedule | Signal] = SimpleQueue()
        self._child = Child()
        self._watcher = Watcher()
        self._failing: frozenset[str] = frozenset()
        self._clock = Clock(self._events.put)
        log("info", f"verify-memory {__version__} started: {scope}")

    def serve(self, signals: SimpleQueue[Signal]) -> None:
        passes = threading.Thread(target=self._keep_checking, daemon=True)
        passes.start()
        signal = None
        while signal != "stop":
            self._clock.look_at_the_time()
            with suppress(Empty):
                self._events.put(signal := signals.get(timeout=_TICK_SECONDS))
        passes.join(_GRACE_SECONDS)
        self._child.close()
        passes.join(1)
        self._clock.stop()
        log("info", "stopped")

    def _read_plan(self) -> tuple[Plan, str]:
        plan = Plan.of(replace(self._load(), **self._scope))
        projects = find_projects(plan.settings, Path.cwd())
        refuse_loaded_state_dir(plan.settings, projects)
        if USER_LEVEL in projects:
            scope = f"all projects, {plan.default}"
            scope += "".join(f"; {repo} {schedule}" for repo, schedule in plan.own.items())
        else:
            plan = Plan(plan.settings, plan.schedule_of(projects[0].root), {}, projects[0])
            scope = f"{projects[0].label}, {plan.default}"
        return plan, scope + ("; watching for changes" if plan.settings.watch else "")

    def _keep_checking(self) -> None:
        self._clock.keep(self._plan.schedules)
        events: set[Schedule | Signal] = {*self._plan.schedules}
        while "stop" not in events:
            try:
                if "reload" in events and self._reload():
                    events |= self._plan.schedules
                due = self._plan.schedules & events
                changed = self._watcher.changed(self._plan.settings)
                if due or changed:
                    self._check(due, changed)
            except Exception as error:
                log("error", f"the run failed: {error!r}")
            events = self._wait_for_events()

    def _wait_for_events(self) -> set[Schedule | Signal]:
        """However often a schedule came round during a long pass, it counts once."""
        events = set()
        with suppress(Empty):
            events.add(self._events.get(timeout=_TICK_SECONDS))
            while True:
                events.add(self._events.get_nowait())
        return events

    def _reload(self) -> bool:
        try:
            self._plan, scope = self._read_plan()
        except (UsageError, OSError) as error:
            log("error", f"keeping the old configuration: {error}")
            return False
        self._clock.keep(self._plan.schedules)
        log("info", f"configuration reloaded: {scope}")
        return True

    def _check(self, due: frozenset[Schedule], changed: frozenset[str]) -> None:
        plan = self._plan
        next_runs = {schedule: self._clock.next_run(schedule) for schedule in plan.schedules}
        self._watcher.before_pass(plan.settings, changed)
        receipt = self._child.run(Order(plan, due, changed, next_runs, self._failing, self._quiet))
        self._watcher.after_pass(receipt.notes, receipt.put_off)
        if receipt.failing is not None:
            self._failing = receipt.failing
        for level, message in receipt.lines:
            log(level, message)
