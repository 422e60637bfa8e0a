"""What earlier runs saw of the notes, followed through the edits and renamings since."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import TypeVar

import msgspec

from verifier.audit import blocks
from verifier.audit.entries import CheckedNote, encodable
from verifier.audit.store import Store
from verifier.identity import line_key, stable_id
from verifier.memory.wording import blocks_by_line, index_at
from verifier.model import BlockSeen, Note, Recall

_T = TypeVar("_T")
_MOST_FORMER = 200  # blocks that left a note, and may come back with an undo or a branch


class _Row(msgspec.Struct):
    """A note as it was last read, in hashes and times. Format 1 has the first two fields."""

    digest: str
    seen: msgspec.Raw  # line key -> seconds since the epoch
    saved: float | None = None  # its mtime
    blocks: msgspec.Raw = msgspec.Raw(b"[]")
    former: msgspec.Raw = msgspec.Raw(b"[]")
    dates: str = ""  # see `blocks.stamp`
    ids: str = ""  # see `ids_stamp`


class _Lazy(Mapping[str, _T]):
    """Decodes a note's row only when a check asks for it."""

    def __init__(self, files: Collection[str], read: Callable[[str], _T]) -> None:
        self._files, self._read = files, read
        self._known: dict[str, _T] = {}

    def __getitem__(self, file: str) -> _T:
        if file not in self._known:
            self._known[file] = self._read(encodable(file))
        return self._known[file]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


def ids_stamp(note: CheckedNote) -> str:
    return stable_id(*[c["id"] for c in note["claims"]], *[p["id"] for p in note["problems"]])


class Past:
    """`follow` brings it up to today's notes; `save` keeps that."""

    def __init__(self, store: Store) -> None:
        rows = store.raw_items("lines").items()
        self._folder = store.folder
        self._rows = {file: msgspec.json.decode(raw, type=_Row) for file, raw in rows}
        self._observations = store.get("facts", "observations", {})
        self._notes: dict[str, Note] = {}
        self._followed: dict[str, list[BlockSeen]] = {}
        self._dates: dict[str, str] = {}
        self._results = store.raw_items("notes")
        self.reported = set(self._results)  # the notes of the last result
        self.predecessors: dict[str, str] = {}  # of each note that is new under its name
        self.gone: set[str] = set()

    def last_result(self, file: str) -> CheckedNote | None:
        raw = self._results.get(file)
        return msgspec.json.decode(raw) if raw else None

    def follow(self, notes: Sequence[Note], is_gone: Callable[[str], bool], now: datetime) -> None:
        self._notes = {encodable(note.file): note for note in notes}
        self.gone = set(filter(is_gone, self.reported - self._notes.keys()))
        changed = {f: note for f, note in self._notes.items() if not self._is_as_read(f, note)}
        today = {file: blocks_by_line(note.text) for file, note in changed.items()}
        before = {
            file: self.blocks_before(file) or blocks.of_claims(self.last_result(file))
            for file in sorted((changed.keys() | self.gone) & self._rows.keys())
        }
        lost = {}
        for file, earlier in before.items():
            kept = {block.key for block in today.get(file, {}).values()}
            lost[file] = [block for block in earlier if block.key not in kept]
        on_the_move = {block.key: block for each in lost.values() for block in each}
        givers = {file: each for file, each in lost.items() if each and file in self.reported}
        for file, note in changed.items():
            if file not in self.reported and (giver := blocks.giver(givers, today[file])):
                self.predecessors[file] = giver
            source = self.predecessors.get(file, file)
            row = self._rows.get(source)
            own = [*self._former(file), *before.get(file, ())]
            self._followed[file] = blocks.followed(
                today[file],
                known=on_the_move | {block.key: block for block in own},
                lost=lost.get(source, []),
                lines=self._seconds(row) if row and row.saved is None else {},
                saved=_saved(note, now),
                saved_before=row.saved if row else None,
                now=now.timestamp(),
            )
            self._dates[file] = blocks.stamp(self._followed[file], _saved(note, now))
        for file in self._notes.keys() - changed.keys():
            row = self._rows[file]
            touched = row.saved != self._notes[file].mtime.timestamp()
            self._dates[file] = f"{row.dates}{row.saved}" if touched else row.dates

    def recall(self, confirmed: Mapping[str, datetime]) -> Recall:
        moved = {new: confirmed[old] for new, old in self.renamed.items() if old in confirmed}
        return Recall(
            lines_seen=_Lazy(self._rows, self._line_dates),
            blocks_seen=_Lazy(self._rows, self.blocks_today),
            dates_stamp=_Lazy(self._dates, self._dates.__getitem__),
            confirmed={**moved, **confirmed},
            observations=self._observations,
        )

    @property
    def renamed(self) -> dict[str, str]:
        """Former names by present ones."""
        return {new: old for new, old in self.predecessors.items() if old in self.gone}

    def blocks_before(self, file: str) -> list[BlockSeen]:
        row = self._rows.get(file)
        return msgspec.json.decode(row.blocks, type=list[BlockSeen]) if row else []

    def blocks_today(self, file: str) -> list[BlockSeen]:
        return self._followed[file] if file in self._followed else self.blocks_before(file)

    def has_its_ids(self, note: CheckedNote) -> bool:
        """It is as it was last reported, ids included."""
        file = note["file"]
        unchanged = file in self.reported and file not in self._followed and file in self._rows
        return unchanged and self._rows[file].ids == ids_stamp(note)

    def save(self, store: Store, checked: Sequence[CheckedNote], now: datetime) -> None:
        store.put("facts", "observations", self._observations)
        if renamed := self.renamed:
            names = store.get("facts", "former_names", {})
            names |= {new: sorted({old, *names.get(old, ())}) for new, old in renamed.items()}
            store.put("facts", "former_names", names)
        for result in checked:
            if store.folder != self._folder or not self.has_its_ids(result):
                store.put("lines", result["file"], self._row(result, now))

    def _row(self, result: CheckedNote, now: datetime) -> _Row:
        file = result["file"]
        note = self._notes[file]
        today = blocks.with_references(self.blocks_today(file), note, result["claims"])
        saved = _saved(note, now) if file in self._followed else self._rows[file].saved or 0.0
        earlier = {b.key: b for b in (*self._former(file), *self.blocks_before(file))}
        for block in today:
            earlier.pop(block.key, None)
        return _Row(
            note.digest,
            _raw(self._line_seconds(file)),
            saved,
            _raw(today),
            _raw([*earlier.values()][-_MOST_FORMER:]),
            blocks.stamp(today, saved),
            ids_stamp(result),
        )

    def _is_as_read(self, file: str, note: Note) -> bool:
        row = self._rows.get(file)
        same = row is not None and row.saved is not None and row.digest == note.digest
        return same and file in self.reported

    def _former(self, file: str) -> list[BlockSeen]:
        row = self._rows.get(file)
        return msgspec.json.decode(row.former, type=list[BlockSeen]) if row else []

    @staticmethod
    def _seconds(row: _Row) -> dict[str, float]:
        return msgspec.json.decode(row.seen, type=dict[str, float])

    def _line_seconds(self, file: str) -> dict[str, float]:
        """A line is as old as its block's wording, or older if it has not changed at all."""
        known = self._seconds(self._rows[file]) if file in self._rows else {}
        today = self._followed.get(file)
        if not today:
            return known
        first_lines = [block.line for block in today]
        seconds = {}
        for number, line in enumerate(self._notes[file].text.split("\n"), 1):
            key, worded = line_key(line), today[index_at(first_lines, number)].worded
            seconds[key] = min(worded, known.get(key, worded))
        return seconds

    def _line_dates(self, file: str) -> dict[str, datetime]:
        seconds = self._line_seconds(file)
        times = {at: datetime.fromtimestamp(at, UTC) for at in set(seconds.values())}
        return {key: times[at] for key, at in seconds.items()}


def later_names(store: Store) -> dict[str, list[str]]:
    """What each renamed note has been called since."""
    later: dict[str, list[str]] = {}
    for name, former in store.get("facts", "former_names", {}).items():
        for each in former:
            later.setdefault(each, []).append(name)
    return later


def _saved(note: Note, now: datetime) -> float:
    return max(0.0, min(note.mtime, now).timestamp())


def _raw(value: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))
