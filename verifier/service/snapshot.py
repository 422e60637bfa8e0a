"""The times of the files that change with a commit, a checkout or a note edit."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from verifier.memory.gitdirs import first_line, git_folder, top_level
from verifier.model import Project

_NOTE_SUFFIXES = (".md", ".mdc")
# One of these changes with every commit, checkout and fetch, and when a rebase or merge ends.
_GIT_FILES = (
    "HEAD",
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "BISECT_LOG",
    "rebase-merge",
    "rebase-apply",
    "packed-refs",
    "reftable/tables.list",
)

Stamp = tuple[int, int, int]  # mtime in nanoseconds, size, inode
Snapshot = dict[Path, Stamp]


def snapshot(project: Project, notes: Iterable[Path], folders: Iterable[Path]) -> Snapshot:
    """A new note counts when it appears beside one of `notes`, or in one of `folders`."""
    paths = set(notes)
    for folder in {*folders, *(note.parent for note in paths)}:
        paths.update(_notes_in(folder))
    if project.root:
        paths.update(_git_files(project.root, project.ref))
    return {path: stamp for path in paths if (stamp := _stamp(path))}


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _notes_in(folder: Path) -> list[Path]:
    try:
        return [folder / name for name in os.listdir(folder) if name.endswith(_NOTE_SUFFIXES)]
    except OSError:
        return []


def _git_files(root: Path, ref: str | None) -> Iterator[Path]:
    own = git_folder(top_level(root) or root)
    common = own / first_line(own / "commondir")  # a worktree shares its refs
    for name in _GIT_FILES:
        yield own / name
        yield common / name
    head = first_line(own / "HEAD")
    if head.startswith("ref: "):
        yield common / head.removeprefix("ref: ")
    if ref:
        for prefix in ("", "refs/heads", "refs/remotes", "refs/tags"):
            yield common / prefix / ref
