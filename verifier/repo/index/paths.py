"""Every file and folder that exists or once did, and where the vanished ones went."""

from __future__ import annotations

import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from verifier.filetypes import (
    CODE_EXTENSIONS,
    GENERATED_FOLDERS,
    base_name,
    extension,
    parent,
    stem,
)
from verifier.repo.cache import Cache
from verifier.repo.git.blobs import Blobs
from verifier.repo.history.log import Change, History, Revision
from verifier.repo.history.renames import Move, Moves
from verifier.repo.tree import Tree

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_OUTPUT_FOLDERS = {"build", "out", "output", "target", "obj", "tmp", "temp", "logs", "cache"}
_MAX_HOPS = 20
_MANY_DELETIONS = 4
_FOLDER_SAMPLE = 40  # files whose moves vote on where their folder went


@dataclass(frozen=True, slots=True)
class Departure:
    """How a path left the tree."""

    revision: Revision | None  # None when history does not show it
    born: int
    successor: str | None = None
    certain: bool = False


def ancestors(path: str) -> Iterator[str]:
    while path := parent(path):
        yield path


def _folders_of(paths: Iterable[str]) -> set[str]:
    direct = {parent(path) for path in paths} - {""}
    return direct.union(*map(ancestors, direct))


def _loosely(name: str) -> str:
    return (name if name.isascii() else unicodedata.normalize("NFC", name)).lower()


class PathIndex:
    def __init__(self, tree: Tree, history: History, blobs: Blobs, cache: Cache) -> None:
        self.files = tree.files
        self.portals = tree.portals
        self.folders = _folders_of(self.files)
        self._history = history
        self._blobs = blobs
        self._moves = Moves(blobs, cache)
        self.gone_files = history.by_path.keys() - self.files.keys() - self.folders
        self.gone_folders = _folders_of(self.gone_files) - self.folders - self.files.keys()
        self._departures: dict[str, Departure] = {}
        self._ignore_rules: dict[str, GitIgnoreSpec] = {}

    def exists(self, path: str) -> bool:
        return path in self.files or path in self.folders

    def is_gone(self, path: str) -> bool:
        return path in self.gone_files or path in self.gone_folders

    def is_folder(self, path: str) -> bool:
        return path in self.folders or path in self.gone_folders or path in self.portals

    @cached_property
    def everything(self) -> list[str]:
        return sorted([*self.files, *self.folders, *self.gone_files, *self.gone_folders])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = defaultdict(list)
        for path in self.everything:
            index[_loosely(base_name(path))].append(path)
        return index

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = defaultdict(list)
        for path in self.everything:
            index[stem(path)].append(path)
        return index

    def named(self, name: str) -> list[str]:
        """Present and former paths with this last part, whatever its letter case."""
        return self._by_name.get(_loosely(name), [])

    def with_stem(self, name: str) -> list[str]:
        return self._by_stem.get(name, [])

    def born(self, path: str) -> int:
        return min(map(self._history.born, self._gone_below.get(path, [path])))

    @cached_property
    def _gone_below(self) -> dict[str, list[str]]:
        below: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.gone_files):
            for folder in ancestors(path):
                if folder not in self.gone_folders:
                    break
                below[folder].append(path)
        return below

    def left_in(self, path: str) -> Revision | None:
        deletions = filter(None, map(self._history.deletion, self._gone_below.get(path, [path])))
        return min((d.revision for d in deletions), key=lambda r: r.age, default=None)

    def departure(self, path: str) -> Departure:
        if path not in self._departures:
            move = self._folder_move(path) if path in self.gone_folders else self._file_move(path)
            self._departures[path] = Departure(self.left_in(path), self.born(path), *(move or ()))
        return self._departures[path]

    def next_place(self, path: str) -> str | None:
        deletion = self._history.deletion(path)
        move = self._moves.of(deletion) if deletion else None
        return move.path if move else None

    def _file_move(self, path: str) -> Move | None:
        certain = True
        for _ in range(_MAX_HOPS):
            deletion = self._history.deletion(path)
            move = self._moves.of(deletion) if deletion else None
            if move is None:
                return self._returned(deletion) if deletion else None
            path, certain = move.path, certain and move.certain
            if self.exists(path):
                return Move(path, certain)
            if path in self.gone_folders:
                return None
        return None

    def _returned(self, deletion: Change) -> Move | None:
        """A move in two steps: copied in one commit, deleted in another."""
        namesakes = [path for path in self.named(base_name(deletion.path)) if path in self.files]
        return self._moves.best(deletion, {path: self.files[path] for path in namesakes}, False)

    def _folder_move(self, folder: str) -> Move | None:
        last = self.left_in(folder)
        files = self._gone_below[folder]
        files = sorted(files, key=lambda path: self.left_in(path) is not last)[:_FOLDER_SAMPLE]
        votes: Counter[str] = Counter()
        for path in files:
            move, tail = self._file_move(path), path[len(folder) :]
            if move and move.path.endswith(tail):
                votes[move.path.removesuffix(tail)] += 1
        if not votes:
            return None
        winner, count = votes.most_common(1)[0]
        if count * 4 < len(files) or (f"{folder}/".startswith(f"{winner}/") and count < len(files)):
            return None
        # Files scattered into a folder of other things do not make it the same folder.
        whole = count == votes.total() and count * 2 > len(files)
        return Move(winner, whole and (base_name(winner) == base_name(folder) or count > 2))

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
        start = bisect_left(self.everything, f"{folder}/")
        below = (
            p for p in self.everything[start : start + _FOLDER_SAMPLE] if p.startswith(f"{folder}/")
        )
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
        files = self._gone_below.get(folder, [path])[:_FOLDER_SAMPLE]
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
        files = [path for path in self._gone_below.get(folder, ()) if self.left_in(path) is last]
        return bool(files) and all(map(self.is_ignored, files[:_FOLDER_SAMPLE]))

    def _rules(self, file: str) -> GitIgnoreSpec:
        from pathspec import GitIgnoreSpec

        if file not in self._ignore_rules:
            lines = (
                (self._blobs.read(self.files[file]) or b"").decode(errors="replace").splitlines()
            )
            # Git tolerates a dangling backslash or a lone "!"; the library does not.
            usable = [
                line for line in lines if line.strip("! ") and not line.rstrip().endswith("\\")
            ]
            self._ignore_rules[file] = GitIgnoreSpec.from_lines(usable)
        return self._ignore_rules[file]
