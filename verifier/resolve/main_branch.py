"""The files of the branch that work ends up on, whatever is checked out."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from verifier.repo import lookups
from verifier.repo.index.names_of_paths import folders_of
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
        lookups.record(lookups.OTHER_REFS)
        with lookups.indexing():
            return self._find_name()

    def _find_name(self) -> str | None:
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
        repository, name = self._repository, self.name
        with lookups.indexing():
            git, head, branch = repository.git, repository.commit, repository.state.branch
            if not (git and name):
                return {}
            tip = git.output("rev-list", "--date-order", "-1", *self._tips(name), "--").decode()
            if tip.strip() == head and not repository.tree.uncommitted:
                return repository.tree.files
        if name == branch and tip.strip() != head:
            lookups.record(lookups.EVERYTHING)  # the next commit here may overtake the remote's
        return committed_tree(git, tip.strip()).files

    @cached_property
    def _folders(self) -> set[str]:
        files = self.files
        with lookups.indexing():
            return folders_of(files)

    def has(self, path: str) -> bool:
        """A file or a folder."""
        lookups.record((lookups.BELOW, path.rstrip("/")))
        return path in self.files or path.rstrip("/") in self._folders

    def _tips(self, name: str) -> list[str]:
        refs = self._repository.refs
        return [refs[ref] for ref in (_LOCAL + name, _REMOTE + name) if ref in refs]
