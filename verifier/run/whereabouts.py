"""The projects of a run, with what the record adds: which exist, and which have moved.

A project's key comes from its path, and every id from its key. So a repository that moved keeps
its key and its state folder, in which `moved.json` says where it is now.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path

import msgspec

from verifier import atomic
from verifier.audit import worktrees
from verifier.audit.entries import LastRun, encodable
from verifier.audit.errors import RecordError
from verifier.audit.store import has_record, open_store, recorded_folders
from verifier.memory import gitdirs, pathmap, projects
from verifier.memory.agents.auto_memory import AutoMemory
from verifier.memory.load import real_path
from verifier.memory.projects import ORPHAN_KEY, USER_LEVEL, is_orphan, key_of, shared_root
from verifier.memory.search import walk
from verifier.model import Project, RepositoryError, UsageError
from verifier.settings import Settings

_MOVED = "moved.json"
_RETIRED = "retired"


class _Move(msgspec.Struct):
    root: str
    former: list[str]


def find_projects(settings: Settings, cwd: Path) -> list[Project]:
    """Writes nothing."""
    found = projects.find_projects(settings, cwd)
    if settings.state_dir is None:
        return found
    records = _Records(settings, settings.state_dir)
    found = [records.identified(project) for project in found]
    if USER_LEVEL not in found:  # only a run over all projects has it
        return found
    rooted: dict[str, Project] = {}
    for project in (*found, *records.repositories(), *records.moved_to_known_places()):
        if project.root:
            rooted.setdefault(project.key, project)
    orphans = [p for p in found if is_orphan(p) and not records.is_claimed(p, [*rooted.values()])]
    return [*rooted.values(), *orphans, USER_LEVEL]


def settle(settings: Settings, checked: Sequence[Project], now: datetime) -> None:
    """Before a recorded run: note the moves, and put away the records of removed worktrees and of
    memory that is an orphan no more. The run reports a state folder that cannot be written."""
    if settings.state_dir is None:
        return
    state, retired = settings.state_dir, settings.state_dir / _RETIRED
    for project in checked:
        with suppress(OSError, UnicodeError):
            if project.root and project.former:
                move = _Move(str(shared_root(project.root, settings)), [*map(str, project.former)])
                if _read_move(state / project.key) != move:
                    atomic.write(state / project.key / _MOVED, msgspec.json.encode(move))
            elif is_orphan(project) and not (state / project.key).exists():
                (retired / project.key).rename(state / project.key)
        if top := project.root and gitdirs.top_level(project.root):
            main = gitdirs.main_worktree(top, settings.path_map)
            listed = gitdirs.linked_worktrees(main, settings.path_map)
            worktrees.prune(state / project.key, listed, now)
    with suppress(OSError, UsageError):
        for key in _no_longer_orphans(settings, state, checked):
            retired.mkdir(mode=0o700, exist_ok=True)
            (state / key).rename(retired / key)


def _no_longer_orphans(settings: Settings, state: Path, checked: Sequence[Project]) -> set[str]:
    recorded = {folder.name for folder in state.glob(f"{ORPHAN_KEY}*")}
    if not recorded:
        return set()
    if settings.all or USER_LEVEL in checked:
        every = find_projects(replace(settings, all=True), state)
        return recorded - {project.key for project in (*every, *checked)}
    auto = AutoMemory(settings.path_map)
    roots = (
        root for project in checked if project.root for root in (project.root, *project.former)
    )
    return recorded & {projects.orphan_key(f) for root in roots for f in auto.folders_of(root)}


def _read_move(folder: Path) -> _Move | None:
    try:
        return msgspec.json.decode((folder / _MOVED).read_bytes(), type=_Move)
    except (OSError, msgspec.DecodeError):
        return None


class _Records:
    def __init__(self, settings: Settings, state: Path) -> None:
        self._settings, self._state = settings, state
        found = ((path.parent.name, _read_move(path.parent)) for path in state.glob(f"*/{_MOVED}"))
        self._moves = {key: move for key, move in found if move}

    def identified(self, project: Project) -> Project:
        """The project under the key that its record has."""
        if project.root is None:
            return project
        root = shared_root(project.root, self._settings)
        key = self._key_at(root)
        if key not in self._moves and not has_record(self._state / key):
            key = self._adopt(project.root, root) or key
        former = map(Path, self._moves[key].former) if key in self._moves else ()
        return replace(project, key=key, former=tuple(former))

    def repositories(self) -> Iterator[Project]:
        """Those that have a record and are still there."""
        for key, run in self._runs.items():
            root = self._place(key, run)
            if root and self._is_there(root, run) and not gitdirs.is_home_or_above(root):
                main = shared_root(root, self._settings)
                is_checkout = os.path.isdir(main) and not gitdirs.is_bare(main)
                project = projects.project_at(main if is_checkout else root, self._settings)
                if (project := self.identified(project)).key == key:
                    yield project

    def moved_to_known_places(self) -> Iterator[Project]:
        """Repositories that have left their place, and that Claude Code has since been run in."""
        for recorded in self._auto.known_projects if self._left_behind else ():
            root = real_path(pathmap.mapped(recorded, self._settings.path_map))
            if gitdirs.top_level(root) == root:
                project = self.identified(projects.project_at(root, self._settings))
                if project.former:
                    yield project

    def is_claimed(self, orphan: Project, others: list[Project]) -> bool:
        """Whether a repository that has moved checks this memory as its own."""
        folder = orphan.memory[0]
        if any(folder in self._auto.folders_of(path) for p in others for path in p.former):
            return True
        notes = [encodable(str(real_path(path))) for path in walk.note_files(folder)]
        for project in others:
            with suppress(RecordError), open_store(self._state / project.key) as store:
                if any(store.get("sightings", note, {}).get("discovered") for note in notes):
                    return True
        return False

    @cached_property
    def _auto(self) -> AutoMemory:
        return AutoMemory(self._settings.path_map)

    @cached_property
    def _runs(self) -> dict[str, LastRun]:
        runs = {}
        for folder in recorded_folders(self._state):
            with suppress(RecordError), open_store(folder) as store:  # `status` reports a bad one
                if run := store.last_run():
                    runs[folder.name] = run
        return runs

    @cached_property
    def _left_behind(self) -> dict[str, tuple[Path, str]]:
        """The place and last commit of each repository that is gone, the last checked first."""
        found = {}
        for key, run in sorted(self._runs.items(), key=lambda item: item[1]["at"], reverse=True):
            root = self._place(key, run)
            # A worktree that was removed has another path's key, and its repository lives on.
            if (
                root
                and run["commit"]
                and not self._is_there(root, run)
                and self._key_at(root) == key
            ):
                found[key] = root, run["commit"]
        return found

    def _place(self, key: str, run: LastRun) -> Path | None:
        root = self._moves[key].root if key in self._moves else run["root"]
        return Path(root) if root else None

    @staticmethod
    def _is_there(root: Path, run: LastRun) -> bool:
        return os.path.isdir(root) and not (run["commit"] and gitdirs.top_level(root) is None)

    def _key_at(self, root: Path) -> str:
        if moved_here := [key for key, move in self._moves.items() if move.root == str(root)]:
            return min(moved_here)
        # Another repository may have taken this path's key away with it.
        keys = (key_of(root) + (f"-{number}" if number > 1 else "") for number in count(1))
        return next(key for key in keys if key not in self._moves)

    def _adopt(self, checkout: Path, root: Path) -> str | None:
        """The key of a repository that is gone, and whose last checked commit is in this one."""
        top = gitdirs.top_level(checkout)
        if top is None or not self._left_behind:
            return None
        from verifier.repo.git.checkout import find_checkout

        below = checkout.relative_to(top).parts  # a package of a monorepo is a project of its own
        with suppress(RepositoryError):
            found = find_checkout(checkout, None)
            for key, (place, commit) in self._left_behind.items() if found else ():
                is_package = gitdirs.top_level(place) is not None
                same_part = place.parts[-len(below) :] == below if below else not is_package
                if found and same_part and found.has_commit(commit):
                    earlier = self._moves[key].former if key in self._moves else []
                    former = [path for path in (*earlier, str(place)) if path != str(root)]
                    self._moves[key] = _Move(str(root), former)
                    del self._left_behind[key]
                    return key
        return None
