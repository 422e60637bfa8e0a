"""Why a record cannot be used."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

# SQLITE_ERROR is what our own statements get from a spoilt schema.
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class RecordError(Exception):
    """The record is locked, damaged, too new or unwritable: exit 3."""


class NewerRecordError(RecordError):
    """A later release wrote the record."""


class DamagedRecordError(RecordError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(
            f"the record {path} is damaged ({cause}); the next recorded run replaces it"
        )
        self.cause = str(cause)


def primary_code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


@contextmanager
def as_record_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedRecordError(path, error) from error
    except sqlite3.Error as error:
        if primary_code(error) in _DAMAGE:
            raise DamagedRecordError(path, error) from error
        raise RecordError(f"cannot use {path}: {error}") from error
    except OSError as error:
        where = error.filename or path.parent
        raise RecordError(f"cannot write to {where}: {error.strerror or error}") from error
