"""The last line of defence against a note that is within every other limit, yet slow to read."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from verifier.memory import limits
from verifier.model import NoteRefusedError

_AGAIN_SECONDS = 0.05  # Python drops an exception that lands in a finaliser


def _refuse(*_: object) -> None:
    raise NoteRefusedError(f"takes more than the limit of {limits.MAX_READING_SECONDS} s to read")


@contextmanager
def reading_deadline() -> Iterator[None]:
    """For work without side effects, which may be cut off anywhere. Only a signal can do that, so
    Windows and threads other than the main one have no deadline."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGVTALRM, _refuse)
    signal.setitimer(signal.ITIMER_VIRTUAL, limits.MAX_READING_SECONDS, _AGAIN_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
