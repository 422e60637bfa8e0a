"""The files that might be a project's notes, before any is read."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from verifier.memory import gitdirs, layouts
from verifier.memory.auto_memory import config_dir
from verifier.memory.layouts import Layout

# Instructions in these folders are about some other project.
_FOREIGN_FOLDERS = frozenset(
    ("node_modules", "vendor", "third_party", "third-party", "site-packages", ".venv", "worktrees")
) | {".worktrees", "fixtures", "__fixtures__", "testdata", "templates", "template"}
_MEMORY_MARKS = ("memory.md", "diary.md", "mistakes.md", "handoff.md")
_FIRST_NAMES = frozenset(row.parts[0] for row in layouts.LAYOUTS)


def start_of(row: Layout, root: Path | None) -> Path | None:
    """The folder that a row's place starts from, for a repository or (None) for the user."""
    if not row.is_user_level:
        return root
    if root is not None:
        return None
    return gitdirs.home() if row.place.startswith("~/") else config_dir()


def on_disk(root: Path | None) -> Iterator[tuple[Layout, Path]]:
    """Each row's place at the top of a repository, or the user's, where it exists."""
    for row in layouts.LAYOUTS:
        start = start_of(row, root)
        if start is None:
            continue
        place = start.joinpath(*(part for part in row.parts if part != "*"))
        if not os.path.lexists(place):
            continue
        # Where case does not count, `agents.md` would answer to AGENTS.md.
        if place.name not in {child.name for child in gitdirs.children(place.parent)}:
            continue
        for path in gitdirs.children(place) if row.parts[-1] == "*" else [place]:
            if os.path.isdir(path) != row.is_folder:
                continue
            if not row.common_name or _is_memory([c.name for c in gitdirs.children(path)], True):
                yield row, path


def listed(paths: Collection[str]) -> list[str]:
    """The paths that fit a row, in one pass over the tree."""
    found = []
    common: defaultdict[str, list[str]] = defaultdict(list)
    for path in paths:
        if not (layouts.has_note_name(path) or path.startswith("memory/")):
            continue
        names = path.split("/")
        match = None if _FIRST_NAMES.isdisjoint(names) else layouts.match(path)
        if match is None or not _FOREIGN_FOLDERS.isdisjoint(match.base.split("/")):
            continue
        if match.layout.common_name and match.folder:
            common[match.folder].append(path)
        else:
            found.append(path)
    for folder, members in common.items():
        names = [path[len(folder) + 1 :] for path in members]
        if _is_memory(names, "/" not in folder):
            found += members
    return sorted(filter(layouts.has_note_name, found))


def _is_memory(names: list[str], at_top: bool) -> bool:
    """Tells an agent's `memory/` from a package of that name."""
    if "MEMORY.md" in names:
        return True
    if not at_top:
        return False
    files = [name.lower() for name in names if "." in name and not name.startswith(".")]
    notes = [name for name in files if layouts.has_note_name(name) and name != "readme.md"]
    return any(name in _MEMORY_MARKS for name in notes) or len(notes) > len(files) * 2 / 3
