"""Where a repository is, read from its `.git` without running git."""

from __future__ import annotations

import os
from pathlib import Path

from verifier.memory.load import read_file, real_path
from verifier.memory.pathmap import PathMap, mapped
from verifier.model import NoteRefusedError


def home() -> Path:
    return real_path(Path(os.path.expanduser("~")))


def is_home_or_above(folder: Path) -> bool:
    return folder == folder.parent or folder == home() or folder == home().parent


def is_bare(folder: Path) -> bool:
    return all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs"))


def top_level(folder: Path) -> Path | None:
    """The working tree or bare repository around `folder`. A home folder is never one."""
    for candidate in (folder, *folder.parents):
        if is_home_or_above(candidate):
            break
        if os.path.exists(candidate / ".git") or (candidate.name != ".git" and is_bare(candidate)):
            return candidate
    return None


def git_folder(top: Path, path_map: PathMap = ()) -> Path:
    """A working tree's own `.git` folder, which for a worktree or a submodule lies elsewhere."""
    pointer = first_line(top / ".git")
    if pointer.startswith("gitdir:"):
        return top / mapped(pointer.removeprefix("gitdir:").strip(), path_map)
    return top if is_bare(top) else top / ".git"


def main_worktree(top: Path, path_map: PathMap = ()) -> Path:
    """The main working tree, or the bare repository, that a linked worktree belongs to."""
    private = git_folder(top, path_map)
    if private in (top, top / ".git"):
        return top
    if common := first_line(private / "commondir"):
        shared = real_path(private / common)
    elif private.parent.name == "worktrees" and not os.path.exists(private):
        shared = real_path(private.parent.parent)
    else:
        return top  # a submodule
    return shared.parent if shared.name == ".git" else shared


def linked_worktrees(main: Path, path_map: PathMap = ()) -> list[Path]:
    folder = git_folder(main, path_map) / "worktrees"
    pointers = ((entry, first_line(entry / "gitdir")) for entry in children(folder))
    return [real_path(entry / mapped(text, path_map)).parent for entry, text in pointers if text]


def children(folder: Path) -> list[Path]:
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def first_line(path: Path) -> str:
    try:
        data, _ = read_file(path)
    except NoteRefusedError:
        return ""
    return os.fsdecode(data.partition(b"\n")[0].replace(b"\0", b"")).strip()
