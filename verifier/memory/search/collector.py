"""Reads a project's notes, each once, and keeps a repository from pulling in outside files."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Protocol, runtime_checkable

from verifier.memory.agents import layouts
from verifier.memory.agents.layouts import has_note_name
from verifier.memory.limits import MAX_NOTES_PER_PROJECT
from verifier.memory.load import Origin, build_note, file_name, origin_of, read_file, real_path
from verifier.memory.search import globs, walk
from verifier.model import Failure, FileSource, Note, NoteRefusedError, Project, RepositoryError
from verifier.settings import Settings

_MAX_LINK_BYTES = 1024


class _Tree(Protocol):
    portals: set[str]  # symlinks and submodules
    uncommitted: list[tuple[str, str, str]]  # path, old blob, new blob


@runtime_checkable
class _Versioned(Protocol):
    """What a git repository knows beyond a FileSource."""

    git: object
    prefix: str
    tree: _Tree

    def last_changed(self, path: str) -> datetime | None: ...


class Collector:
    def __init__(self, project: Project, settings: Settings, files: FileSource | None) -> None:
        self.project = project
        self.files = files
        # Checked once: `isinstance` with a protocol is slow.
        self._versioned = files if isinstance(files, _Versioned) else None
        self.paths: Collection[str] = files.paths if files else ()
        self.notes: dict[Path, Note] = {}
        self.failures: dict[str, Failure] = {}
        self.own_folders: list[Path] = []  # the user's; a repository's links may lead there
        self._ignored = globs.matcher(settings.ignore_notes) if settings.ignore_notes else None
        ours = filter(None, (settings.state_dir, settings.cache_dir))
        self._output = tuple(os.path.join(real_path(folder), "") for folder in ours)
        self._seen: set[tuple[Path, bool]] = set()
        self._real_folders: dict[Path, Path] = {}

    def add_folder(self, folder: Path, *, named: bool = False) -> None:
        """`named` says that the folder holds memory, whatever the layout table thinks."""
        if not self._may_follow(folder):
            return
        for path in walk.note_files(folder, self._may_follow, self.unreadable):
            if path not in self.notes:
                self.add(origin_of(path, self.project, folder if named else None))

    def add(self, origin: Origin) -> Note | None:
        """The note, unless it is known already, ignored or refused."""
        if (origin.path, origin.loaded) in self._seen or self._is_ignored(origin.path):
            return None
        self._seen.add((origin.path, origin.loaded))
        if not self.project.memory and _is_skill_material(origin):
            return None
        if len(self.notes) >= MAX_NOTES_PER_PROJECT:
            self.fail(None, f"has more than {MAX_NOTES_PER_PROJECT:,} notes; the rest are left out")
            return None
        try:
            return self._add(origin)
        except (NoteRefusedError, RepositoryError, OSError) as error:
            self.fail(origin.path, str(error))
            return None

    def fail(self, path: Path | None, message: str) -> None:
        file = file_name(path, self.project) if path else None
        self.failures[file or message] = Failure(self.project.label, file, message)

    def is_listed(self, path: Path) -> bool:
        return file_name(path, self.project) in self.paths

    def is_inside(self, path: Path) -> bool:
        root = self.project.root
        return (
            root is not None
            and path.is_relative_to(root)
            and ".git" not in path.parts[len(root.parts) :]
        )

    def is_shipped(self, path: Path) -> bool:
        """Whether the repository brought this file, or a link on the way to it."""
        if not self.is_inside(path):
            return False
        if self.files is None or self.project.ref:  # a ref does not say what else is checked out
            return True
        name = file_name(path, self.project)
        names = (name, *map(Path.as_posix, Path(name).parents))
        return any(each in self.paths and each not in self._never_committed for each in names)

    @cached_property
    def _never_committed(self) -> set[str]:
        files = self._versioned
        if files is None or files.git is None:
            return set()
        new = (path for path, old, _ in files.tree.uncommitted if not old)
        return {path.removeprefix(files.prefix) for path in new if path.startswith(files.prefix)}

    def _is_link_in_ref(self, path: Path) -> bool:
        files = self._versioned
        name = file_name(path, self.project)
        return files is not None and files.prefix + name in files.tree.portals

    def _add(self, origin: Origin) -> Note | None:
        from_ref = self.project.ref is not None and self.is_listed(origin.path)
        if from_ref and self._is_link_in_ref(origin.path):
            # A ref does not give away a link's target, so the working tree is asked.
            if not os.path.islink(origin.path):
                return None
            from_ref = False
        path = origin.path if from_ref else self._real(origin.path)
        if path != origin.path:
            if not self._may_follow(origin.path):
                return None
            if not has_note_name(path.as_posix()) and path.name != origin.path.name:
                raise NoteRefusedError("is a link to a file that is not Markdown")
        if str(path).startswith(self._output) or self._is_ignored(path):
            return None
        data, mtime = self._read(path)
        if target := self._link_in(data, path):
            path = target
            data, mtime = self._read(path)
        known = self.notes.get(path)
        if known and (known.always_loaded or not origin.loaded):
            return None
        if origin.folder:
            origin = origin._replace(folder=self._real_folder(origin.folder))
        self.notes[path] = build_note(path, data, mtime, origin, self.project)
        return self.notes[path]

    def _read(self, path: Path) -> tuple[bytes, datetime]:
        if self.files is None or self.project.ref is None or not self.is_listed(path):
            return read_file(path)
        name = file_name(path, self.project)
        changed = self._versioned.last_changed(name) if self._versioned else None
        return self.files.read(name), changed or datetime.now(UTC)

    def _link_in(self, data: bytes, path: Path) -> Path | None:
        """In a checkout without symlinks, a link is a file that holds a path."""
        if len(data) > _MAX_LINK_BYTES or b"\n" in data or not self.is_listed(path):
            return None
        folder = posixpath.dirname(file_name(path, self.project))
        name = posixpath.normpath(posixpath.join(folder, data.decode(errors="replace")))
        if self.project.root is None or name not in self.paths or not has_note_name(name):
            return None
        target = self.project.root / name
        return target if self.project.ref or real_path(target) == target else None

    def _may_follow(self, path: Path) -> bool:
        real = self._real(path)
        if real == path or self.is_inside(real):
            return True
        # The user's link to a folder in the repository may lead on to the repository's link.
        if not (
            self.is_shipped(path) or self.is_shipped(self._real_folder(path.parent) / path.name)
        ):
            return True
        if any(real.is_relative_to(folder) for folder in self.own_folders):
            return True
        # Skills are commonly linked in from a shared collection, which is not about this project.
        layout = origin_of(
            path if has_note_name(path.name) else path / "SKILL.md", self.project
        ).layout
        if not (self._is_ignored(path) or (layout and layout.holds == "skills")):
            self.fail(
                path,
                "is a link that leads out of the repository, and was not read; "
                "name its target with --memory, or list it in ignore_notes",
            )
        return False

    def _real(self, path: Path) -> Path:
        if os.path.islink(path):
            return real_path(path)
        return self._real_folder(path.parent) / path.name

    def _real_folder(self, folder: Path) -> Path:
        if folder not in self._real_folders:
            self._real_folders[folder] = real_path(folder)
        return self._real_folders[folder]

    def _is_ignored(self, path: Path) -> bool:
        return self._ignored is not None and self._ignored(file_name(path, self.project))

    def unreadable(self, folder: Path, error: OSError) -> None:
        if not self._is_ignored(folder):
            self.fail(folder, f"cannot be read: {error.strerror}")


def _is_skill_material(origin: Origin) -> bool:
    if origin.layout is None or origin.layout.holds != "skills":
        return False
    path = origin.path.as_posix()
    found = layouts.match(path, anywhere=True)
    return bool(found and found.folder and layouts.is_skill_material(path, found.folder))
