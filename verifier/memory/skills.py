"""A skill is a folder, and its notes write paths from there."""

from __future__ import annotations

from pathlib import Path

from verifier.model import Note, Role

_NAMES_OF_FOLDER = ("${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR", "{baseDir}", "<skill-dir>")


def from_folder(path: str) -> str:
    """Without the variable that stands for the skill's folder."""
    first, _, rest = path.partition("/")
    return rest if rest and first in _NAMES_OF_FOLDER else path


def folder_of(note: Note) -> Path | None:
    """None for any other note, and for a command or subagent, which is a single file."""
    if note.role is not Role.SKILL:
        return None
    if note.path.name == "SKILL.md":
        return note.path.parent
    return next((f for f in note.path.parents if f.parent.name in ("skills", "skill")), None)
