"""Private folders, atomic files and JSON bytes."""

from __future__ import annotations

import os
from pathlib import Path

import msgspec

from verifier import atomic
from verifier.audit.entries import encodable

LOCK = ".lock"
RECORD = "record.sqlite"
AUDIT_LOG = "audit-log.md"
REPORT = "report.md"
ANNOTATIONS = "annotations.json"


def make_private(folder: Path) -> None:
    """Create a project's folder and the state folder above it, for the user alone."""
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)


def private_opener(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def replace(path: Path, content: bytes) -> None:
    """Readers see the old file or the new. The caller holds the folder's lock.

    Not synced: every run derives these files anew from the record.
    """
    atomic.write(path, content)


def to_json(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        return msgspec.json.encode(_scrubbed(value))


def _scrubbed(value: object) -> object:
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, dict):
        return {_scrubbed(key): _scrubbed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_scrubbed(item) for item in value]
    return value
