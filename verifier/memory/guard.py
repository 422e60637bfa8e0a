"""Keeps our output out of every place that an agent loads from."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from verifier.memory import gitdirs
from verifier.memory.agents import layouts
from verifier.memory.agents.auto_memory import AutoMemory, config_dir, gemini_folders
from verifier.memory.load import real_path
from verifier.memory.search import places
from verifier.model import Project, UsageError
from verifier.settings import Settings


def refuse_loaded_state_dir(settings: Settings, projects: Sequence[Project]) -> None:
    """Raises UsageError when the state or cache folder is, or lies in, a place with notes."""
    known = list(_note_folders(settings, projects))
    for what, folder, remedy in (
        ("state", settings.state_dir, "--state-dir"),
        ("cache", settings.cache_dir, "cache_dir in the configuration"),
    ):
        if folder is None:
            continue
        for path in dict.fromkeys((folder.absolute(), real_path(folder))):
            if place := _by_layout(path) or _among(path, known):
                raise UsageError(
                    f"the {what} folder {folder} lies in {place}, where an agent would read old "
                    f"findings as current; choose another with {remedy}"
                )


def _among(path: Path, folders: list[Path]) -> Path | None:
    # samefile sees through letter case and mounts, but only for folders that exist.
    ancestors = [each for each in (path, *path.parents) if os.path.isdir(each)]
    for folder in folders:
        if path.is_relative_to(real_path(folder)):
            return folder
        if os.path.isdir(folder) and any(os.path.samefile(folder, each) for each in ancestors):
            return folder
    return None


def _by_layout(path: Path) -> Path | None:
    """Catches the memory of projects that this run knows nothing about."""
    for folder in (path, *path.parents):
        if folder.name == "memory" and (
            (
                folder.parent.parent.name == "projects"
                and folder.parent.parent.parent == config_dir()
            )
            or os.path.isfile(folder / "MEMORY.md")
        ):
            return folder
    # Two names deep, since reports go into a subfolder and agent memory has one for each agent.
    found = layouts.match(f"{path.as_posix()}/project/report.md", anywhere=True)
    if found and found.folder and not found.layout.common_name:
        return Path(found.folder.removesuffix("/project"))
    return None


def _note_folders(settings: Settings, projects: Sequence[Project]) -> Iterator[Path]:
    auto = AutoMemory(settings.path_map)
    yield from auto.folders
    yield from gemini_folders(settings.path_map)
    named = [path for project in projects for path in project.memory]
    named += [path for entry in settings.projects for path in entry.memory]
    yield from filter(os.path.isdir, named)
    yield gitdirs.home() / ".openclaw" / "workspace"
    for root in (None, *(project.root for project in projects if project.root)):
        if override := auto.override(root):
            yield override.folder
        for row in layouts.LAYOUTS:
            if row.is_folder and (start := places.start_of(row, root)):
                yield start.joinpath(*(part for part in row.parts if part != "*"))
