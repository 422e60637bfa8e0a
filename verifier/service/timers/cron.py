"""One marked line in the user's crontab. Every other byte of it stays as it is."""

from __future__ import annotations

import os
import re
import shlex

from verifier.model import UsageError
from verifier.service.timers.job import MARK, Job, call, on_the_calendar, refusal

_OUR_LINE = re.compile(rb" # " + MARK.encode() + rb" as ([a-z0-9-]+)\s*$")
_LONGEST_COMMAND = 990  # Vixie cron cuts or refuses a command at about 1,000 bytes


def render(job: Job) -> str:
    times = on_the_calendar(job.schedule)
    if times is None:
        raise UsageError(
            f"cron cannot run {job.schedule}: use an interval that divides an hour or a day, "
            "--cron, or `verify-memory daemon`"
        )
    variables = [f"{name}={_quote(value)}" for name, value in job.environment.items()]
    command = " ".join([*variables, *map(_quote, job.command), f"# {MARK} as {job.name}"])
    if len(os.fsencode(command)) > _LONGEST_COMMAND:
        raise UsageError("the command is too long for cron; move options to the configuration file")
    return f"{' '.join(map(_with_ranges, times.text.split(), _LAST_VALUES))} {command}\n"


_LAST_VALUES = (59, 23, 31, 12, 7)


def _with_ranges(field: str, last: int) -> str:
    """Write `5/15` as `5-59/15`, the only form that every cron takes."""
    return re.sub(r"(^|,)(\w+)/", rf"\1\2-{last}/", field)


def _quote(word: str) -> str:
    # Cron reads % as a line end and \% as %, before the shell sees the line. Each % stands outside
    # the quotes, so that a backslash of the path is never taken for its escape.
    pieces = [shlex.quote(piece) if piece else "" for piece in word.split("%")]
    # Some crons also fold two backslashes into one.
    return "\\%".join(piece.replace("\\", "\\''") for piece in pieces) or "''"


def install(job: Job) -> str:
    ours = os.fsencode(render(job))
    lines = _read()
    place = next((n for n, line in enumerate(lines) if _name_on(line) == job.name), len(lines))
    lines = [line for line in lines if _name_on(line) != job.name]
    _write([*lines[:place], ours, *lines[place:]])
    return "your crontab"


def uninstall(name: str | None) -> list[str]:
    lines = _read()
    removed = {ours for line in lines if (ours := _name_on(line)) and name in (None, ours)}
    if removed:
        _write([line for line in lines if _name_on(line) not in removed])
    return sorted(removed)


def _name_on(line: bytes) -> str | None:
    match = _OUR_LINE.search(line)
    return match[1].decode() if match else None


def _read() -> list[bytes]:
    done = call("crontab", "-l", check=False)
    if done.returncode == 0:
        return [
            line + b"\n" for line in done.stdout.removesuffix(b"\n").split(b"\n") if done.stdout
        ]
    # Any other failure must not pass for an empty crontab, which we would then write over.
    if b"no crontab" in done.stderr or b"No such file" in done.stderr:
        return []
    raise refusal(done)


def _write(lines: list[bytes]) -> None:
    call("crontab", "-", stdin=b"".join(lines))
