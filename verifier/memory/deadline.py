"""The last line of defence against a note that is within every other limit, yet slow to read."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from verifier.memory import limits
from verifier.model import NoteRefusedError

_ends_at = ContextVar("reading_deadline", default=math.inf)  # in this thread's processor time


@contextmanager
def reading_deadline() -> Iterator[None]:
    """Nothing is interrupted: the reader asks `refuse_if_late` between its steps."""
    token = _ends_at.set(time.thread_time() + limits.MAX_READING_SECONDS)
    try:
        yield
    finally:
        _ends_at.reset(token)


def refuse_if_late() -> None:
    if time.thread_time() > _ends_at.get():
        raise NoteRefusedError(
            f"takes more than the limit of {limits.MAX_READING_SECONDS} s to read"
        )
