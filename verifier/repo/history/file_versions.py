"""The successive contents of one file."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.repo.history.log import Change, History
from verifier.repo.lookups import PAST, capped

MAX_EDITS = 200  # of one file; anything older is not consulted


def edits(history: History, path: str) -> Iterator[Change]:
    """The changes that led to the file's last content, newest first, each one's `old` being the
    next one's `new`. Edits on a side branch that a merge overrode are left out."""
    return capped(_edits(history, path), MAX_EDITS, PAST)


def _edits(history: History, path: str) -> Iterator[Change]:
    wanted = None
    for change in history.lineage(path):
        if change.old and change.old != change.new and wanted in (None, change.new):
            yield change
            wanted = change.old
        elif wanted is None:
            wanted = change.new


def edits_after(history: History, path: str, moment: float) -> list[Change]:
    """Newest first. The last one's `old` is the file as it was at that moment."""
    found = []
    for change in _edits(history, path):
        if change.revision.time <= moment:
            break
        found.append(change)
    return found
