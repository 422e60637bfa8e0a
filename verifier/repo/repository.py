"""One repository as it is now and as it was. Everything is read on first use, and once."""

from __future__ import annotations

from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from verifier.model import RepositoryError, RepoState, UsageError
from verifier.repo import lookups
from verifier.repo import tree as trees
from verifier.repo.cache import Cache, Caches
from verifier.repo.git.blobs import Blobs
from verifier.repo.git.checkout import Checkout, find_checkout
from verifier.repo.git.damage import GAP, Damage
from verifier.repo.git.fetch import fetch as fetch
from verifier.repo.git.process import Git
from verifier.repo.history.log import MAX_COMMITS, History, Revision, uncommitted_revision
from verifier.repo.history.reader import LogReader, Way

if TYPE_CHECKING:  # imported on first use: a run that finds nothing changed needs none of them
    from verifier.repo.code import Code
    from verifier.repo.index.paths import PathIndex
    from verifier.repo.index.words import WordIndex
    from verifier.repo.names import Names
    from verifier.repo.programs import Programs

_MAX_NOTE_BYTES = 16_000_000  # above the note limit, which has the clearer message
_MAX_UNMERGED_COMMITS = 300

# These never change, or record their own keys. Any other public name records the key given
# below or, failing that, "everything": what nobody thought about is slow, and never wrong.
_NEED_NO_KEY = frozenset(
    {"root", "top", "prefix", "ref", "on_disk", "remote_url", "inside", "blobs", "caches"}
    | {"tree", "read", "history", "path_index", "code", "names", "programs"}
)
_KEYS = {
    **dict.fromkeys(("commit", "refs", "log"), lookups.ALL_COMMITS),
    "paths": lookups.ALL_PATHS,
    "reverts": lookups.REVERTS,
    "unmerged": lookups.UNMERGED,
    "unmerged_words": lookups.UNMERGED,
}


class Repository:
    """`root` may be a subfolder: `paths` and `read` start there, all else at the top."""

    def __init__(self, root: Path, *, ref: str | None = None, cache_dir: Path | None = None):
        self._open(root, ref, cache_dir)

    def _open(self, root: Path, ref: str | None, cache_dir: Path | None) -> None:
        if not root.is_dir():
            raise RepositoryError(f"{root} is not a folder")
        checkout = find_checkout(root, ref)
        if ref and not checkout:
            raise UsageError(f"cannot check ref {ref}: {root} is not a git repository")
        self.__dict__.clear()
        self.root, self.ref, self._cache_dir = root, ref, cache_dir
        self.checkout: Checkout | None = checkout
        self.git: Git | None = checkout.git if checkout else None
        self.top: Path = checkout.top if checkout else root.resolve()
        self.prefix: str = checkout.prefix if checkout else ""
        self.commit: str | None = checkout.commit if checkout else None
        self.remote_url = checkout.config.get("remote.origin.url") if checkout else None
        self.on_disk = not (ref or (checkout and checkout.bare))
        self.blobs = Blobs(self.git, bool(checkout and checkout.partial))
        self.caches = Caches(cache_dir, str(self.top))
        self.log = LogReader(self.git, self.caches["commits"]) if self.git else None
        self._damage = Damage(self.blobs, self.caches)

    if not TYPE_CHECKING:  # which would then take any name for an attribute

        def __getattribute__(self, name):
            if name not in _NEED_NO_KEY and name[0] != "_":
                lookups.record(_KEYS.get(name, lookups.EVERYTHING))
            return object.__getattribute__(self, name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if "code" in self.__dict__:
            self.code.close()
        self.blobs.close()
        self._damage.save()
        self.caches.save()

    def refresh(self) -> None:
        """Sees the repository as it is by now. The indexes catch up from their caches."""
        self.close()
        self._open(self.root, self.ref, self._cache_dir)

    def index_cache(self, name: str) -> Cache:
        """For what is void once the clone has gained history or objects."""
        return self.caches[f"{name} {self.ref} {self.checkout and self.checkout.depth_stamp()}"]

    def review_damage(self) -> None:
        """Voids the caches if objects have returned that earlier runs could not read."""
        self._damage.review(lambda: self.history)

    @lookups.index
    def tree(self) -> trees.Tree:
        if self.git is None:
            return trees.plain_folder(self.top, self.blobs)
        if self.on_disk:
            return trees.working_tree(self.git, self.commit, self.top, self.blobs)
        return trees.committed_tree(self.git, self.commit) if self.commit else trees.Tree()

    @property
    def state(self) -> RepoState:
        """Damage comes to light as objects are read, so it is worth asking again afterwards."""
        if self.checkout is None:
            gap = "this folder is not a git repository, so nothing in it can be shown to be gone"
            return RepoState(history_gap=f"{gap}: missing names are suspect or unknown, not stale")
        return RepoState(
            commit=self.commit,
            branch=self.checkout.branch,
            dirty=bool(self.tree.uncommitted),
            busy=self.checkout.operation() if self.on_disk else None,
            history_gap=self.checkout.history_gap() or (GAP if self._damage.found else None),
        )

    @cached_property
    def paths(self) -> Collection[str]:
        if not self.prefix:
            return self.tree.entries.keys()
        skip = len(self.prefix)
        return {path[skip:] for path in self.tree.entries if path.startswith(self.prefix)}

    def read(self, path: str) -> bytes:
        content = self.blobs.read(self.tree.files.get(self.prefix + path, ""), _MAX_NOTE_BYTES)
        if content is None:
            raise FileNotFoundError(f"{path} is a link, is too large or is not in this clone")
        return content

    def inside(self, path: Path) -> str | None:
        """The path from the top, for an absolute path that lies in the repository."""
        for top, prefix in ((self.top, ""), (self.root, self.prefix)):
            if path.is_relative_to(top):
                relative = path.relative_to(top).as_posix()
                return prefix.rstrip("/") if relative == "." else prefix + relative
        return None

    @lookups.index
    def history(self) -> History:
        uncommitted = [uncommitted_revision(self.tree.uncommitted)] if self.git else []
        if not (self.checkout and self.log and self.commit):
            return History(uncommitted, complete=False)
        recent, older = self.log.whole(self.commit, self.index_cache("history"))
        if not (self.log.readable or self.checkout.partial):
            self._damage.history_ends(sum(1 + len(revision.changes) for revision in recent))
        count = len(recent) + len(older.revisions if older else ())
        whole = self.log.readable and count < MAX_COMMITS and not self.checkout.history_gap()
        return History(uncommitted + recent, older, complete=whole)

    def way_from(self, earlier: str) -> Way | None:
        """From that commit to this one. None if it is long or cannot be told."""
        if self.log and self.commit and earlier:
            return self.log.way(earlier, self.commit)
        return None if self.commit or earlier else Way([], [])

    @lookups.index
    def reverts(self) -> list[str]:
        return self.read_reverts(self.commit) if self.commit else []

    def read_reverts(self, *selection: str) -> list[str]:
        """Each commit that reverts another, as its id and its message."""
        options = ("--fixed-strings", "--grep=This reverts commit", "--format=%x00%H %B")
        listing = self.git.attempt("rev-list", *options, *selection, "--")[0] if self.git else b""
        return listing.decode(errors="replace").split("\0")[1:]

    @lookups.index
    def unmerged_commits(self) -> list[Revision]:
        """Recent work on other branches."""
        if not (self.log and self.commit) or set(self.refs.values()) <= {self.commit}:
            return []
        selection = (f"--max-count={_MAX_UNMERGED_COMMITS}", "--branches", "--remotes")
        return self.log.listed(*selection, f"^{self.commit}")

    @lookups.index
    def unmerged(self) -> History:
        if self.log:
            self.log.read_changes(self.unmerged_commits)
        return History(self.unmerged_commits, recorded=False)

    @lookups.index
    def unmerged_words(self) -> WordIndex[str]:
        from verifier.repo.index.file_words import FileWords
        from verifier.repo.index.words import WordIndex

        newest = {path: changes[0].new for path, changes in self.unmerged.by_path.items()}
        cache = self.index_cache("unmerged words")
        return WordIndex(FileWords(newest, self.blobs), cache, recorded=False)

    @cached_property
    def refs(self) -> dict[str, str]:
        """Commit ids by full ref name."""
        if self.git is None:
            return {}
        listing = self.git.attempt("for-each-ref", "--format=%(refname) %(objectname)")[0]
        return dict(line.split(" ", 1) for line in listing.decode(errors="replace").splitlines())

    @lookups.index
    def path_index(self) -> PathIndex:
        from verifier.repo.index.paths import PathIndex

        return PathIndex(self.tree, self.history, self.blobs, self.caches["moves"])

    @lookups.index
    def code(self) -> Code:
        from verifier.repo.code import Code

        return Code(self)

    @lookups.index
    def names(self) -> Names:
        from verifier.repo.names import Names

        return Names(self.code)

    @lookups.index
    def programs(self) -> Programs:
        from verifier.repo.programs import Programs

        return Programs(self.names, self.path_index)

    def commits_since(self, ref: str) -> frozenset[str]:
        if not (self.checkout and self.git and self.commit):
            raise UsageError(f"cannot compare with {ref}: {self.root} has no commits")
        base = self.checkout.resolve(ref)
        return frozenset(
            self.git.output("rev-list", self.commit, f"^{base}", "--").decode().split()
        )

    def last_changed(self, path: str) -> datetime | None:
        """When a file was last committed; None if it has changed since, or never was."""
        changes = self.history.by_path.get(self.prefix + path)
        commit = changes[0].revision.commit if changes else None
        return commit.date if commit else None

    def commits_after(self, date: datetime) -> int:
        moment = date.timestamp()
        return sum(1 for r in self.history.revisions if r.id and r.time > moment)

    def merged_pull_request(self, number: int) -> Revision | None:
        merge, squash = f"Merge pull request #{number} ", f"(#{number})"
        for revision in self.history.revisions:
            if revision.subject.startswith(merge) or revision.subject.endswith(squash):
                return revision
        return None
