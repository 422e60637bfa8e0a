"""Which projects a run is about."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from verifier.identity import stable_id
from verifier.memory import gitdirs, pathmap
from verifier.memory.agents import layouts
from verifier.memory.agents.auto_memory import AutoMemory, gemini_folders
from verifier.memory.load import real_path
from verifier.memory.search import walk
from verifier.model import Project, UsageError
from verifier.settings import Settings

USER_LEVEL = Project(root=None, key="user", label="user")
ORPHAN_KEY = "orphaned--"  # no key made from a folder's name has two dashes in a row
_MANIFESTS = (".verify-memory.toml", "pyproject.toml", "package.json", "Cargo.toml", "go.mod")


def find_projects(settings: Settings, cwd: Path) -> list[Project]:
    auto = AutoMemory(settings.path_map)
    cwd = real_path(cwd)
    memory = tuple(Path(os.path.abspath(cwd / path)) for path in settings.memory)
    if memory and settings.all:
        raise UsageError("--memory names the notes of one project, so it cannot go with --all")
    for path in memory:
        if not os.path.lexists(path):
            raise UsageError(f"--memory {path}: no such file or folder")
    root = _named_root(cwd / settings.repo) if settings.repo else _root_around(cwd, auto)
    if memory:
        root = root or _root_of_memory(memory[0], cwd, auto)
        project = project_at(root, settings) if root else _without_repository(memory[0], "notes-")
        return [replace(project, memory=memory)]
    if root and not settings.all:
        return [project_at(root, settings)]
    projects: dict[str, Project] = {}
    for project in _every_project(root if settings.repo else None, settings, auto):
        projects.setdefault(project.key, project)
    return list(projects.values())


def is_orphan(project: Project) -> bool:
    """Memory whose repository is gone. Its label is the repository's former path, if known."""
    return project.key.startswith(ORPHAN_KEY)


def orphan_key(folder: Path) -> str:
    return _without_repository(folder, ORPHAN_KEY).key


def _named_root(path: Path) -> Path:
    root = real_path(path)
    if not os.path.isdir(root):
        reason = "not a folder" if os.path.exists(root) else "no such folder"
        raise UsageError(f"--repo {path}: {reason}")
    root = root.parent if root.name == ".git" else root
    if gitdirs.is_home_or_above(root):
        raise UsageError(
            f"--repo {path}: a home folder is not checked as a repository; name a project in it, "
            "or use --all"
        )
    return root


def _root_around(folder: Path, auto: AutoMemory) -> Path | None:
    if top := gitdirs.top_level(folder):
        return top
    if folder.is_relative_to(auto.config):
        return None
    for candidate in (folder, *folder.parents):
        if gitdirs.is_home_or_above(candidate):
            break
        if _looks_like_project(candidate) or auto.folders_of(candidate):
            return candidate
    return None


def _looks_like_project(folder: Path) -> bool:
    if folder.name == "memory" or (folder.parent == gitdirs.home() and folder.name[0] == "."):
        return False
    if any(part in (".claude", ".serena") for part in folder.parts[-3:]):
        return False
    places = ("/".join(row.parts).rstrip("/*") for row in layouts.LAYOUTS if _marks_project(row))
    return any(os.path.exists(folder / name) for name in (*_MANIFESTS, *places, "memory/MEMORY.md"))


def _marks_project(row: layouts.Layout) -> bool:
    return not row.is_user_level and row.agent != "Any"


def _root_of_memory(path: Path, cwd: Path, auto: AutoMemory) -> Path | None:
    path = real_path(path)
    for folder in auto.folders:
        if path.is_relative_to(real_path(folder)):
            owner = auto.locate(folder)
            if owner is None or gitdirs.is_home_or_above(owner):
                return None
            return gitdirs.top_level(owner) or owner
    if path.is_relative_to(auto.config):
        return None
    if root := _root_around(path if os.path.isdir(path) else path.parent, auto):
        return root
    return cwd if cwd in path.parents and not gitdirs.is_home_or_above(cwd) else None


def project_at(root: Path, settings: Settings) -> Project:
    top = gitdirs.top_level(root) or root
    entry = next((each for each in settings.projects if real_path(each.repo) == root), None)
    ref = settings.ref or (entry.ref if entry else None)
    return Project(
        root=root,
        key=key_of(shared_root(root, settings)),
        label=str(root),
        memory=entry.memory if entry else (),
        ref=ref or ("HEAD" if gitdirs.is_bare(top) else None),
    )


def shared_root(root: Path, settings: Settings) -> Path:
    """The same folder in the main worktree."""
    top = gitdirs.top_level(root) or root
    return gitdirs.main_worktree(top, settings.path_map) / root.relative_to(top)


def is_users_own(root: Path, settings: Settings) -> bool:
    """The user's settings list it, or it has auto memory. No repository can bring that about."""
    listed = any(real_path(entry.repo) == root for entry in settings.projects)
    return listed or os.path.isdir(AutoMemory(settings.path_map).default_folder(root))


def key_of(root: Path) -> str:
    return _key(root.name, root)


def _without_repository(memory: Path, prefix: str, label: str | None = None) -> Project:
    name = memory.parent.name if memory.name == "memory" else memory.name
    key = prefix + _key(name, real_path(memory))
    return Project(root=None, key=key, label=label or str(memory), memory=(memory,))


def _key(name: str, path: Path) -> str:
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", name)[-40:].strip("-") or "project"
    return f"{readable}-{stable_id(str(path))[:8]}"


def _every_project(named: Path | None, settings: Settings, auto: AutoMemory) -> Iterator[Project]:
    if named:
        yield project_at(named, settings)
    for entry in settings.projects:
        if gitdirs.is_home_or_above(real_path(entry.repo)):
            raise UsageError(f"projects: {entry.repo} is a home folder, not a repository")
        yield project_at(real_path(entry.repo), settings)
    owners = {folder: auto.locate(folder) for folder in auto.folders if walk.holds_notes(folder)}
    gemini = gemini_folders(settings.path_map)
    owners |= {folder: owner for folder, owner in gemini.items() if walk.holds_notes(folder)}
    for folder, owner in owners.items():
        if owner is None or not os.path.isdir(owner):
            former = str(owner) if owner else auto.former_path(folder)
            yield _without_repository(folder, ORPHAN_KEY, former)
        elif not gitdirs.is_home_or_above(owner):  # else user-level
            for each in (owner, *(auto.sharing(folder, owner) if folder not in gemini else ())):
                yield project_at(main_tree(each, settings), settings)
    for recorded in auto.known_projects:
        owner = pathmap.mapped(recorded, settings.path_map)
        if os.path.isdir(owner / ".claude") and not gitdirs.is_home_or_above(real_path(owner)):
            override = auto.override(real_path(owner))
            if override and override.project_file:
                yield project_at(main_tree(real_path(owner), settings), settings)
    yield USER_LEVEL


def main_tree(folder: Path, settings: Settings) -> Path:
    top = gitdirs.top_level(folder) or folder
    main = gitdirs.main_worktree(top, settings.path_map)
    return main if os.path.exists(main / ".git") else top
