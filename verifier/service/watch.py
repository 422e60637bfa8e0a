"""Notices which projects are worth another check before their time.

It compares file times instead of asking for events, which many bind mounts and network folders do
not deliver. A look costs about one `stat` a note and starts no process.
"""

from __future__ import annotations

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from verifier.memory.agents.auto_memory import AutoMemory
from verifier.model import Project, UsageError
from verifier.run.whereabouts import find_projects
from verifier.service.snapshot import Snapshot, snapshot
from verifier.settings import Settings

_QUIET_SECONDS = 2  # a burst of edits gets one check, once it is over
_PATIENCE_SECONDS = 30  # or once it has gone on for this long
_SEARCH_SECONDS = 15  # between two searches for new projects


@dataclass(slots=True)
class _Watched:
    project: Project
    folders: Sequence[Path] = ()
    notes: Sequence[Path] = ()
    put_off: bool = False
    checked: Snapshot | None = None  # as its last check found it
    latest: Snapshot = field(default_factory=dict)
    changed_at: float = 0
    differs_since: float | None = None

    def look(self) -> Snapshot:
        return snapshot(self.project, self.notes, self.folders)

    def has_settled_anew(self, now: float) -> bool:
        current = self.look()
        if current != self.latest:
            self.latest, self.changed_at = current, now
        if current == self.checked:
            self.differs_since = None
            return False
        self.differs_since = self.differs_since or now
        waited = now - self.differs_since
        return now - self.changed_at >= _QUIET_SECONDS or waited >= _PATIENCE_SECONDS


class Watcher:
    """Without the `watch` setting, it follows only the projects whose run was put off."""

    def __init__(self) -> None:
        self._watched: dict[str, _Watched] = {}
        self._searched_at = time.monotonic()
        self._before: dict[str, Snapshot] = {}
        self._pass_started = 0

    def changed(self, settings: Settings) -> frozenset[str]:
        now = time.monotonic()
        if settings.watch and now - self._searched_at >= _SEARCH_SECONDS:
            self._search(settings)
        return frozenset(
            key
            for key, watched in self._watched.items()
            if (settings.watch or watched.put_off) and watched.has_settled_anew(now)
        )

    def before_pass(self, settings: Settings, changed: Collection[str]) -> None:
        self._search(settings)
        self._pass_started = time.time_ns()
        self._before = {key: watched.look() for key, watched in self._watched.items()}
        for key, watched in self._watched.items():
            if key in changed:  # so that a pass that fails is not repeated at once
                watched.checked, watched.differs_since = self._before[key], None

    def after_pass(self, notes: Mapping[str, Sequence[Path]], put_off: Collection[str]) -> None:
        """What changed while the pass ran still counts as unchecked."""
        during = range(self._pass_started, time.time_ns())
        for key in notes.keys() & self._watched.keys():
            watched = self._watched[key]
            watched.put_off = key in put_off
            watched.notes = notes[key] or watched.notes
            older = {
                path: stamp for path, stamp in watched.look().items() if stamp[0] not in during
            }
            watched.checked, watched.differs_since = older | self._before[key], None

    def _search(self, settings: Settings) -> None:
        self._searched_at = time.monotonic()
        try:
            projects = find_projects(settings, Path.cwd())
        except (UsageError, OSError):
            return  # the next pass reports it
        auto = AutoMemory(settings.path_map)
        self._watched = {p.key: self._watched.get(p.key) or _Watched(p) for p in projects}
        for project in projects:
            watched = self._watched[project.key]
            watched.project, watched.folders = project, project.memory
            if project.root and not project.memory:
                watched.folders = [project.root, *auto.folders_of(project.root)]
