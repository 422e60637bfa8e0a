"""Changing the bytes of a user's file, and nothing else about it."""

from __future__ import annotations

import errno
import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

from verifier import atomic
from verifier.edit import in_place


class EditRefusedError(Exception):
    """A file was left as it is. The message says why."""


def describe(error: Exception) -> str:
    return (isinstance(error, OSError) and error.strerror) or str(error)


def refuse_read_only(path: Path) -> None:
    """A rename would get round a missing write permission, and so would root."""
    if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
        raise EditRefusedError("it is read-only")


def rewrite(path: Path, old: bytes, new: bytes, mtime_ns: int | None = None) -> None:
    """Turn `old` into `new`, keeping links, mode, owner and extended attributes."""
    path = path.resolve()
    refuse_read_only(path)
    status = path.stat()
    if status.st_nlink > 1 or not _replace(path, old, new, status, mtime_ns):
        _overwrite(path, old, new, mtime_ns)


def create(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Write a whole file durably, or nothing."""
    atomic.write(path, data, mode=stat.S_IMODE(mode), durable=True)


def is_torn(data: bytes, old: bytes, new: bytes) -> bool:
    """Whether `data` is what an in-place write between `old` and `new` leaves when it is killed."""
    if not min(len(old), len(new)) <= len(data) <= max(len(old), len(new)):
        return False
    return all(byte in old[at : at + 1] + new[at : at + 1] for at, byte in enumerate(data))


def _replace(
    path: Path, old: bytes, new: bytes, status: os.stat_result, mtime_ns: int | None
) -> bool:
    """Swap in a finished copy. False where a copy cannot stand in for the original."""
    try:
        with atomic.drafted(path, new, durable=True) as draft:
            copy = draft.stat()
            same_owner = (copy.st_uid, copy.st_gid) == (status.st_uid, status.st_gid)
            if sys.platform != "win32" and not same_owner:
                os.chown(draft, status.st_uid, status.st_gid)
            shutil.copystat(path, draft)
            in_place.set_mtime(draft, mtime_ns)
            _expect(path.read_bytes(), old)
    except OSError as error:
        # A closed folder, another owner, or a file that is mounted on its own.
        if error.errno in (errno.EACCES, errno.EPERM, errno.EBUSY, errno.EROFS):
            return False
        raise
    return True


def _overwrite(path: Path, old: bytes, new: bytes, mtime_ns: int | None) -> None:
    writer = subprocess.Popen(
        [sys.executable, "-I", "-S", in_place.__file__],
        stdin=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        with writer:
            writer.communicate(json.dumps([str(path), old.hex(), new.hex(), mtime_ns]).encode())
    finally:
        writer.wait()  # after Ctrl-C too: its backup is kept or dropped by what the note then holds
    if writer.returncode == in_place.CHANGED:
        raise EditRefusedError("it changed since the check")
    if writer.returncode:
        killed = writer.returncode < 0
        raise OSError("its writer was killed" if killed else os.strerror(writer.returncode))


def _expect(data: bytes, old: bytes) -> None:
    if data != old:
        raise EditRefusedError("it changed since the check")
