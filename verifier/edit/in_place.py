"""Writes over a file that cannot be swapped for a copy.

It runs as a process of its own, in a session of its own, so that the write goes on to its end when
the command is killed or its terminal closes. It imports nothing of the package.
"""

from __future__ import annotations

import contextlib
import json
import os
import sys

CHANGED = 255  # any other exit status but 0 is an errno


def overwrite(path: str, old: bytes, new: bytes, mtime_ns: int | None) -> int:
    with open(path, "r+b", buffering=0) as file:
        if file.readall() != old:
            return CHANGED
        descriptor, before = file.fileno(), os.stat(path)
        try:
            # Grow first, so that a full disk shows before any old byte is touched.
            _write_at(descriptor, len(old), new[len(old) :])
            _write_at(descriptor, 0, new)
            file.truncate(len(new))
            os.fsync(descriptor)
        except OSError:
            file.truncate(len(old))
            _write_at(descriptor, 0, old)
            set_mtime(path, before.st_mtime_ns)
            raise
    set_mtime(path, mtime_ns)
    return 0


def set_mtime(path: str | os.PathLike[str], mtime_ns: int | None) -> None:
    # Only a file's owner may set its times; the edit itself stands.
    with contextlib.suppress(PermissionError):
        if mtime_ns is None:
            os.utime(path)
        else:
            os.utime(path, ns=(os.stat(path).st_atime_ns, mtime_ns))


def _write_at(descriptor: int, offset: int, data: bytes) -> None:
    os.lseek(descriptor, offset, os.SEEK_SET)
    while data:
        data = data[os.write(descriptor, data) :]
    os.fsync(descriptor)


def _main() -> int:
    try:
        path, old, new, mtime_ns = json.load(sys.stdin)
    except ValueError:  # the command died before it had said all
        return CHANGED
    try:
        return overwrite(path, bytes.fromhex(old), bytes.fromhex(new), mtime_ns)
    except OSError as error:
        return error.errno or 1


if __name__ == "__main__":
    sys.exit(_main())
