"""What each listener has not been told yet. Nothing is lost, and manual runs use nothing up."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from verifier.audit.entries import Change
from verifier.audit.lock import locked
from verifier.audit.store import has_record, open_store

_OPENING = ("stale", "failed")
_CLOSING = ("resolved", "fixed", "archived", "dismissed", "recovered")


class Outbox:
    def __init__(self, channel: str) -> None:
        self.changes: list[Change] = []
        self._key = f"told:{channel}"
        self._serials: dict[Path, int] = {}

    def collect(self, folder: Path) -> None:
        with open_store(folder) as store:
            changes = store.changes(after=store.get("facts", self._key, 0))
        if changes:
            self._serials[folder] = max(changes)
            self.changes += net_effect(changes.values())

    def delivered(self) -> None:
        """Call once the listener has `changes`; until then they stay due."""
        for folder, serial in self._serials.items():
            with open_store(folder) as store:
                store.put("facts", self._key, serial)


@contextmanager
def pending(folders: Iterable[Path], channel: str, wait_seconds: float = 120) -> Iterator[Outbox]:
    """The news for one listener, such as one notification address. Raises `RecordError`.

    A new channel starts with the findings that are open. Its name is stored, so keep secrets out
    of it. A second sender waits for this block to end.
    """
    outbox = Outbox(channel)
    with ExitStack() as locks:
        for folder in sorted(filter(has_record, set(folders))):
            locks.enter_context(locked(folder / ".outbox.lock", wait_seconds))
            outbox.collect(folder)
        yield outbox


def net_effect(changes: Iterable[Change]) -> list[Change]:
    """Leave out what came and went in between, and what a person did themselves."""
    was_open: dict[str | None, bool] = {}
    latest: dict[str | None, Change] = {}
    news = []
    for change in changes:
        if change["action"] == "set-aside":
            news.append(change)
        elif change["action"] in _OPENING + _CLOSING:
            was_open.setdefault(change["id"], change["action"] in _CLOSING)
            latest[change["id"]] = change
    return news + [
        change
        for id, change in latest.items()
        if was_open[id] != (change["action"] in _OPENING)
        and change["action"] in (*_OPENING, "resolved", "recovered")
    ]
