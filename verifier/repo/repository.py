"""One repository as it is now and as it was. Everything is read on first use, and once."""

from __future__ import annotations

from collections.abc import Collection
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from verifier.identity import stable_id
from verifier.model import RepositoryError, RepoState, UsageError
from verifier.repo import tree as trees
from verifier.repo.cache import Caches
from verifier.repo.git.blobs import OPAQUE, Blobs
from verifier.repo.git.checkout import Checkout, find_checkout
from verifier.repo.git.damage import GAP, Damage
from verifier.repo.git.fetch import fetch as fetch
from verifier.repo.git.process import Git
from verifier.repo.history.log import (
    MAX_COMMITS,
    History,
    Revision,
    read_revisions,
    uncommitted_revision,
)

if TYPE_CHECKING:  # imported on first use: a run that finds nothing changed needs none of them
    from verifier.repo.code import Code
    from verifier.repo.index.paths import PathIndex
    from verifier.repo.index.words import WordIndex
    from verifier.repo.names import Names
    from verifier.repo.programs import Programs

_MAX_NOTE_BYTES = 16_000_000  # above the note limit, which has the clearer message
_MAX_UNMERGED_COMMITS = 300


class Repository:
    """`root` may be a subfolder: `paths` and `read` start there, all else at the top."""

    def __init__(self, root: Path, *, ref: str | None = None, cache_dir: Path | None = None):
        if not root.is_dir():
            raise RepositoryError(f"{root} is not a folder")
        self.root = root
        self.ref = ref
        self.checkout: Checkout | None = find_checkout(root, ref)
        if ref and not self.checkout:
            raise UsageError(f"cannot check ref {ref}: {root} is not a git repository")
        self.git: Git | None = self.checkout.git if self.checkout else None
        self.top = self.checkout.top if self.checkout else root.resolve()
        self.prefix = self.checkout.prefix if self.checkout else ""
        self.commit = self.checkout.commit if self.checkout else None
        self.on_disk = not (ref or (self.checkout and self.checkout.bare))
        self.blobs = Blobs(self.git, bool(self.checkout and self.checkout.partial))
        self.caches = Caches(cache_dir, str(self.top))
        self._damage = Damage(self.blobs, self.caches)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.blobs.close()
        self._damage.save()
        self.caches.save()

    @cached_property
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
            return self.tree.files.keys()
        skip = len(self.prefix)
        return {path[skip:] for path in self.tree.files if path.startswith(self.prefix)}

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

    @cached_property
    def history(self) -> History:
        revisions = [uncommitted_revision(self.tree.uncommitted)] if self.git else []
        if not (self.checkout and self.git and self.commit):
            return History(revisions, complete=False)
        committed, readable = read_revisions(self.git, self.caches["history"], self.commit)
        if not (readable or self.checkout.partial):
            self._damage.history_ends(sum(1 + len(revision.changes) for revision in committed))
        whole = readable and len(committed) < MAX_COMMITS and not self.checkout.history_gap()
        return History(revisions + committed, whole)

    @cached_property
    def unmerged(self) -> History:
        """Recent work on other branches."""
        if not (self.git and self.commit):
            return History([])
        selection = (f"--max-count={_MAX_UNMERGED_COMMITS}", "--branches", "--remotes")
        cache = self.caches["history"]
        return History(read_revisions(self.git, cache, *selection, f"^{self.commit}")[0])

    @cached_property
    def unmerged_words(self) -> WordIndex[str]:
        from verifier.repo.index.words import index_files

        newest = {path: changes[0].new for path, changes in self.unmerged.by_path.items()}
        return index_files(newest, self.blobs, self.caches["words"])

    @cached_property
    def refs(self) -> dict[str, str]:
        """Commit ids by full ref name."""
        if self.git is None:
            return {}
        listing = self.git.attempt("for-each-ref", "--format=%(refname) %(objectname)")[0]
        return dict(line.split(" ", 1) for line in listing.decode(errors="replace").splitlines())

    @cached_property
    def path_index(self) -> PathIndex:
        from verifier.repo.index.paths import PathIndex

        return PathIndex(self.tree, self.history, self.blobs, self.caches["moves"])

    @cached_property
    def code(self) -> Code:
        from verifier.repo.code import Code
        from verifier.repo.index.removed_words import read_ahead

        if self.git:
            read_ahead(self.git, self.history, self.blobs, self.caches["removed_words"])
        return Code(self.tree.files, self.history, self.blobs, self.caches)

    @cached_property
    def names(self) -> Names:
        from verifier.repo.names import Names

        return Names(self.code)

    @cached_property
    def programs(self) -> Programs:
        from verifier.repo.programs import Programs

        return Programs(self.names, self.path_index)

    @cached_property
    def prose_edits(self) -> dict[str, str]:
        """Markdown files with uncommitted edits, which matter only to the notes that name them."""
        edits = self.tree.uncommitted
        return {p: new for p, old, new in edits if old and new and p.endswith((".md", ".mdc"))}

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever a verdict about this repository could, `prose_edits` aside."""
        self._damage.review(lambda: self.history)
        edits = (c for c in self.tree.uncommitted if c[0] not in self.prose_edits or c[2] == OPAQUE)
        return stable_id(
            repr((self.commit, str(self.root), self.on_disk, self.remote_url, self.refs)),
            repr((self.checkout.branch, self.checkout.depth_stamp())) if self.checkout else "",
            *(part for change in edits for part in change),
        )

    @property
    def remote_url(self) -> str | None:
        return self.checkout.config.get("remote.origin.url") if self.checkout else None

    def commits_since(self, ref: str) -> frozenset[str]:
        if not (self.checkout and self.git and self.commit):
            raise UsageError(f"cannot compare with {ref}: {self.root} has no commits")
        base = self.checkout.resolve(ref)
        return frozenset(
            self.git.output("rev-list", self.commit, f"^{base}", "--").decode().split()
        )

    def last_changed(self, path: str) -> datetime | None:
        """When a file was last committed; None if it has changed since, or never was."""
        time = self._change_times.get(self.prefix + path)
        return None if time is None else datetime.fromtimestamp(time, UTC)

    @cached_property
    def _change_times(self) -> dict[str, int]:
        newest = ((path, changes[0].revision) for path, changes in self.history.by_path.items())
        return {path: revision.time for path, revision in newest if revision.id}

    def commits_after(self, date: datetime) -> int:
        moment = date.timestamp()
        return sum(1 for r in self.history.revisions if r.id and r.time > moment)

    def merged_pull_request(self, number: int) -> Revision | None:
        merge, squash = f"Merge pull request #{number} ", f"(#{number})"
        for revision in self.history.revisions:
            if revision.subject.startswith(merge) or revision.subject.endswith(squash):
                return revision
        return None
