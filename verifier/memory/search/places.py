"""The files that might be a project's notes, before any is read."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from verifier.memory import gitdirs
from verifier.memory.agents import layouts
from verifier.memory.agents.homes import starting_points
from verifier.memory.agents.layouts import Layout
from verifier.memory.load import real_path

# Instructions in these folders are about some other project.
_FOREIGN_FOLDERS = frozenset(
    ("node_modules", "vendor", "third_party", "third-party", "site-packages", ".venv", "worktrees")
) | {".worktrees", "fixtures", "__fixtures__", "testdata", "templates", "template"}
_MEMORY_MARKS = ("memory.md", "diary.md", "mistakes.md", "handoff.md")
_FIRST_NAMES = frozenset(row.parts[0] for row in layouts.LAYOUTS)
_AT_ANY_DEPTH = [r for r in layouts.LAYOUTS if r.place.startswith("**/") and not r.common_name]
_NESTED_NAMES = frozenset(row.parts[0] for row in _AT_ANY_DEPTH)
_LOADED_FROM_ABOVE = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")


def start_of(row: Layout, root: Path | None) -> Path | None:
    """The folder that a row's place starts from, for a repository or (None) for the user."""
    if not row.is_user_level:
        return root
    if root is not None:
        return None
    return real_path(Path(starting_points()[row.place.partition("/")[0]]))


def on_disk(root: Path | None) -> Iterator[tuple[Layout, Path]]:
    """Each row's place at the top of a repository, or the user's, where it exists."""
    for row in layouts.LAYOUTS:
        if start := start_of(row, root):
            yield from _existing(row, start)


def nested(root: Path, paths: Collection[str]) -> Iterator[tuple[Layout, Path]]:
    """The places in a repository's subfolders, for the files that git ignores by design."""
    folders: set[str] = set()
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    for folder in sorted(folders):
        try:
            names = _NESTED_NAMES.intersection(os.listdir(f"{root}/{folder}"))
        except OSError:
            continue
        if names and _FOREIGN_FOLDERS.isdisjoint(folder.split("/")):
            for row in _AT_ANY_DEPTH:
                if row.parts[0] in names:
                    yield from _existing(row, root / folder)


def above(root: Path) -> Iterator[Path]:
    """Instructions in the folders around a repository. The home folder's are user-level, and
    another repository's are checked with that one."""
    for folder in root.parents:
        if not gitdirs.is_home_or_above(folder):
            found = [folder / name for name in _LOADED_FROM_ABOVE if os.path.isfile(folder / name)]
            if found and gitdirs.top_level(folder) is None:
                yield from found


def _existing(row: Layout, start: Path) -> Iterator[tuple[Layout, Path]]:
    place = start.joinpath(*(part for part in row.parts if part != "*"))
    if not os.path.lexists(place):
        return
    # Where case does not count, `agents.md` would answer to AGENTS.md.
    if place.name not in {child.name for child in gitdirs.children(place.parent)}:
        return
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
