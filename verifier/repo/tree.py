"""Which files there are now: a commit, with the working tree's changes laid over it."""

from __future__ import annotations

import hashlib
import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

from verifier.filetypes import DEPENDENCY_FOLDERS, parent
from verifier.identity import stable_id
from verifier.model import RepositoryError
from verifier.repo import lookups
from verifier.repo.git.blobs import MAX_FILE_BYTES, Blobs
from verifier.repo.git.blobs import OPAQUE as OPAQUE
from verifier.repo.git.process import Git, decode_path
from verifier.repo.lookups import record

MAX_FILES_WITHOUT_GIT = 200_000


class Files(Mapping[str, str]):
    """Blob ids by path. It records what is asked of it."""

    def __init__(self, entries: dict[str, str]) -> None:
        self._entries = entries

    def __getitem__(self, path: str) -> str:
        record((lookups.FILE, path))
        return self._entries[path]

    def __contains__(self, path: object) -> bool:
        record((lookups.PATH, str(path)))
        return path in self._entries

    def __iter__(self) -> Iterator[str]:
        record(lookups.ALL_PATHS)
        return iter(self._entries)

    def __len__(self) -> int:
        record(lookups.ALL_PATHS)
        return len(self._entries)


class Tree:
    def __init__(self) -> None:
        self.entries: dict[str, str] = {}  # for indexes; all else uses `files`
        self.files = Files(self.entries)
        self.portals: set[str] = set()  # submodules and symlinks
        self._uncommitted: list[tuple[str, str, str]] = []

    @property
    def uncommitted(self) -> list[tuple[str, str, str]]:
        """Each as its path, old blob and new blob."""
        record(lookups.UNCOMMITTED)
        return self._uncommitted


def committed_tree(git: Git, commit: str) -> Tree:
    tree = Tree()
    for entry in decode_path(git.output("ls-tree", "-rz", "--full-tree", commit)).split("\0")[:-1]:
        facts, _, path = entry.partition("\t")
        if facts.startswith("100"):
            tree.entries[path] = facts[12:]
        else:
            tree.entries[path] = OPAQUE
            tree.portals.add(path)
    return tree


def working_tree(git: Git, commit: str | None, top: Path, blobs: Blobs) -> Tree:
    options = ("--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=all")
    status = git.begin("status", *options)
    tree = committed_tree(git, commit) if commit else Tree()
    entries = decode_path(status.output()).split("\0")[:-1]
    _lay_over(tree, top, [entry[3:].rstrip("/") for entry in entries], blobs)
    return tree


def plain_folder(top: Path, blobs: Blobs) -> Tree:
    tree = Tree()
    _lay_over(tree, top, list(_walk(top)), blobs)
    return tree


def _walk(top: Path) -> Iterator[str]:
    count = 0
    for folder, subfolders, names in os.walk(top):
        closed = [n for n in subfolders if os.path.islink(os.path.join(folder, n))]
        subfolders[:] = [n for n in subfolders if n not in DEPENDENCY_FOLDERS and n != ".git"]
        count += len(names)
        if count > MAX_FILES_WITHOUT_GIT:
            raise RepositoryError(f"{top} is no git repository and has over {count} files")
        base = Path(folder).relative_to(top)
        yield from ((base / name).as_posix() for name in names + closed)


def _lay_over(tree: Tree, top: Path, paths: list[str], blobs: Blobs) -> None:
    """Bring the given paths up to what is on disk."""
    folders = {top / folder for folder in map(parent, paths)}
    real = {folder for folder in folders if os.path.realpath(folder) == str(folder)}
    now = {  # below a folder that has become a symlink, nothing is ours
        path: _identify(top, path, blobs) if top / parent(path) in real else ""
        for path in sorted(set(paths))
    }
    vanished = [tree.entries[path] for path, new in now.items() if not new and path in tree.entries]
    lacking = set(vanished) - blobs.sizes(vanished).keys() - {OPAQUE}
    for path, new in now.items():
        old = tree.entries.get(path, "")
        if not new and old in lacking:
            continue  # nobody deleted it: this clone could not check it out
        if new == OPAQUE and not (top / path).is_symlink() and (top / path).is_dir():
            # A folder where a file was, unless it is a repository of its own.
            new = OPAQUE if (top / path / ".git").exists() else ""
        if new == OPAQUE:
            tree.portals.add(path)
        elif new:
            blobs.on_disk[new] = top / path
        if new:
            tree.entries[path] = new
        else:
            tree.entries.pop(path, None)
        tree.uncommitted.append((path, old, new))


def _identify(top: Path, path: str, blobs: Blobs) -> str:
    """An id for a file's content; empty when there is no such file."""
    file = top / path
    try:
        status = file.lstat()
        if not stat.S_ISREG(status.st_mode):
            return OPAQUE
        if status.st_size > MAX_FILE_BYTES or not DEPENDENCY_FOLDERS.isdisjoint(path.split("/")):
            return "w" + stable_id(path, status.st_size, status.st_mtime_ns)
        content = file.read_bytes()
        blob = "w" + hashlib.sha256(content).hexdigest()[:40]
        blobs.keep(blob, content)  # the file may be saved again while we work
        return blob
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError:
        return OPAQUE
