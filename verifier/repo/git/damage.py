"""Objects that a full clone should have and cannot read. Their return voids the caches."""

from __future__ import annotations

from collections.abc import Callable

import msgspec

from verifier.repo.cache import Caches
from verifier.repo.git.blobs import Blobs

GAP = (
    "some of this repository's objects are missing or damaged (`git fsck` lists them): what only "
    "they could show is suspect or unknown, not stale"
)


class _Seen(msgspec.Struct):
    blobs: list[str] = []
    history: int | None = None  # how much of it could be read, if not all


class Damage:
    def __init__(self, blobs: Blobs, caches: Caches) -> None:
        self._blobs = blobs
        self._caches = caches
        self._history: int | None = None
        self._earlier: _Seen | None = None
        # What was built without some objects must reach the disk together with their list.
        caches.may_write_early = lambda: not self.found

    @property
    def found(self) -> bool:
        return bool(self._blobs.lacking) or self._history is not None

    def history_ends(self, amount_read: int) -> None:
        self._history = amount_read

    def review(self, read_history: Callable[[], object]) -> None:
        """Tries again what earlier runs could not read."""
        self._earlier = earlier = self._caches["damage"].load("seen", _Seen) or _Seen()
        for blob in self._blobs.sizes(earlier.blobs):
            self._blobs.read(blob)  # a sound header does not make a sound object
        if earlier.history is not None:
            read_history()
        if not self._blobs.lacking.issuperset(earlier.blobs) or earlier.history != self._history:
            self._caches.clear()

    def save(self) -> None:
        seen = _Seen(sorted(self._blobs.lacking), self._history)
        if self._earlier is not None and (self.found or seen != self._earlier):
            self._caches["damage"].store("seen", seen)
