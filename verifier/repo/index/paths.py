"""Every file and folder that exists or once did, and where the vanished ones went."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from verifier.filetypes import (
    CODE_EXTENSIONS,
    GENERATED_FOLDERS,
    base_name,
    extension,
    parent,
)
from verifier.repo import lookups
from verifier.repo.cache import Cache
from verifier.repo.git.blobs import Blobs
from verifier.repo.history.log import Change, History, Revision
from verifier.repo.history.renames import Move, Moves
from verifier.repo.index.names_of_paths import NamesOfPaths, folders_of, loosely
from verifier.repo.index.names_of_paths import ancestors as ancestors
from verifier.repo.lookups import record, remembered
from verifier.repo.tree import Tree

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_OUTPUT_FOLDERS = {"build", "out", "output", "target", "obj", "tmp", "temp", "logs", "cache"}
_MAX_HOPS = 20
_MANY_DELETIONS = 4
_ONE_MIGRATION = 14 * 86_400  # seconds in which a folder may be emptied, a file at a time
_WHOLE_FOLDER = 3  # files
_FOLDER_SAMPLE = 40  # files whose moves vote on where their folder went


@dataclass(frozen=True, slots=True)
class Departure:
    """How a path left the tree."""

    revision: Revision | None  # None when history does not show it
    born: int
    successor: str | None = None
    certain: bool = False
    merged: bool = False  # the successor holds other things as well
    last_place: str | None = None  # where it had moved to when it was deleted


class Paths(Set[str]):
    """A set that records what is asked of it."""

    def __init__(self, paths: set[str]) -> None:
        self._paths = paths

    def __contains__(self, path: object) -> bool:
        record((lookups.PATH, str(path)))
        return path in self._paths

    def __iter__(self) -> Iterator[str]:
        record(lookups.ALL_PATHS)
        return iter(self._paths)

    def __len__(self) -> int:
        record(lookups.ALL_PATHS)
        return len(self._paths)

    @classmethod
    def _from_iterable(cls, paths: Iterable[str]) -> set[str]:  # type: ignore[override]
        return set(paths)


class PathIndex:
    def __init__(self, tree: Tree, history: History, blobs: Blobs, cache: Cache) -> None:
        self._history = history
        self._blobs = blobs
        self._moves = Moves(blobs, cache)
        self._files = tree.entries
        self._folders = folders_of(self._files)
        self._gone_files = {p for p in history.by_path if p not in self._files} - self._folders
        folders = folders_of(self._gone_files) - self._folders
        self._gone_folders = {path for path in folders if path not in self._files}
        self.files, self.portals, self.folders = tree.files, tree.portals, Paths(self._folders)
        self.gone_files, self.gone_folders = Paths(self._gone_files), Paths(self._gone_folders)

    def exists(self, path: str) -> bool:
        record((lookups.PATH, path))
        return path in self._files or path in self._folders

    def is_gone(self, path: str) -> bool:
        record((lookups.PATH, path))
        return path in self._gone_files or path in self._gone_folders

    def is_folder(self, path: str) -> bool:
        return path in self.folders or path in self._gone_folders or path in self.portals

    @lookups.index
    def _names(self) -> NamesOfPaths:
        return NamesOfPaths([*self._files, *self._folders, *self._gone_files, *self._gone_folders])

    @property
    def everything(self) -> list[str]:
        record(lookups.ALL_PATHS)
        return self._names.paths

    def named(self, name: str) -> list[str]:
        """Present and former paths with this last part, whatever its letter case."""
        record((lookups.NAME, loosely(name)))
        return self._names.named(loosely(name))

    def with_stem(self, name: str) -> list[str]:
        record((lookups.STEM, name))
        return self._names.with_stem(name)

    def named_like(self, pattern: re.Pattern[str]) -> list[str]:
        """Present and former paths whose whole last part matches. The pattern has no flags."""
        record((lookups.NAMES_LIKE, pattern.pattern))
        return self._names.named_like(pattern)

    def below(self, folder: str) -> list[str]:
        """Present and former paths, at any depth."""
        record((lookups.BELOW, folder))
        return self._names.below(folder) if folder else self.everything

    def matching(self, glob: str) -> tuple[list[str], list[str]]:
        """The present paths that end like the glob, and the former ones."""
        record((lookups.GLOB, glob))
        found = self._names.matching(glob)
        gone = {path for path in found if path in self._gone_files or path in self._gone_folders}
        return [path for path in found if path not in gone], sorted(gone)

    def born(self, path: str) -> int:
        return min(map(self._history.born, self._former_files(path) or [path]))

    @remembered
    def _former_files(self, folder: str) -> list[str]:
        """Of a folder that is gone."""
        below = self.below(folder) if folder in self.gone_folders else []
        return [path for path in below if path in self._gone_files]

    @remembered
    def left_in(self, path: str) -> Revision | None:
        deletions = filter(None, map(self._history.deletion, self._former_files(path) or [path]))
        return min((d.revision for d in deletions), key=lambda r: r.age, default=None)

    @remembered
    def departure(self, path: str) -> Departure:
        left = Departure(self.left_in(path), self.born(path))
        place, certain, merged, seen = path, True, False, {path}
        while len(seen) <= _MAX_HOPS:
            move = self._step(place)
            if move is None and (move := self._merger(place)):
                merged = True
            if move is None or move.path in seen:
                break
            place, certain = move.path, certain and move.certain
            if self.exists(place):
                return replace(left, successor=place, certain=certain, merged=merged)
            seen.add(place)
        return left if place == path else replace(left, last_place=place)

    def next_place(self, path: str) -> str | None:
        deletion = self._history.deletion(path)
        move = self._moves.of(deletion) if deletion else None
        return move.path if move else None

    @remembered
    def _step(self, path: str) -> Move | None:
        if path in self.gone_folders:
            return self._folder_step(path)
        deletion = self._history.deletion(path)
        return deletion and (self._moves.of(deletion) or self._returned(deletion))

    def _merger(self, path: str) -> Move | None:
        deletion = None if path in self.gone_folders else self._history.deletion(path)
        return deletion and self._moves.merger(deletion)

    def _returned(self, deletion: Change) -> Move | None:
        """A move in two steps: copied in one commit, deleted in another."""
        history, time = self._history, deletion.revision.time
        versions = {
            path: history.version_at(path, max(time, history.born(path))) or self.files[path]
            for path in self.named(base_name(deletion.path))
            if path in self.files
        }
        return self._moves.best(deletion, versions, False)

    def _folder_step(self, folder: str) -> Move | None:
        """Where most of its files went, keeping their places in it."""
        last = self.left_in(folder)
        every = self._former_files(folder)
        since = last.time - _ONE_MIGRATION if last else 0
        latest = [path for path in every if (left := self.left_in(path)) and left.time >= since]
        at_once = [path for path in latest if self.left_in(path) is last]
        if len(at_once) >= _WHOLE_FOLDER or last is None or not last.id:
            latest = at_once
        # The last commit may only have swept up what an earlier move left behind.
        return self._voted(folder, latest) or (
            self._voted(folder, every) if len(every) > len(latest) else None
        )

    def _voted(self, folder: str, files: list[str]) -> Move | None:
        # Spread out, since the first files alone may all lie in one subfolder.
        files = files[:: max(1, len(files) // _FOLDER_SAMPLE)][:_FOLDER_SAMPLE]
        votes: Counter[str | None] = Counter()
        voters = len(files)
        for path in files:
            move, tail = self._step(path), path[len(folder) :]
            if move and move.path.startswith(f"{folder}/"):
                voters -= 1  # an earlier name of another of its files
            elif move:
                below = move.path.rsplit("/", tail.count("/"))[0]
                kept_its_place = parent(move.path) == parent(below + tail)
                votes[below if kept_its_place and "/" in move.path else None] += 1
        winner, count = votes.most_common(1)[0] if votes else (None, 0)
        if winner is None or not self.is_folder(winner):
            return None
        same_name = base_name(winner) == base_name(folder)
        if count * 3 < votes.total() * 2 or count * (4 if same_name else 2) < voters:
            return None  # split up, or mostly deleted
        if folder.startswith(f"{winner}/") and count < voters:
            return None
        # Files scattered into a folder of other things do not make it the same folder.
        whole = count == votes.total() and count * 2 > voters
        return Move(winner, whole and (same_name or count >= _WHOLE_FOLDER))

    def is_ignored(self, path: str) -> bool:
        """By the repository's own ignore files, so that the answer is the same on any machine."""
        if not GENERATED_FOLDERS.isdisjoint(path.split("/")):
            return True
        return self._matches_rule(path) and not self._is_overruled(path)

    def _is_overruled(self, path: str) -> bool:
        """A rule meant for a binary such as `api` also covers a folder of tracked sources."""
        kind = extension(path)
        folder = next((above for above in ancestors(path) if above in self.folders), None)
        if folder is None or kind not in CODE_EXTENSIONS:
            return False
        below = self.below(folder)[:_FOLDER_SAMPLE]
        return any(
            p in self.files and extension(p) == kind and self._matches_rule(p) for p in below
        )

    def _matches_rule(self, path: str) -> bool:
        for folder in (*ancestors(path), ""):
            prefix = f"{folder}/" if folder else ""
            if f"{prefix}.gitignore" in self.files:
                rules, rest = self._rules(f"{prefix}.gitignore"), path[len(prefix) :]
                verdict = rules.check_file(rest).include
                if verdict is None and ("." not in base_name(rest)[1:] or self.is_folder(path)):
                    verdict = rules.check_file(f"{rest}/any").include
                if verdict is not None:
                    return verdict
        return False

    def comes_and_goes(self, path: str) -> bool:
        """A scratch file or folder: one file of it was added and deleted again and again."""
        folder = next(
            (above for above in reversed([*ancestors(path)]) if self.is_gone(above)), path
        )
        return self._is_scratch(folder)

    @remembered
    def _is_scratch(self, path: str) -> bool:
        files = self._former_files(path) or [path]
        changes = (self._history.by_path.get(file, ()) for file in files)
        return any(sum(not change.new for change in each) >= _MANY_DELETIONS for each in changes)

    def held_ignored_files(self, folder: str) -> bool:
        """A folder that left git, but that running or building the project brings back."""
        if folder in self.gone_folders and base_name(folder) in _OUTPUT_FOLDERS:
            return True
        rules = self._blobs.read(self.files.get(".gitignore", "")) or b""
        if any(
            line.lstrip(b"/").startswith(f"{folder}/".encode(errors="replace"))
            for line in rules.splitlines()
        ):
            return True
        last = self.left_in(folder)
        files = [path for path in self._former_files(folder) if self.left_in(path) is last]
        return bool(files) and all(map(self.is_ignored, files))

    @remembered
    def _rules(self, file: str) -> GitIgnoreSpec:
        from pathspec import GitIgnoreSpec

        lines = (self._blobs.read(self.files[file]) or b"").decode(errors="replace").splitlines()
        # Git tolerates a dangling backslash or a lone "!"; the library does not.
        usable = [line for line in lines if line.strip("! ") and not line.rstrip().endswith("\\")]
        return GitIgnoreSpec.from_lines(usable)
