"""What a timer runs, whichever scheduler keeps it."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from verifier import atomic
from verifier.identity import stable_id
from verifier.model import UsageError
from verifier.service.schedule import Cron, Every, Schedule

NAME = "verify-memory"
MARK = "Added by verify-memory install"  # whatever lacks this is not ours to change

# These say where notes, configuration and state are. No scheduler reads the user's shell profile.
_CARRIED_VARIABLES = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
)
_CERTIFICATE_VARIABLES = ("CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE")
_PROXY_VARIABLES = ("all_proxy", "http_proxy", "https_proxy", "no_proxy")
_SCHEDULER_PATH = ("/usr/bin", "/bin")


@dataclass(frozen=True, slots=True)
class Job:
    name: str
    command: tuple[str, ...]
    environment: Mapping[str, str]
    schedule: Schedule


def job_name(repo: Path | None, memory: Sequence[Path] = ()) -> str:
    """The same project always gets the same name, so that installing again replaces its job."""
    places = [repo] if repo else sorted(memory)
    if not places:
        return NAME
    words = re.findall(r"[a-z0-9]+", places[0].name.lower()[:24])
    return "-".join([NAME, *words, stable_id(*map(str, places))[:6]])


def make_job(name: str, options: Sequence[str], schedule: Schedule) -> Job:
    # -P keeps the working directory off the import path. With `--fail-on never`, a non-zero exit
    # always means that the check itself failed.
    program = (sys.executable, "-P", "-m", "verifier")
    command = (*program, "now", "--quiet", "--fail-on", "never", *options)
    environment = _environment()
    for text in (*command, *environment.values()):
        if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", text):
            raise UsageError(f"a timer cannot hold {text!r}: it is not one line of plain text")
    return Job(name, command, environment, schedule)


def folder_variables() -> dict[str, str]:
    return {
        name: os.path.abspath(os.path.expanduser(value))
        for name in _CARRIED_VARIABLES
        if (value := os.environ.get(name))
    }


def _network_variables() -> dict[str, str]:
    """A job's text is printed and shows in process lists, so a proxy's login stays out of it."""
    return {
        name: value
        for name, value in sorted(os.environ.items())
        if name in _CERTIFICATE_VARIABLES or (name.lower() in _PROXY_VARIABLES and "@" not in value)
    }


def _environment() -> dict[str, str]:
    carried = folder_variables() | _network_variables()
    git = shutil.which("git")
    if git and (folder := os.path.dirname(os.path.abspath(git))) not in _SCHEDULER_PATH:
        carried["PATH"] = os.pathsep.join((folder, *_SCHEDULER_PATH))
    return carried


def on_the_calendar(schedule: Schedule) -> Cron | None:
    """The schedule as times of day, or None for an interval that does not repeat evenly."""
    if not isinstance(schedule, Every):
        return schedule
    minutes, seconds = divmod(schedule.seconds, 60)
    if seconds:
        return None
    if minutes < 60 and 60 % minutes == 0:
        return Cron(f"*/{minutes} * * * *" if minutes > 1 else "* * * * *")
    hours = minutes // 60
    if minutes % 60 == 0 and hours < 24 and 24 % hours == 0:
        return Cron(f"0 */{hours} * * *" if hours > 1 else "0 * * * *")
    # Noon, since a laptop is more often awake then than at midnight.
    return {"1d": Cron("0 12 * * *"), "1w": Cron("0 12 * * 1")}.get(schedule.text)


def call(
    *command: str, stdin: bytes = b"", check: bool = True
) -> subprocess.CompletedProcess[bytes]:
    """Run one of the scheduler's own tools."""
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, timeout=60, env=os.environ | {"LC_ALL": "C"}
        )
    except FileNotFoundError:
        raise UsageError(
            f"{command[0]} is not installed here; choose another scheduler, or use --print"
        ) from None
    except subprocess.TimeoutExpired:
        raise UsageError(f"`{' '.join(command)}` did not answer within a minute") from None
    if check and done.returncode:
        raise refusal(done)
    return done


def refusal(done: subprocess.CompletedProcess[bytes]) -> UsageError:
    said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
    return UsageError(f"`{' '.join(done.args)}` failed: {said or f'exit {done.returncode}'}")


def write_our_files(files: Mapping[Path, str]) -> None:
    for path in files:
        if os.path.lexists(path) and not _is_ours(path):
            raise UsageError(f"{path} was not written by `verify-memory install`; move it away")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(path, text.encode(), mode=0o666)


def our_files(folder: Path, name: str | None, suffix: str) -> Iterator[Path]:
    return filter(_is_ours, sorted(folder.glob(f"{name or NAME + '*'}{suffix}")))


def _is_ours(path: Path) -> bool:
    return path.is_file() and MARK.encode() in path.read_bytes()
