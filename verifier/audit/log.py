"""Appends the record's changes to `audit-log.md`, each exactly once.

The record is committed first. It also knows how far the file had come: the last change in it and
its size then. Whatever a killed run wrote past that size is the start of what is due, so the next
run writes only the rest.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from zlib import crc32

from verifier.audit.entries import Change
from verifier.audit.files import AUDIT_LOG, private_opener
from verifier.audit.store import Store

_SECRETS = "secrets_in_log"


def append_log(store: Store, header: str, render: Callable[[Iterable[Change]], str]) -> None:
    """`render` must only ever add to its text when given further changes."""
    path = store.folder / AUDIT_LOG
    serial, size = store.get("facts", "log", (0, 0))
    if size and not path.exists():
        serial, size = 0, 0  # a deleted log is rebuilt
        store.put("facts", "log", (serial, size))
    changes = store.changes(after=serial)
    if size and not changes:
        return
    entries = render(changes.values()).encode()

    with open(path, "a+b", opener=private_opener) as stream:
        length = stream.seek(0, os.SEEK_END)
        stream.seek(size)
        written = stream.read()
        if length < size or not _due(header, entries, size).startswith(written):
            size, written = length, b""  # edited or rotated by its owner
            store.put("facts", "log", (serial, size))
        stream.write(_due(header, entries, size)[len(written) :])
        stream.flush()
        os.fsync(stream.fileno())
        store.put("facts", "log", (max(changes, default=serial), stream.tell()))


def _due(header: str, entries: bytes, size: int) -> bytes:
    return entries if size else header.encode() + entries


def note_secrets_in_log(store: Store, log: bytes, lines: list[int]) -> None:
    if lines:
        store.put("facts", _SECRETS, {"lines": lines, "size": len(log), "checksum": crc32(log)})


def secrets_notice(store: Store) -> str | None:
    """We never rewrite the log, so its owner is told until they have edited or deleted it."""
    known, path = store.get("facts", _SECRETS), store.folder / AUDIT_LOG
    if known is None:
        return None
    if not path.exists() or crc32(path.read_bytes()[: known["size"]]) != known["checksum"]:
        return None
    lines = known["lines"]
    where = f"line {lines[0]}" + (f" and {len(lines) - 1} more" if lines[1:] else "")
    return (
        f"{path} holds what may be a credential ({where}), written by an earlier version. Change"
        " the credential, and delete the file: the next run writes it again without such values"
    )
