"""The notes that Claude Code loads when it starts, which no Read hook sees."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from verifier.memory import prose
from verifier.memory.discovery import import_target
from verifier.memory.load import origin_of, real_path
from verifier.model import Note
from verifier.run.live import Live

_INSTRUCTIONS = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")


def loaded_at_launch(live: Live, cwd: Path) -> list[Note]:
    by_path = {note.path: note for note in live.notes}
    folders = (cwd, *cwd.parents)
    on_the_way = {real_path(folder / name) for folder in folders for name in _INSTRUCTIONS}
    if on_the_way.isdisjoint(by_path):  # then it reads the other agents' file
        on_the_way = {real_path(folder / "AGENTS.md") for folder in folders}
    loaded = {
        note.path: note
        for note in live.notes
        if note.path in on_the_way or (note.always_loaded and _is_for_claude_code(note, live))
    }
    pending: Sequence[Note] = list(loaded.values())
    while pending:
        imports = ((note, written) for note in pending for _, written in prose.imports(note))
        targets = {real_path(import_target(*each, live.settings)) for each in imports}
        pending = [by_path[path] for path in targets & by_path.keys() - loaded.keys()]
        loaded.update((note.path, note) for note in pending)
    return list(loaded.values())


def _is_for_claude_code(note: Note, live: Live) -> bool:
    """Its rules, or the index of a memory folder."""
    layout = origin_of(note.path, live.project).layout
    if layout and layout.agent != "Any":
        return layout.agent == "Claude Code"
    return note.folder is not None and note.belongs_in is None and note.path.name == "MEMORY.md"
