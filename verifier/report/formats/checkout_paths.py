"""Code hosts count paths from the top of the checkout, and a project may be a folder in it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from verifier.memory.gitdirs import top_level
from verifier.report.document import NoteEntry


class Place(NamedTuple):
    checkout: Path | None  # None for a note outside it, whose `file` is absolute
    file: str


def checkout_of(root: str) -> Path:
    return top_level(Path(root)) or Path(root)


def place_of(note: NoteEntry, root: str | None) -> Place:
    path = Path(os.path.normpath(Path(root or "", note["file"])))
    if root and path.is_relative_to(checkout := checkout_of(root)):
        return Place(checkout, path.relative_to(checkout).as_posix())
    return Place(None, str(path))
