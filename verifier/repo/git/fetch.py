"""The one thing that changes a repository: a fetch that the user switched on."""

from __future__ import annotations

import subprocess
from pathlib import Path

from verifier.model import RepositoryError
from verifier.repo.git.checkout import Checkout, find_checkout
from verifier.repo.git.process import decode_path

_TIMEOUT_SECONDS = 300
# Settings that name a program for `fetch` to run. The user's own may stay; a repository's may not.
_PROGRAM_SETTINGS = (
    ".sshcommand",
    ".askpass",
    ".gitproxy",
    ".helper",
    ".uploadpack",
    ".vcs",
    ".alternaterefscommand",
)


def _refspecs(checkout: Checkout, remote: str, branch: str) -> list[str]:
    listed = checkout.git.attempt("config", "--get-all", f"remote.{remote}.fetch")[0]
    configured = decode_path(listed).split()
    if checkout.bare and configured:
        return configured
    if checkout.bare and branch:  # `clone --bare` sets up no refspec
        return [f"+refs/heads/{branch}:refs/heads/{branch}"]
    tracking = [spec for spec in configured if ":refs/remotes/" in spec or spec.startswith("^")]
    return tracking or [f"+refs/heads/*:refs/remotes/{remote}/*"]


def fetch(root: Path, ref: str | None) -> None:
    checkout = find_checkout(root, None)
    if checkout is None:
        raise RepositoryError(f"cannot fetch: {root} is not a git repository")
    git = checkout.git
    scoped = decode_path(git.output("config", "--list", "--show-scope", "--name-only"))
    for line in scoped.splitlines():
        scope, _, key = line.partition("\t")
        if scope in ("local", "worktree") and key.endswith(_PROGRAM_SETTINGS):
            raise RepositoryError(
                f"not fetching: the repository's own configuration sets {key}, which names a "
                "program; move it to your global git configuration"
            )
    remote, _, branch = (ref or "").removeprefix("refs/remotes/").partition("/")
    if f"remote.{remote}.url" not in checkout.config:
        remote, branch = "origin", ref or checkout.branch or ""
    refspecs = _refspecs(checkout, remote, branch.removeprefix("refs/heads/"))
    git.environment["GIT_ALLOW_PROTOCOL"] = "file:git:http:https:ssh"
    git.config.update({"gc.auto": "0", "maintenance.auto": "false"})
    # With the refspecs spelt out, pruning reaches only what mirrors the remote, and never
    # the branches and tags of a clone that someone works in.
    options = ("--quiet", "--prune", "--no-recurse-submodules", "--refmap=")
    running = git.start("fetch", *options, "--", remote, *refspecs)
    try:
        errors = running.proc.communicate(timeout=_TIMEOUT_SECONDS)[1]
    except subprocess.TimeoutExpired as error:
        running.proc.kill()
        raise RepositoryError(f"git fetch took over {_TIMEOUT_SECONDS} s in {root}") from error
    if running.proc.returncode:
        raise RepositoryError(f"git fetch failed: {errors.decode(errors='replace').strip()}")
