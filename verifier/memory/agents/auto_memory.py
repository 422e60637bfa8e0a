"""Claude Code's auto memory: from a repository to its folders, and back."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from verifier.memory import gitdirs, pathmap
from verifier.memory.agents.folder_names import (
    folder_name,
    folders_named,
    is_name_of,
    is_windows,
    may_be_name_of,
    may_lie_below,
)
from verifier.memory.agents.homes import starting_points
from verifier.memory.gitdirs import children
from verifier.memory.load import real_path
from verifier.memory.pathmap import PathMap

_MAX_JSON_BYTES = 64 * 1024 * 1024
_TRANSCRIPTS_READ = 3
_TRANSCRIPT_LINES_READ = 20
_PROJECT_SETTINGS = (".claude/settings.local.json", ".claude/settings.json")


class Override(NamedTuple):
    """An `autoMemoryDirectory` setting."""

    folder: Path
    project_file: Path | None  # the repository's file that sets it; None for the user's own


def config_dir() -> Path:
    return real_path(Path(starting_points()["$CLAUDE"]))


class AutoMemory:
    """Reads each of Claude Code's own files at most once, and only when needed."""

    def __init__(self, path_map: PathMap) -> None:
        self.path_map = path_map
        self.config = config_dir()
        self._named: dict[str, list[Path]] = {}

    @cached_property
    def folders(self) -> list[Path]:
        found = (entry / "memory" for entry in children(self.config / "projects"))
        return [folder for folder in found if os.path.isdir(folder)]

    def default_folder(self, root: Path) -> Path:
        name = os.environ.get("CLAUDE_CONFIG_DIR") and os.environ.get(
            "CLAUDE_CODE_PROJECT_DIR_NAME"
        )
        written = pathmap.spellings(self._main(root), self.path_map)[-1]
        return self.config / "projects" / (name or folder_name(written)) / "memory"

    def folders_of(self, root: Path) -> list[Path]:
        """Also those that older versions named after a worktree or a subfolder."""
        top, main = gitdirs.top_level(root), self._main(root)
        trees = {root, top or root, main, *gitdirs.linked_worktrees(main, self.path_map)}
        spellings = [each for tree in trees for each in pathmap.spellings(tree, self.path_map)]
        above = pathmap.spellings(root, self.path_map) if top else []
        found = []
        for folder in self.folders:
            name = folder.parent.name
            if any(is_name_of(name, spelling) for spelling in spellings):
                found.append(folder)
            elif any(may_lie_below(name, spelling) for spelling in above):
                owner = self.locate(folder)
                if owner and owner.is_relative_to(root) and gitdirs.top_level(owner) == top:
                    found.append(folder)
        return found

    def locate(self, folder: Path) -> Path | None:
        """The existing folder that a memory folder belongs to."""
        return next(self._recorded_here(folder), None) or next(iter(self._on_disk(folder)), None)

    def is_abandoned(self, folder: Path) -> bool:
        """No folder on disk has its name. Quicker than `locate`, which asks the records too."""
        return not self._on_disk(folder)

    def owners(self, folder: Path) -> list[Path]:
        """Every project whose agent loads this folder: different paths can give one name."""
        found = self._on_disk(folder)
        if len(found) > 1:
            recorded = set(self._recorded_here(folder))
            tops = {path: gitdirs.top_level(path) for path in found}
            return [p for p, top in tops.items() if p == top or (top is None and p in recorded)]
        return found

    def sharing(self, folder: Path, root: Path) -> tuple[Path, ...]:
        """The other projects that load one of this project's folders."""
        own = self._main(root)
        return tuple(owner for owner in self.owners(folder) if self._main(owner) != own)

    def _main(self, root: Path) -> Path:
        return gitdirs.main_worktree(gitdirs.top_level(root) or root, self.path_map)

    def _on_disk(self, folder: Path) -> list[Path]:
        name = folder.parent.name
        if name not in self._named:
            drive = (f"{name[0]}:", Path(f"{name[0]}:/")) if is_windows(name) else ("", Path("/"))
            starts = (*pathmap.by_length(self.path_map), drive)
            found = (path for start in starts for path in folders_named(name, *start))
            self._named[name] = list(dict.fromkeys(map(real_path, filter(os.path.isdir, found))))
        return self._named[name]

    def _recorded_here(self, folder: Path) -> Iterator[Path]:
        paths = (pathmap.mapped(recorded, self.path_map) for recorded in self._recorded(folder))
        return (real_path(path) for path in paths if path.is_absolute() and os.path.isdir(path))

    def former_path(self, folder: Path) -> str | None:
        return next(self._recorded(folder), None)

    def override(self, root: Path | None) -> Override | None:
        managed = Path(starting_points()["$MANAGED"])
        in_project = []
        if root is not None:
            top = gitdirs.top_level(root) or root
            for tree in dict.fromkeys((root, top, gitdirs.main_worktree(top, self.path_map))):
                in_project += [tree / name for name in _PROJECT_SETTINGS]
        for path in (managed / "managed-settings.json", *in_project, self.config / "settings.json"):
            value = _read_object(path).get("autoMemoryDirectory")
            if isinstance(value, str) and "\0" not in value:
                folder = pathmap.mapped(value, self.path_map)
                folder = Path(os.path.expanduser(folder))
                if folder.is_absolute():
                    return Override(folder, path if path in in_project else None)
        return None

    def is_trusted(self, root: Path) -> bool:
        """Whether the user accepted Claude Code's trust dialog for this folder or one above."""
        main = self._main(root)
        for recorded, entry in self.known_projects.items():
            if isinstance(entry, dict) and entry.get("hasTrustDialogAccepted") is True:
                trusted = pathmap.mapped(recorded, self.path_map)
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
            yield from (path for path in paths if may_be_name_of(name, path) or "-" not in name[:2])
        yield from sorted(path for path in self._history if is_name_of(name, path))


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
    base = real_path(Path(starting_points()["$GEMINI"]))
    registry = _read_object(base / "projects.json").get("projects")
    by_name = (
        {str(name): path for path, name in registry.items()} if isinstance(registry, dict) else {}
    )
    found: dict[Path, Path | None] = {}
    for entry in children(base / "tmp"):
        if os.path.isdir(entry / "memory"):
            recorded = gitdirs.first_line(entry / ".project_root") or by_name.get(entry.name)
            found[entry / "memory"] = (
                real_path(pathmap.mapped(recorded, path_map)) if recorded else None
            )
    return found
