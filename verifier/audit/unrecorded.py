"""How `status` learns of a run that its record could not take.

The mark is a file of its own, since a full disk still takes an empty one. It goes to the cache too,
since the state folder may be what cannot be written.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from verifier.audit.entries import encodable
from verifier.audit.errors import NewerRecordError, RecordError
from verifier.audit.files import private_opener
from verifier.audit.store import open_store
from verifier.identity import stable_id

_NAME = "unrecorded"


def mark(folder: Path, cache_dir: Path | None, cause: str) -> None:
    if _is_a_later_releases(folder):
        return  # our `status` sees that for itself, and a mark would fail the other one's
    for path in _places(folder, cache_dir):
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(path, "w", encoding="utf-8", opener=private_opener) as stream:
                stream.write(encodable(cause))


def clear(folder: Path, cache_dir: Path | None) -> None:
    for path in _places(folder, cache_dir):
        with suppress(OSError):
            path.unlink()


def complaint(folder: Path, cache_dir: Path | None) -> str | None:
    places, causes = _places(folder, cache_dir), []
    for path in places:
        with suppress(OSError):
            causes.append(path.read_text(encoding="utf-8", errors="replace"))
    if causes:
        cause = max(causes, key=len) or "nothing could be written; is the disk full?"
        return f"the last run was not recorded: {cause}"
    if not any(map(_can_be_made, places)):
        return f"no run can be recorded: {folder} is read-only"
    return None


def _is_a_later_releases(folder: Path) -> bool:
    try:
        with open_store(folder):
            return False
    except RecordError as error:
        return isinstance(error, NewerRecordError)


def _places(folder: Path, cache_dir: Path | None) -> list[Path]:
    in_cache = [cache_dir / f"{_NAME}-{stable_id(str(folder))}"] if cache_dir else []
    return [folder / _NAME, *in_cache]


def _can_be_made(path: Path) -> bool:
    return os.access(next(filter(os.path.exists, path.parents), path), os.W_OK)
