"""The daemon's log: one line an event, on standard error."""

from __future__ import annotations

import os
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

from verifier.masking import mask
from verifier.report.escape import plain

Level = Literal["info", "warning", "error"]
_SYSLOG_PRIORITY = {"info": 6, "warning": 4, "error": 3}
_STDERR = 2


def log(level: Level, message: str) -> None:
    if _goes_to_journal():  # which has its own clock, and reads this prefix
        prefix = f"<{_SYSLOG_PRIORITY[level]}>"
    else:
        prefix = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} {level} "
    # One unbuffered write keeps lines whole. A full disk or a closed pipe must not end the checks.
    with suppress(OSError):
        os.write(_STDERR, f"{prefix}{plain(mask(message))}\n".encode())


def _goes_to_journal() -> bool:
    try:
        stream = os.fstat(_STDERR)
    except OSError:
        return False
    return os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"
