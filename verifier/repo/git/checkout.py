"""Where a git repository is, what it has checked out, and what it lacks."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from verifier.memory import gitdirs
from verifier.model import RepositoryError, UsageError
from verifier.repo.git.process import Git, decode_path

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisect",
}


@dataclass(slots=True)
class Checkout:
    git: Git
    top: Path
    prefix: str  # of the project's root below the top: empty, or ending in a slash
    git_dir: Path
    common_dir: Path
    bare: bool
    config: dict[str, str]
    commit: str | None = None
    branch: str | None = None

    @property
    def partial(self) -> bool:
        return any(key.endswith((".promisor", ".partialclone")) for key in self.config)

    def resolve(self, ref: str) -> str:
        """Unlike git, prefers a branch to a tag of the same name."""
        branch = ref != "HEAD" and self._commit_of(f"refs/heads/{ref}")
        commit = branch or self._commit_of(ref)
        if commit is None:
            raise UsageError(f"{self.top} has no commit, branch or tag called {ref}")
        return commit

    def has_commit(self, commit: str) -> bool:
        return self._commit_of(commit) is not None

    def _commit_of(self, ref: str) -> str | None:
        output, complaint = self.git.attempt(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}"
        )
        return None if complaint else output.decode().strip()

    def stand_on(self, ref: str | None) -> None:
        if ref:
            self.commit, self.branch = self.resolve(ref), ref
            return
        branch = self.git.begin("symbolic-ref", "--quiet", "HEAD")
        self.commit = self._commit_of("HEAD")
        name = branch.attempt()[0]
        self.branch = name.decode(errors="replace").strip().removeprefix("refs/heads/") or None
        if self.commit is None and not self.git.attempt("rev-parse", "--verify", "-q", "HEAD")[1]:
            raise RepositoryError(f"{self.top} lacks the commit that it has checked out")

    def operation(self) -> str | None:
        return next((name for f, name in _OPERATIONS.items() if (self.git_dir / f).exists()), None)

    def history_gap(self) -> str | None:
        if self.commit is None:
            return (
                "the repository has no commits, so missing names are suspect or unknown, not stale"
            )
        if (self.common_dir / "shallow").exists():
            return (
                "this is a shallow clone: what was removed before its first commit is suspect or "
                "unknown, not stale (`git fetch --unshallow` mends that)"
            )
        if self.partial:
            return (
                "this is a partial clone without old file contents: a removed name is suspect or "
                "unknown, not stale, and an edited file is not followed through a move"
            )
        return None

    def depth_stamp(self) -> str:
        """Changes when the clone gains history or objects without gaining a commit."""
        watched = [self.common_dir / "shallow"]
        if self.partial:
            watched.append(self.common_dir / "objects" / "pack")
        return " ".join(str(path.stat().st_mtime_ns) for path in watched if path.exists())


def find_checkout(root: Path, ref: str | None) -> Checkout | None:
    root = root.resolve()
    top = gitdirs.top_level(root)
    if top is None:
        return None
    bare = not (top / ".git").exists()
    git = Git(top)
    # Naming both outright overrules `core.worktree`, which could point anywhere.
    git.environment["GIT_DIR"] = str(top if bare else top / ".git")
    if not bare:
        git.environment["GIT_WORK_TREE"] = str(top)
    folders = git.begin("rev-parse", "--git-dir", "--git-common-dir")
    settings = git.begin_reading_config()
    git_dir, common_dir = (top / name for name in decode_path(folders.output()).splitlines())
    config = settings()  # before any command that could run what it names
    prefix = "" if root == top else f"{root.relative_to(top).as_posix()}/"
    if prefix and not git.attempt("check-ignore", "-q", "--", f"./{prefix}")[1]:
        return None  # an ignored folder is no part of the repository around it
    checkout = Checkout(git, top, prefix, git_dir, common_dir, bare, config)
    checkout.stand_on(ref)
    return checkout
