"""Runs git so that a repository's own configuration can start no program and fetch nothing."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from verifier.model import RepositoryError

_SAFE_CONFIG = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "safe.directory": "*",  # a mounted repository belongs to someone else
}
_READ_ONLY_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}
# Git exports these to its hooks, and they would redirect us to that hook's repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def decode_path(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


@contextmanager
def _own_environment() -> Iterator[None]:
    """GitPython can add to a child's environment but not remove from it."""
    hidden = {name: os.environ.pop(name) for name in _INHERITED if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)


class Git:
    def __init__(self, folder: Path) -> None:
        try:
            from git.cmd import Git as Command
        except ImportError as error:
            raise RepositoryError("git is not installed, or is not on PATH") from error
        self.folder = folder
        self.config = dict(_SAFE_CONFIG)
        self.environment = dict(_READ_ONLY_ENVIRONMENT)
        self._command: Any = Command(folder)

    def start(self, *arguments: str, stdin: Any = subprocess.PIPE) -> Any:
        """A running git, with pipes. It is killed when the result is dropped."""
        environment = {**self.environment, "GIT_CONFIG_COUNT": str(len(self.config))}
        for number, (key, value) in enumerate(self.config.items()):
            environment[f"GIT_CONFIG_KEY_{number}"] = key
            environment[f"GIT_CONFIG_VALUE_{number}"] = value
        from git.exc import GitError

        try:
            with _own_environment():
                return self._command.execute(
                    ["git", *arguments], as_process=True, istream=stdin, env=environment
                )
        except (GitError, OSError) as error:
            raise RepositoryError(f"cannot run git in {self.folder}: {error}") from error

    def attempt(self, *arguments: str, feed: bytes = b"") -> tuple[bytes, str | None]:
        """What git printed, and its complaint if it failed."""
        running = self.start(*arguments)
        output, errors = running.proc.communicate(feed)
        if running.proc.returncode == 0:
            return output, None
        lines = errors.decode(errors="replace").strip().splitlines()
        return output, lines[-1] if lines else f"exit status {running.proc.returncode}"

    def output(self, *arguments: str, feed: bytes = b"") -> bytes:
        output, complaint = self.attempt(*arguments, feed=feed)
        if complaint:
            raise RepositoryError(f"git {arguments[0]} failed in {self.folder}: {complaint}")
        return output

    def read_config(self) -> dict[str, str]:
        """The repository's settings. Also disarms its content filters, which `status` would run."""
        entries = decode_path(self.attempt("config", "--list", "-z")[0]).split("\0")
        settings = dict(entry.partition("\n")[::2] for entry in entries)
        for key in settings:
            if key.startswith("filter."):
                self.config[key] = "false" if key.endswith(".required") else ""
        return settings
