"""Finds and reads a project's notes."""

from __future__ import annotations

import os
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from verifier.memory import gitdirs, pathmap, prose
from verifier.memory.agents import layouts
from verifier.memory.agents.auto_memory import AutoMemory, gemini_folders
from verifier.memory.agents.homes import starting_points
from verifier.memory.agents.stranded import stranded_folders
from verifier.memory.limits import MAX_GEMINI_IMPORT_HOPS, MAX_IMPORT_HOPS
from verifier.memory.load import Origin, file_name, origin_of, real_path
from verifier.memory.search import globs, places, walk
from verifier.memory.search.collector import Collector
from verifier.model import Failure, FileSource, Note, Project, Role
from verifier.settings import Settings


class Found(NamedTuple):
    notes: list[Note]
    failures: list[Failure]
    looked: list[str]  # for the message when there are no notes


def find_notes(project: Project, settings: Settings, files: FileSource | None) -> Found:
    collector = Collector(project, settings, files)
    if project.memory:
        looked = _add_named(collector)
    else:
        looked = _add_discovered(collector, settings)
        _add_imports(collector, settings)
    notes = sorted(collector.notes.values(), key=lambda note: note.file)
    return Found(notes, list(collector.failures.values()), looked)


def _add_named(collector: Collector) -> list[str]:
    project = collector.project
    paths = [_from_root(path, project) for path in project.memory]
    collector.own_folders = [real_path(path) for path in paths if not collector.is_shipped(path)]
    for path in paths:
        if in_ref := _listed_below(path, collector):
            for member in in_ref:
                collector.add(origin_of(member, project, path))
        elif os.path.isdir(path):
            collector.add_folder(path, named=True)
        else:
            collector.add(origin_of(path, project))
    return [str(path) for path in project.memory]


def _from_root(path: Path, project: Project) -> Path:
    """The path by way of the root's real name, with links inside the root unfollowed."""
    for folder in reversed((path, *path.parents)):
        if project.root and real_path(folder) == project.root:
            return project.root / path.relative_to(folder)
    return path


def _listed_below(folder: Path, collector: Collector) -> list[Path]:
    """The notes that the project's ref has in a folder."""
    root = collector.project.root
    if root is None or collector.project.ref is None or not folder.is_relative_to(root):
        return []
    prefix = "" if folder == root else file_name(folder, collector.project) + "/"
    names = (name for name in collector.paths if name.startswith(prefix))
    return [root / name for name in sorted(filter(layouts.has_note_name, names))]


def _add_discovered(collector: Collector, settings: Settings) -> list[str]:
    project, root = collector.project, collector.project.root
    auto = AutoMemory(settings.path_map)
    private = _private_folders(collector, settings, auto)
    collector.own_folders = [real_path(folder) for folder in private]
    if root is not None:
        for name in places.listed(collector.paths):
            if project.ref or os.path.lexists(root / name):  # else deleted, or not checked out
                collector.add(origin_of(root / name, project))
    # The listing lacks ignored files, and does not look behind links.
    nested = places.nested(root, collector.paths) if root and not project.ref else ()
    for row, place in (*places.on_disk(root), *nested):
        if row.is_folder and not _listed_below(place, collector):
            if root is None:
                _add_user_folder(collector, row, place)
            else:
                collector.add_folder(place)
        elif not row.is_folder:
            collector.add(
                origin_of(place, project) if root else Origin(place, row, None, row.loaded)
            )
    for folder in filter(os.path.isdir, private):
        collector.add_folder(folder, named=True)
    if root is not None:
        _add_extra(collector, root, settings.extra_notes)
        for path in places.above(root):
            collector.add(origin_of(path, project))
        if auto.default_folder(root) in private:  # else a setting has moved the memory
            _mark_shared(collector, auto, root, private)
            _add_stranded(collector, auto, root, private, settings)
    rows = (row for row in layouts.LAYOUTS if row.is_user_level == (root is None))
    names = ", ".join(row.place.removeprefix("**/") for row in rows if row.holds != "skills")
    names += ", and the agents' skills, commands and subagents"
    for name, start in starting_points().items():
        names = names.replace(name, start) if name != "~" else names
    return [*map(str, private), f"{root}: {names}" if root else names]


def _mark_shared(collector: Collector, auto: AutoMemory, root: Path, own: list[Path]) -> None:
    for folder in own:
        if folder in auto.folders and (others := auto.sharing(folder, root)):
            for note in _notes_in(folder, collector):
                collector.notes[note.path] = replace(note, shared_with=others)


def _add_stranded(
    collector: Collector, auto: AutoMemory, root: Path, own: list[Path], settings: Settings
) -> None:
    for folder in stranded_folders(collector.project, auto, collector.paths, settings):
        if folder not in own:
            collector.add_folder(folder, named=True)
            for note in _notes_in(folder, collector):
                collector.notes[note.path] = replace(note, belongs_in=auto.default_folder(root))


def _notes_in(folder: Path, collector: Collector) -> list[Note]:
    real = real_path(folder)
    return [note for note in collector.notes.values() if note.folder == real]


def _add_user_folder(collector: Collector, row: layouts.Layout, place: Path) -> None:
    for path in walk.note_files(place, on_error=collector.unreadable):
        collector.add(Origin(path, row, place if row.holds == "memory" else None, row.loaded))


def _private_folders(collector: Collector, settings: Settings, auto: AutoMemory) -> list[Path]:
    """Memory that agents keep for this project outside it."""
    root = collector.project.root
    owner = root or gitdirs.home()
    gemini = [folder for folder, of in gemini_folders(settings.path_map).items() if of == owner]
    override = auto.override(root)
    if root is None:
        at_home = [
            f for f in auto.folders if (of := auto.locate(f)) and gitdirs.is_home_or_above(of)
        ]
        return [*([override.folder] if override else []), *at_home, *gemini]
    if override and override.project_file:
        setting = override.project_file
        is_users = _is_users_own(setting, root, collector) or auto.is_trusted(root)
        if is_users or collector.is_inside(real_path(override.folder)):
            return [override.folder, *gemini]
        collector.fail(
            setting,
            "sets autoMemoryDirectory outside the repository, which is followed only once Claude "
            "Code trusts this folder; or name the folder with --memory",
        )
    elif override:
        # One folder for all projects: a run over all of them checks it once, as user-level.
        return gemini if settings.all else [override.folder, *gemini]
    return [*dict.fromkeys([auto.default_folder(root), *auto.folders_of(root)]), *gemini]


def _is_users_own(setting: Path, root: Path, collector: Collector) -> bool:
    if collector.is_inside(setting):
        return not collector.is_shipped(setting)
    # Had the main worktree's file been committed, this worktree would have it too.
    return gitdirs.top_level(root) == root and ".local." in setting.name


def _add_extra(collector: Collector, root: Path, patterns: tuple[str, ...]) -> None:
    if not patterns:
        return
    is_chosen = globs.matcher(patterns, anchored=True)
    for name in sorted(filter(layouts.has_note_name, collector.paths)):
        if is_chosen(name):
            collector.add(origin_of(root / name, collector.project))


def _add_imports(collector: Collector, settings: Settings) -> None:
    """Breadth first, so that each file is reached by its fewest hops."""
    notes = collector.notes.values()
    pending = deque((n, _import_hops(n), False) for n in notes if n.role is Role.INSTRUCTIONS)
    while pending:
        note, hops_left, confined = pending.popleft()
        confined = confined or collector.is_shipped(note.path)
        for _, written in prose.imports(note) if hops_left else ():
            path = import_target(note, written, settings)
            if not layouts.has_note_name(path.as_posix()):
                continue
            in_ref = collector.project.ref and collector.is_listed(path)
            if not in_ref and not os.path.isfile(path):
                continue  # the path check reports it
            if confined and not collector.is_inside(path if in_ref else real_path(path)):
                continue
            origin = origin_of(path, collector.project)
            imported = collector.add(origin._replace(loaded=origin.loaded or note.always_loaded))
            if imported:
                pending.append((imported, hops_left - 1, confined))


def _import_hops(note: Note) -> int:
    return MAX_GEMINI_IMPORT_HOPS if note.path.name == "GEMINI.md" else MAX_IMPORT_HOPS


def import_target(note: Note, written: str, settings: Settings) -> Path:
    path = os.path.expanduser(pathmap.mapped(written, settings.path_map))
    return Path(os.path.normpath(note.path.parent / path))
