"""Note files on disk."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from verifier.memory.agents.layouts import has_note_name
from verifier.memory.load import real_path

_NEVER_ENTERED = {".git", ".obsidian", ".trash", ".venv", "node_modules", "__pycache__"}


def note_files(
    folder: Path,
    may_follow: Callable[[Path], bool] = lambda link: True,
    on_error: Callable[[Path, OSError], None] = lambda folder, error: None,
) -> Iterator[Path]:
    """Every entry with a note's name below `folder`. Each real folder is entered once."""
    pending = [folder]
    entered: set[Path] = set()
    above = set(real_path(folder).parents)  # a link upwards would take in the whole project
    while pending:
        current = pending.pop()
        real = real_path(current)
        if real in entered or real in above:
            continue
        entered.add(real)
        try:
            with os.scandir(current) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            on_error(current, error)
            continue
        for entry in entries:
            path = current / entry.name
            if not _is_folder(entry):
                if has_note_name(entry.name):
                    yield path
            elif entry.name not in _NEVER_ENTERED and (not entry.is_symlink() or may_follow(path)):
                pending.append(path)


def holds_notes(folder: Path) -> bool:
    return next(note_files(folder), None) is not None


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that loops
        return False
