"""Which commits were reverted, and which branches were merged."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from verifier.lazy_regex import lazy
from verifier.repo.history.log import Revision
from verifier.repo.repository import Repository

_REVERTS = lazy(r"This reverts commit ([0-9a-f]{7,64})\b")
_PARTLY = lazy(r"(?i)\bpartial|\bpartly\b|\bparts? of\b")
_TRUNKS = ("main", "master", "trunk")
_MERGE_SUBJECT = lazy(
    r"Merge (?:remote-tracking )?branch '(?:origin/)?([^']+)'(?! of )"
    r"|Merge pull request #\d+ from [^/\s]+/(\S+)|Merged in (\S+)|Merge (\S+)(?: into \S+)?$"
)
_FAST_FORWARD = lazy(r"merge (?:origin/)?(\S+): Fast-forward")


class Reversal(NamedTuple):
    revision: Revision
    whole: bool


class Commits:
    """The commits that lead to the one being checked."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def named(self, prefix: str) -> Revision | None:
        return self._repository.history.named(prefix)

    @cached_property
    def _reversals(self) -> dict[str, Reversal]:
        """The newest for each commit."""
        found: dict[str, Reversal] = {}
        for entry in self._repository.reverts:
            if reverting := self.named(entry.partition(" ")[0]):
                for reverted in filter(None, map(self.named, _REVERTS.findall(entry))):
                    found.setdefault(reverted.id, Reversal(reverting, not _PARTLY.search(entry)))
        return found

    def reversal(self, revision: Revision) -> Reversal | None:
        """None also when the revert was reverted, or the commit was made again."""
        undone, step = False, revision
        while (found := self._reversals.get(step.id)) and found.revision.age < step.age:
            undone, step = not undone, found.revision
        if not undone:
            return None
        since = self._repository.history.revisions[: step.age + 1]
        redone = any(r.subject == revision.subject for r in since if r.age < step.age)
        return None if redone else Reversal(step, self._reversals[revision.id].whole)


class Trunk:
    """The history of the branch that others are merged into, local and remote together."""

    def __init__(self, repository: Repository, name: str, refs: dict[str, str]) -> None:
        self._repository = repository
        self.name = name
        self._refs = refs

    @cached_property
    def revisions(self) -> dict[str, Revision]:
        """Newest first."""
        log = self._repository.log
        return {r.id: r for r in log.listed(*self._refs.values())} if log else {}

    @cached_property
    def merges_by_name(self) -> dict[str, Revision]:
        """The newest merge of each branch, as merge commits and the reflog name them."""
        found: dict[str, Revision] = {}
        for revision in self.revisions.values():
            if len(revision.parents) > 1 and (match := _MERGE_SUBJECT.match(revision.subject)):
                name = match[match.lastindex or 1]
                found.setdefault(name, revision)
        return {**self._fast_forwards(), **found}

    def _fast_forwards(self) -> dict[str, Revision]:
        git, local = self._repository.git, f"refs/heads/{self.name}"
        if not (git and local in self._refs):
            return {}
        listing = git.attempt("log", "--walk-reflogs", "--format=%H %gs", local, "--")[0]
        found: dict[str, Revision] = {}
        for line in listing.decode(errors="replace").split("\n"):
            commit, _, action = line.partition(" ")
            if (match := _FAST_FORWARD.match(action)) and commit in self.revisions:
                found.setdefault(match[1], self.revisions[commit])
        return found

    def merge_of(self, tip: str) -> Revision | None:
        """The commit that merged this one, unless it lies on the trunk's own line."""
        return None if tip in self._own_line else self._merges_by_tip.get(tip)

    @cached_property
    def _merges_by_tip(self) -> dict[str, Revision]:
        return {tip: merge for merge in self.revisions.values() for tip in merge.parents[1:]}

    @cached_property
    def _own_line(self) -> set[str]:
        line: set[str] = set()
        for commit in self._refs.values():
            while commit in self.revisions and commit not in line:
                line.add(commit)
                commit = next(iter(self.revisions[commit].parents), "")
        return line

    def squash_of(self, tip: str) -> Revision | None:
        """The commit that left every file which the branch changed as the branch has it."""
        repository = self._repository
        elsewhere = {revision.id: revision for revision in repository.unmerged.revisions}
        outcome: dict[str, str] = {}
        while tip in elsewhere and tip not in self.revisions:
            for change in elsewhere[tip].changes:
                outcome.setdefault(change.path, change.new)
            tip = next(iter(elsewhere[tip].parents), "")
        if not outcome or tip not in self.revisions:
            return None
        arrivals = []
        for path, blob in outcome.items():
            changes = repository.history.by_path.get(path, ())
            landed = (self.revisions.get(c.revision.id) for c in changes if c.new == blob)
            arrival = next((r for r in landed if r and r.age < self.revisions[tip].age), None)
            if arrival is None:
                return None
            arrivals.append(arrival)
        return min(arrivals, key=lambda revision: revision.age)


class Branches:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._trunks: dict[str, Trunk] = {}

    def tips(self, name: str) -> dict[str, str]:
        """Commit ids by ref, of the local branch and of its namesake on origin."""
        refs = self._repository.refs
        wanted = (f"refs/heads/{name}", f"refs/remotes/origin/{name}")
        return {ref: refs[ref] for ref in wanted if ref in refs}

    def trunk(self, named: str = "") -> Trunk | None:
        """The named branch if there is one, else the usual one, else what is checked out."""
        repository = self._repository
        name = next((each for each in (named, *_TRUNKS) if self.tips(each)), None)
        refs = self.tips(name) if name else {"HEAD": repository.commit or ""}
        name = name or repository.state.branch or "HEAD"
        if not all(refs.values()):
            return None
        return self._trunks.setdefault(name, Trunk(repository, name, self.tips(name) or refs))
