"""Changing the bytes of a user's file, and nothing else about it."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import stat
import sys
from pathlib import Path

from verifier.identity import stable_id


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
        _overwrite(path, old, new, status, mtime_ns)


def create(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Write a whole file durably, or nothing."""
    temporary = _temporary_beside(path)
    try:
        _write_new(temporary, data, mode)
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
    _sync_folder(path.parent)


def is_torn(data: bytes, old: bytes, new: bytes) -> bool:
    """Whether `data` is what an in-place write between `old` and `new` leaves when it is killed."""
    if not min(len(old), len(new)) <= len(data) <= max(len(old), len(new)):
        return False
    return all(byte in old[at : at + 1] + new[at : at + 1] for at, byte in enumerate(data))


def _replace(
    path: Path, old: bytes, new: bytes, status: os.stat_result, mtime_ns: int | None
) -> bool:
    """Swap in a finished copy. False where a copy cannot stand in for the original."""
    temporary = _temporary_beside(path)
    try:
        try:
            _write_new(temporary, new, 0o600)
            copy = temporary.stat()
            same_owner = (copy.st_uid, copy.st_gid) == (status.st_uid, status.st_gid)
            if sys.platform != "win32" and not same_owner:
                os.chown(temporary, status.st_uid, status.st_gid)
            shutil.copystat(path, temporary)
            _set_mtime(temporary, mtime_ns)
            _expect(path.read_bytes(), old)
            os.replace(temporary, path)
        except OSError as error:
            # A closed folder, another owner, or a file that is mounted on its own.
            if error.errno in (errno.EACCES, errno.EPERM, errno.EBUSY, errno.EROFS):
                return False
            raise
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
    _sync_folder(path.parent)
    return True


def _overwrite(
    path: Path, old: bytes, new: bytes, status: os.stat_result, mtime_ns: int | None
) -> None:
    with path.open("r+b", buffering=0) as file:
        _expect(file.readall(), old)
        descriptor = file.fileno()
        try:
            # Grow first, so that a full disk shows before any old byte is touched.
            _write_at(descriptor, len(old), new[len(old) :])
            _write_at(descriptor, 0, new)
            file.truncate(len(new))
            os.fsync(descriptor)
        except BaseException:
            file.truncate(len(old))
            _write_at(descriptor, 0, old)
            _set_mtime(path, status.st_mtime_ns)
            raise
    _set_mtime(path, mtime_ns)


def _expect(data: bytes, old: bytes) -> None:
    if data != old:
        raise EditRefusedError("it changed since the check")


def _write_at(descriptor: int, offset: int, data: bytes) -> None:
    os.lseek(descriptor, offset, os.SEEK_SET)
    while data:
        data = data[os.write(descriptor, data) :]
    os.fsync(descriptor)


def _write_new(path: Path, data: bytes, mode: int) -> None:
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    descriptor = os.open(path, flags, stat.S_IMODE(mode))
    try:
        _write_at(descriptor, 0, data)
    finally:
        os.close(descriptor)


def _set_mtime(path: Path, mtime_ns: int | None) -> None:
    # Only a file's owner may set its times; the edit itself stands.
    with contextlib.suppress(PermissionError):
        if mtime_ns is None:
            os.utime(path)
        else:
            os.utime(path, ns=(path.stat().st_atime_ns, mtime_ns))


def _temporary_beside(path: Path) -> Path:
    """A name of this process's own, not Markdown so that no agent loads it."""
    prefix = f".verify-memory-{stable_id(path.name)}"
    for leftover in path.parent.glob(f"{prefix}-*.tmp"):  # from an attempt that was killed
        with contextlib.suppress(OSError):
            leftover.unlink()
    return path.with_name(f"{prefix}-{os.getpid()}.tmp")


def _sync_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
