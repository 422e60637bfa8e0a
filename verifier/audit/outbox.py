"""What each listener has not been told yet. Nothing is lost, and manual runs use nothing up."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from verifier.audit.entries import Change
from verifier.audit.lock import locked
from verifier.audit.store import has_record, open_store

_Attempt = Literal["begun", "refused", "in-doubt", "refused-in-doubt"]
_OPENING = ("stale", "failed")
_CLOSING = ("resolved", "fixed", "archived", "dismissed", "recovered")


class Outbox:
    def __init__(self, channel: str) -> None:
        self.changes: list[Change] = []
        self.was_refused = False  # the listener did not take the last message
        self.was_cut_short = False  # the last run died while sending
        self.may_lack_one = False  # some run did, and the listener has heard nothing since
        self._key, self._attempt_key = f"told:{channel}", f"attempt:{channel}"
        self._before: dict[Path, int] = {}
        self._serials: dict[Path, int] = {}

    def collect(self, folder: Path) -> None:
        with open_store(folder) as store:
            told = store.get("facts", self._key, 0)
            changes, attempt = store.changes(after=told), store.get("facts", self._attempt_key)
        self.was_refused |= attempt in ("refused", "refused-in-doubt")
        self.was_cut_short |= attempt == "begun"
        self.may_lack_one |= attempt in ("begun", "in-doubt", "refused-in-doubt")
        if changes or attempt:
            self._before[folder], self._serials[folder] = told, max(changes, default=told)
            self.changes += net_effect(changes.values())

    def delivered(self) -> None:
        """Call once the listener has `changes`; until then they stay due."""
        self._note(self._serials, None)

    def nothing_to_send(self) -> None:
        self._note(self._serials, "in-doubt" if self.may_lack_one else None)

    @contextmanager
    def sending(self) -> Iterator[None]:
        """Counts `changes` as told beforehand, so that no kill makes a later run repeat them.

        They are due again if the block raises.
        """
        try:
            self._note(self._serials, "begun")
            yield
        except Exception:
            self._note(self._before, "refused-in-doubt" if self.may_lack_one else "refused")
            raise
        self.delivered()

    def _note(self, serials: Mapping[Path, int], attempt: _Attempt | None) -> None:
        for folder, serial in serials.items():
            with open_store(folder) as store, store.transaction():
                store.put("facts", self._key, serial)
                if attempt:
                    store.put("facts", self._attempt_key, attempt)
                else:
                    store.delete("facts", self._attempt_key)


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
