"""Deletes the caches of format 1, which held notes' text in clear. Those of every project go."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_MARK = ".format-2"
_PROJECT_FOLDER = "[0-9a-f]" * 12
_SEAL = rb"[0-9a-f]{12}"  # how each of those files begins


@contextmanager
def without_old_caches(cache_dir: Path | None) -> Iterator[None]:
    """The folder is the user's choice and may hold other files, which stay."""
    if cache_dir is None or os.path.exists(cache_dir / _MARK):
        yield
        return
    for path in list(cache_dir.glob(f"{_PROJECT_FOLDER}/*")):
        with suppress(OSError):
            with path.open("rb") as file:
                is_ours = re.fullmatch(_SEAL, file.read(12))
            if is_ours:
                path.unlink()
    try:
        yield
    finally:
        with suppress(OSError):  # nothing was cached, or nothing can be
            (cache_dir / _MARK).touch(mode=0o600)
