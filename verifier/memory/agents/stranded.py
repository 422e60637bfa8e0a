"""Auto memory that stayed behind under the old name when its repository was moved."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from verifier.lazy_regex import lazy
from verifier.memory.agents.auto_memory import AutoMemory
from verifier.memory.agents.folder_names import folder_name, may_lie_below
from verifier.memory.gitdirs import children
from verifier.memory.load import read_file
from verifier.memory.search import walk
from verifier.model import NoteRefusedError, Project
from verifier.settings import Settings

_NOTES_SAMPLED = 40
# Where removable disks and shares are mounted, and how many folders down.
DISK_PLACES = {"/Volumes": 1, "/mnt": 1, "/media": 2, "/run/media": 2}
_FILE = lazy(r"(?a)(?<![\w./~:@-])(?:\./)?((?:[\w.@-]+/)*[\w@-][\w.@-]*\.[A-Za-z]\w{0,5})(?![\w/])")
# Files of these names fit any repository, so they speak neither for nor against one.
_COMMONPLACE = frozenset(
    """__init__ agents api app build cargo changelog ci claude compose config conftest db
    docker-compose go globals index layout lib main manage memory mod models package package-lock
    page pom pyproject readme requirements routes schema server settings setup tsconfig types urls
    utils views vite next tailwind eslint""".split()
)


def is_out_of_sight(folder: Path, settings: Settings) -> bool:
    """Whether this memory's repository may be missing only from here: in a container that does not
    mount it, or on a disk that is away."""
    if not settings.host_checks:
        return True
    name = folder.parent.name
    for place, depth in DISK_PLACES.items():
        if may_lie_below(name, place):
            disks = [Path(place)]
            for _ in range(depth):
                disks = [e for d in disks for e in children(d) if may_lie_below(name, str(e))]
            return not any(map(children, disks))
    return False


def stranded_folders(
    project: Project, auto: AutoMemory, paths: Collection[str], settings: Settings
) -> list[Path]:
    """Those named after a former place of the repository, or whose notes name its files."""
    if project.root is None:
        return []
    known = {folder for former in project.former for folder in auto.folders_of(former)}
    ending = folder_name(f"/{project.root.name}")

    def seems_ours(folder: Path) -> bool:
        same_name = folder.parent.name.endswith(ending)
        return not is_out_of_sight(folder, settings) and _fits(folder, paths, same_name)

    return [
        folder
        for folder in auto.folders
        if auto.is_abandoned(folder)
        and (folder in known or seems_ours(folder))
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
