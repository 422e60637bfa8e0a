"""Runs git so that a repository's own configuration can start no program and fetch nothing."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from verifier.model import RepositoryError

_SAFE_CONFIG = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "i18n.logOutputEncoding": "UTF-8",
    "log.showSignature": "false",
    "safe.directory": "*",  # a mounted repository belongs to someone else
    "status.branch": "false",
}
_READ_ONLY_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}
# Git exports these to its hooks, and they would redirect us to that hook's repository.
# GIT_CONFIG would hide from `git config` the filters that `git status` still runs.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_NAMESPACE", "GIT_CONFIG"),
)
_NO_GIT = "git is not installed, or is not on PATH"
_OLDEST = (2, 31)  # earlier ones ignore GIT_CONFIG_COUNT, which carries the settings above
# Git waits for ever on a FIFO in place of a settings file or a .gitignore.
PATIENCE_SECONDS: dict[str, float] = {"rev-parse": 20, "config": 20, "status": 120, "other": 900}


def decode_path(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


def _refuse_if_old(version: str) -> None:
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST:
        raise RepositoryError(
            f"git {_OLDEST[0]}.{_OLDEST[1]} or later is needed, and this is {version}: "
            "it cannot be kept from running programs that a repository's settings name"
        )


class _Running:
    """As GitPython's: the process is killed when this is dropped."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.proc = process

    def __del__(self) -> None:
        if self.proc.returncode is None:
            with suppress(OSError), self.proc:
                self.proc.kill()


class Call:
    """One git command whose whole answer is wanted."""

    def __init__(self, running: Any, name: str, folder: Path) -> None:
        self._running, self._name, self._folder = running, name, folder

    def attempt(self, feed: bytes = b"") -> tuple[bytes, str | None]:
        """What git printed, and its complaint if it failed."""
        process = self._running.proc
        seconds = PATIENCE_SECONDS.get(self._name, PATIENCE_SECONDS["other"])
        # A time-out given to `communicate` would poll for the exit, a millisecond at a time.
        watchdog = threading.Timer(seconds, process.kill)
        watchdog.daemon = True
        watchdog.start()
        started = time.monotonic()
        try:
            output, errors = process.communicate(feed)
        finally:
            watchdog.cancel()
        if process.returncode == 0:
            return output, None
        if time.monotonic() - started >= seconds * 0.9:
            raise RepositoryError(
                f"git {self._name} gave no answer in {seconds} s in {self._folder}"
            )
        lines = errors.decode(errors="replace").strip().splitlines()
        fatal = [line for line in lines if line.startswith("fatal:")] or lines
        return output, fatal[-1] if fatal else f"exit status {process.returncode}"

    def output(self, feed: bytes = b"") -> bytes:
        output, complaint = self.attempt(feed)
        if complaint:
            raise RepositoryError(f"git {self._name} failed in {self._folder}: {complaint}")
        return output


class Stream:
    """A git whose output is read bit by bit. `feed` is its whole input, if that is known."""

    def __init__(self, running: Any, feed: bytes | None = None) -> None:
        self._running = running
        self.input: IO[bytes] = running.proc.stdin
        self.output: IO[bytes] = running.proc.stdout
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # lets git run further ahead of us
                fcntl.fcntl(self.output, fcntl.F_SETPIPE_SZ, 1 << 20)
        # Git complains of each damaged object, and would stall once that pipe was full.
        self._threads = [threading.Thread(target=running.proc.stderr.read, daemon=True)]
        if feed is not None:
            self._threads.append(threading.Thread(target=self._feed, args=[feed], daemon=True))
        for thread in self._threads:
            thread.start()

    def _feed(self, feed: bytes) -> None:
        with suppress(OSError), self.input:  # git may be stopped before it has read it all
            self.input.write(feed)

    def stop(self) -> None:
        process = self._running.proc
        process.kill()
        process.wait()
        for thread in self._threads:
            thread.join()
        for pipe in (self.input, self.output, process.stderr):
            with suppress(OSError):
                pipe.close()


class Git:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = dict(_SAFE_CONFIG)
        self.environment = dict(_READ_ONLY_ENVIRONMENT)

    def _variables(self) -> dict[str, str]:
        given = os.environ.get("GIT_CONFIG_COUNT", "")
        first = int(given) if given.isdecimal() else 0  # ours come after the user's, and so win
        environment = {**self.environment, "GIT_CONFIG_COUNT": str(first + len(self.config))}
        for number, (key, value) in enumerate(self.config.items(), first):
            environment[f"GIT_CONFIG_KEY_{number}"] = key
            environment[f"GIT_CONFIG_VALUE_{number}"] = value
        return environment

    def start(self, *arguments: str) -> Any:
        """A running git, with pipes. It is killed when the result is dropped."""
        try:
            from git.cmd import Git as Command
            from git.exc import GitError
        except ImportError as error:
            raise RepositoryError(_NO_GIT) from error
        environment, command = self._variables(), cast(Any, Command(self.folder))
        # GitPython can add to a child's environment but not remove from it.
        unwanted = [name for name in _INHERITED if name in os.environ and name not in environment]
        launcher = ["env", *(f"-u{name}" for name in unwanted)] if unwanted else []
        try:
            return command.execute(
                [*launcher, "git", *arguments],
                as_process=True,
                istream=subprocess.PIPE,
                env=environment,
            )
        except (GitError, OSError) as error:
            raise RepositoryError(f"cannot run git in {self.folder}: {error}") from error

    def start_brief(self, *arguments: str) -> Any:
        """Like `start`, without GitPython. Its import takes 60 ms: longer than all the questions
        that a hook, or a run after a small change, has for git."""
        if sys.platform == "win32":  # where GitPython keeps a repository's own git.exe from running
            return self.start(*arguments)
        inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        environment = inherited | {"LANGUAGE": "C", "LC_ALL": "C"} | self._variables()
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        try:
            process = subprocess.Popen(
                ["git", *arguments], cwd=self.folder, env=environment, **pipes
            )
        except OSError as error:
            if isinstance(error, FileNotFoundError) and error.filename == "git":
                raise RepositoryError(_NO_GIT) from error
            raise RepositoryError(f"cannot run git in {self.folder}: {error}") from error
        return _Running(process)

    def begin(self, *arguments: str) -> Call:
        """Lets git work while the caller does something else."""
        return Call(self.start_brief(*arguments), arguments[0], self.folder)

    def attempt(self, *arguments: str, feed: bytes = b"") -> tuple[bytes, str | None]:
        return self.begin(*arguments).attempt(feed)

    def output(self, *arguments: str, feed: bytes = b"") -> bytes:
        return self.begin(*arguments).output(feed)

    def begin_reading_config(self) -> Callable[[], dict[str, str]]:
        return partial(self._config, self.begin("version"), self.begin("config", "--list", "-z"))

    def _config(self, version: Call, listing: Call) -> dict[str, str]:
        """The repository's settings. Also disarms its content filters, which `status` would run."""
        _refuse_if_old(version.output().decode(errors="replace").strip())
        entries = decode_path(listing.output()).split("\0")
        settings = dict(entry.partition("\n")[::2] for entry in entries)
        for key in settings:
            if key.startswith("filter."):
                self.config[key] = "false" if key.endswith(".required") else ""
        return settings
