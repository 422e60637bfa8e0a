"""Claude Code's auto memory: from a repository to its folders, and back."""

from __future__ import annotations

import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from verifier.memory import gitdirs
from verifier.memory.gitdirs import PathMap, children
from verifier.memory.load import real_path

_NAME_LIMIT = 200  # beyond it a hash follows, which differs between versions
_MAX_JSON_BYTES = 64 * 1024 * 1024
_TRANSCRIPTS_READ = 3
_TRANSCRIPT_LINES_READ = 20
_PROJECT_SETTINGS = (".claude/settings.local.json", ".claude/settings.json")
_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}


class Override(NamedTuple):
    """An `autoMemoryDirectory` setting."""

    folder: Path
    project_file: Path | None  # the repository's file that sets it; None for the user's own


def config_dir() -> Path:
    given = os.environ.get("CLAUDE_CONFIG_DIR")
    return real_path(Path(os.path.expanduser(given))) if given else gitdirs.home() / ".claude"


def folder_name(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", unicodedata.normalize("NFC", path))


def is_name_of(name: str, path: str) -> bool:
    # JavaScript counts a character beyond U+FFFF as two.
    for expected in {folder_name(path), folder_name(re.sub("[^\0-\uffff]", "--", path))}:
        if len(expected) > _NAME_LIMIT and name.startswith(expected[:_NAME_LIMIT] + "-"):
            return True
        if name == expected or (name[1:3] == "--" and name.lower() == expected.lower()):
            return True
    return False


class AutoMemory:
    """Reads each of Claude Code's own files at most once, and only when needed."""

    def __init__(self, path_map: PathMap) -> None:
        self.path_map = path_map
        self.config = config_dir()

    @cached_property
    def folders(self) -> list[Path]:
        found = (entry / "memory" for entry in children(self.config / "projects"))
        return [folder for folder in found if os.path.isdir(folder)]

    def default_folder(self, root: Path) -> Path:
        name = os.environ.get("CLAUDE_CONFIG_DIR") and os.environ.get(
            "CLAUDE_CODE_PROJECT_DIR_NAME"
        )
        main = gitdirs.main_worktree(gitdirs.top_level(root) or root, self.path_map)
        return (
            self.config / "projects" / (name or folder_name(self._spellings(main)[-1])) / "memory"
        )

    def folders_of(self, root: Path) -> list[Path]:
        """Also those that older versions named after a worktree or a subfolder."""
        top = gitdirs.top_level(root)
        main = gitdirs.main_worktree(top, self.path_map) if top else root
        trees = {root, top or root, main, *gitdirs.linked_worktrees(main, self.path_map)}
        spellings = [spelling for tree in trees for spelling in self._spellings(tree)]
        below = tuple(folder_name(spelling) + "-" for spelling in self._spellings(root))
        found = []
        for folder in self.folders:
            name = folder.parent.name
            if any(is_name_of(name, spelling) for spelling in spellings):
                found.append(folder)
            elif top and name.startswith(below):
                owner = self.locate(folder)
                if owner and owner.is_relative_to(root) and gitdirs.top_level(owner) == top:
                    found.append(folder)
        return found

    def locate(self, folder: Path) -> Path | None:
        """The existing folder that a memory folder belongs to."""
        name = folder.parent.name
        for recorded in self._recorded(folder):
            path = gitdirs.mapped(recorded, self.path_map)
            if path.is_absolute() and os.path.isdir(path):
                return real_path(path)
        starts = [(written.rstrip("/\\"), local) for written, local in self.path_map]
        starts.append(
            (f"{name[0]}:", Path(f"{name[0]}:/")) if name[1:3] == "--" else ("", Path("/"))
        )
        found = (path for written, local in starts for path in _descend(name, written, local))
        return next(map(real_path, found), None)

    def former_path(self, folder: Path) -> str | None:
        return next(self._recorded(folder), None)

    def override(self, root: Path | None) -> Override | None:
        managed = Path(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))
        in_project = []
        if root is not None:
            top = gitdirs.top_level(root) or root
            for tree in dict.fromkeys((root, top, gitdirs.main_worktree(top, self.path_map))):
                in_project += [tree / name for name in _PROJECT_SETTINGS]
        for path in (managed / "managed-settings.json", *in_project, self.config / "settings.json"):
            value = _read_object(path).get("autoMemoryDirectory")
            if isinstance(value, str) and "\0" not in value:
                folder = gitdirs.mapped(value, self.path_map)
                folder = Path(os.path.expanduser(folder))
                if folder.is_absolute():
                    return Override(folder, path if path in in_project else None)
        return None

    def is_trusted(self, root: Path) -> bool:
        """Whether the user accepted Claude Code's trust dialog for this folder or one above."""
        main = gitdirs.main_worktree(gitdirs.top_level(root) or root, self.path_map)
        for recorded, entry in self.known_projects.items():
            if isinstance(entry, dict) and entry.get("hasTrustDialogAccepted") is True:
                trusted = gitdirs.mapped(recorded, self.path_map)
                if root.is_relative_to(trusted) or main.is_relative_to(trusted):
                    return True
        return False

    @cached_property
    def known_projects(self) -> dict[str, Any]:
        folder = self.config if os.environ.get("CLAUDE_CONFIG_DIR") else gitdirs.home()
        projects = _read_object(folder / ".claude.json").get("projects")
        return projects if isinstance(projects, dict) else {}

    @cached_property
    def _history(self) -> set[str]:
        return set(_values(self.config / "history.jsonl", "project", None))

    def _recorded(self, folder: Path) -> Iterator[str]:
        """Paths in Claude Code's records that this folder is named after. Names alone collide."""
        name = folder.parent.name
        yield from (path for path in self.known_projects if is_name_of(name, path))
        transcripts = [path for path in children(folder.parent) if path.suffix == ".jsonl"]
        for transcript in transcripts[:_TRANSCRIPTS_READ]:
            paths = _values(transcript, "cwd", _TRANSCRIPT_LINES_READ)
            # A name given by CLAUDE_CODE_PROJECT_DIR_NAME is made from no path.
            yield from (path for path in paths if is_name_of(name, path) or "-" not in name[:2])
        yield from sorted(path for path in self._history if is_name_of(name, path))

    def _spellings(self, path: Path) -> list[str]:
        """The path as it is here, then as the machine that wrote the memory knew it."""
        found = [str(path)]
        for written, local in self.path_map:
            if path.is_relative_to(local := real_path(local)):
                found.append("/".join([written.rstrip("/\\"), *path.relative_to(local).parts]))
        return found


def _descend(name: str, written: str, local: Path) -> Iterator[Path]:
    """Folders below `local` whose path gives this name. Only fitting branches are entered."""
    if is_name_of(name, written) and os.path.isdir(local):
        if len(name) <= _NAME_LIMIT or os.path.exists(local / ".git"):
            yield local
        elif not local.is_symlink():  # the name was cut, so the repository may lie deeper
            for child in children(local):
                yield from _descend(name, f"{written}/{child.name}", child)
    elif name.lower().startswith(folder_name(written).lower() + "-"):
        for child in children(local):
            yield from _descend(name, f"{written}/{child.name}", child)


def _read_object(path: Path) -> dict[str, Any]:
    try:
        if not path.is_file() or path.stat().st_size > _MAX_JSON_BYTES:
            return {}
        value = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _values(path: Path, key: str, max_lines: int | None) -> Iterator[str]:
    """One key's values in a file of JSON lines, whose format is not stable."""
    if not os.path.isfile(path):
        return
    try:
        with path.open("rb") as file:
            for line in islice(iter(lambda: file.readline(1 << 20), b""), max_lines):
                try:
                    value = json.loads(line).get(key)
                except (ValueError, AttributeError, RecursionError):
                    continue
                if isinstance(value, str):
                    yield value
    except OSError:
        return


def gemini_folders(path_map: PathMap) -> dict[Path, Path | None]:
    """Gemini CLI's private memory folders, each with the project that it records."""
    base = gitdirs.home() / ".gemini"
    registry = _read_object(base / "projects.json").get("projects")
    by_name = (
        {str(name): path for path, name in registry.items()} if isinstance(registry, dict) else {}
    )
    found: dict[Path, Path | None] = {}
    for entry in children(base / "tmp"):
        if os.path.isdir(entry / "memory"):
            recorded = gitdirs.first_line(entry / ".project_root") or by_name.get(entry.name)
            found[entry / "memory"] = (
                real_path(gitdirs.mapped(recorded, path_map)) if recorded else None
            )
    return found
