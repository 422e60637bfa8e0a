"""Writing a file so that readers see the old content or the new, and never a part."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from verifier.identity import stable_id


def write(path: Path, data: bytes, *, mode: int = 0o600, durable: bool = False) -> None:
    with drafted(path, data, mode=mode, durable=durable):
        pass


@contextmanager
def drafted(path: Path, data: bytes, *, mode: int = 0o600, durable: bool = False) -> Iterator[Path]:
    """The finished draft, which takes the place of `path` unless the block raises.

    A `durable` write outlasts a power cut; a file that every run makes anew need not.
    """
    draft = _draft_beside(path)
    try:
        with open(draft, "xb", 0, opener=lambda name, flags: os.open(name, flags, mode)) as file:
            while data:
                data = data[os.write(file.fileno(), data) :]
            if durable:
                os.fsync(file.fileno())
        yield draft
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()
    if durable:
        _sync_folder(path.parent)


def _draft_beside(path: Path) -> Path:
    """A name of this process's own, not Markdown so that no agent loads it."""
    prefix = f".verify-memory-{stable_id(path.name)}"
    for leftover in path.parent.glob(f"{prefix}-*.tmp"):  # from an attempt that was killed
        with suppress(OSError):
            leftover.unlink()
    return path.with_name(f"{prefix}-{os.getpid()}.tmp")


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
