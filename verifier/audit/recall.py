"""What earlier runs saw, for the checks of the next."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime

import msgspec

from verifier.audit.entries import encodable
from verifier.audit.store import Store
from verifier.identity import line_key
from verifier.model import Note, Recall


class _Lines(msgspec.Struct):
    digest: str  # of the note that was last read
    seen: msgspec.Raw  # line key -> seconds since the epoch


class _LinesSeen(Mapping[str, Mapping[str, datetime]]):
    """Decodes a note's lines only when a check asks for them."""

    def __init__(self, rows: dict[str, bytes]) -> None:
        self._rows = {file: msgspec.json.decode(raw, type=_Lines) for file, raw in rows.items()}
        self._decoded: dict[str, dict[str, datetime]] = {}

    def __getitem__(self, file: str) -> Mapping[str, datetime]:
        if file not in self._decoded:
            seen = _seconds(self._rows[file])
            times = {at: datetime.fromtimestamp(at, UTC) for at in set(seen.values())}
            self._decoded[file] = {key: times[at] for key, at in seen.items()}
        return self._decoded[file]

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)


def _seconds(lines: _Lines) -> dict[str, float]:
    return msgspec.json.decode(lines.seen, type=dict[str, float])


def load_recall(store: Store) -> Recall:
    return Recall(
        lines_seen=_LinesSeen(store.raw_items("lines")),
        confirmed=store.confirmations(),
        observations=store.get("facts", "observations", {}),
    )


def save_recall(store: Store, recall: Recall, notes: Iterable[Note], now: datetime) -> None:
    """A line keeps the note's mtime from the run that first saw it, whatever is edited later."""
    store.put("facts", "observations", recall.observations)
    rows = store.raw_items("lines")
    for note in notes:
        file = encodable(note.file)
        earlier = msgspec.json.decode(rows[file], type=_Lines) if file in rows else None
        if earlier and earlier.digest == note.digest:
            continue
        known = _seconds(earlier) if earlier else {}
        saved = max(0.0, min(note.mtime, now).timestamp())
        keys = map(line_key, note.text.split("\n"))
        seen = {key: min(known.get(key, saved), saved) for key in keys}
        store.put("lines", file, {"digest": note.digest, "seen": seen})
