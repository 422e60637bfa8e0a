"""One writer at a time, across processes and threads."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from verifier.audit.errors import RecordError, as_record_errors, primary_code

_POLL_SECONDS = 0.03


@contextmanager
def locked(
    path: Path, wait_seconds: float, on_wait: Callable[[str], None] | None = None
) -> Iterator[None]:
    """Hold a write transaction on an empty SQLite file.

    SQLite locks work on every platform, die with their process and cost no further import.
    """
    with as_record_errors(path):
        connection = sqlite3.connect(path, timeout=0, isolation_level=None)
    with closing(connection):
        deadline = time.monotonic() + wait_seconds
        with as_record_errors(path):
            while not _try_lock(connection, path):
                if time.monotonic() >= deadline:
                    raise RecordError(
                        f"another run still holds {path} after {wait_seconds:g} s"
                        " (lock_wait_seconds sets this wait)"
                    )
                if on_wait:
                    on_wait(f"Waiting up to {wait_seconds:g} s for another run")
                    on_wait = None
                time.sleep(_POLL_SECONDS)
        yield


def _try_lock(connection: sqlite3.Connection, path: Path) -> bool:
    try:
        connection.execute("PRAGMA journal_mode = MEMORY")  # so that a full disk can be locked
        connection.execute("BEGIN IMMEDIATE")
    except sqlite3.DatabaseError as error:
        if primary_code(error) in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
            os.truncate(path, 0)  # the file's content means nothing
        elif primary_code(error) != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
