"""Auto memory that stayed behind under the old name when its repository was moved."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from verifier.lazy_regex import lazy
from verifier.memory import walk
from verifier.memory.auto_memory import AutoMemory
from verifier.memory.folder_names import folder_name
from verifier.memory.load import read_file
from verifier.model import NoteRefusedError, Project

_NOTES_SAMPLED = 40
_FILE = lazy(r"(?a)(?<![\w./~:@-])(?:\./)?((?:[\w.@-]+/)*[\w@-][\w.@-]*\.[A-Za-z]\w{0,5})(?![\w/])")
# Files of these names fit any repository, so they speak neither for nor against one.
_COMMONPLACE = frozenset(
    """__init__ agents api app build cargo changelog ci claude compose config conftest db
    docker-compose go globals index layout lib main manage memory mod models package package-lock
    page pom pyproject readme requirements routes schema server settings setup tsconfig types urls
    utils views vite next tailwind eslint""".split()
)


def stranded_folders(project: Project, auto: AutoMemory, paths: Collection[str]) -> list[Path]:
    """Those named after a former place of the repository, or whose notes name its files."""
    if project.root is None:
        return []
    known = {folder for former in project.former for folder in auto.folders_of(former)}
    ending = folder_name(f"/{project.root.name}")
    return [
        folder
        for folder in auto.folders
        if auto.is_abandoned(folder)
        and (folder in known or _fits(folder, paths, folder.parent.name.endswith(ending)))
        and auto.locate(folder) is None
    ]


def _fits(folder: Path, paths: Collection[str], same_name: bool) -> bool:
    named = _files_named(folder)
    here = {name for name in named if name in paths}
    # A bare name may be shorthand, another note or no file at all, so only a path can miss.
    missing = {name for name in named - here if "/" in name}
    if same_name:
        return bool(here) and len(here) * 2 >= len(missing)
    return len(here) >= 2 and len(here) >= len(missing)


def _files_named(folder: Path) -> set[str]:
    names: set[str] = set()
    for path in islice(walk.note_files(folder), _NOTES_SAMPLED):
        with suppress(NoteRefusedError):
            words = read_file(path)[0].decode(errors="replace").split()
            names.update(_FILE.findall(" ".join(w for w in words if "." in w and len(w) < 300)))
    return {n for n in names if PurePosixPath(n).name.lower().partition(".")[0] not in _COMMONPLACE}
