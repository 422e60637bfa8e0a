"""The files of the branch that work ends up on, whatever is checked out."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from verifier.repo.repository import Repository
from verifier.repo.tree import committed_tree

_USUAL_NAMES = ("main", "master", "trunk", "develop")
_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/origin/"


class MainBranch:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def name(self) -> str | None:
        """The remote's default, else a usual name, else the only branch."""
        git, refs = self._repository.git, self._repository.refs
        names = list(_USUAL_NAMES)
        if git and f"{_REMOTE}HEAD" in refs:
            default = git.attempt("symbolic-ref", "--quiet", f"{_REMOTE}HEAD")[0]
            names.insert(0, default.decode(errors="replace").strip().removeprefix(_REMOTE))
        local = [ref.removeprefix(_LOCAL) for ref in refs if ref.startswith(_LOCAL)]
        return next(filter(self._tips, names + local * (len(local) == 1)), None)

    @cached_property
    def files(self) -> Mapping[str, str]:
        """Blobs by path, at the later of the local tip and the remote's. Empty if it is unknown."""
        git = self._repository.git
        if not (git and self.name):
            return {}
        tip = git.output("rev-list", "--date-order", "-1", *self._tips(self.name), "--")
        return committed_tree(git, tip.decode().strip()).files

    def has(self, path: str) -> bool:
        """A file or a folder."""
        folder = path.rstrip("/") + "/"
        return path in self.files or any(file.startswith(folder) for file in self.files)

    def _tips(self, name: str) -> list[str]:
        refs = self._repository.refs
        return [refs[ref] for ref in (_LOCAL + name, _REMOTE + name) if ref in refs]
