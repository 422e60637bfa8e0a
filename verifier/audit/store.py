"""One project's SQLite record. Every other state file derives from it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, cast

import msgspec

from verifier.audit.entries import Change, Counts, Dismissal, LastRun, TrendPoint
from verifier.audit.errors import DamagedRecordError, RecordError, as_record_errors
from verifier.audit.files import RECORD, to_json

FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"vmem")
_BUSY_SECONDS = 20  # a commit waits for readers, and they for it

# `facts` holds single values, and `notes`, `sightings` and `lines` one row a note.
Table = Literal["facts", "notes", "sightings", "lines", "findings", "dismissals", "confirmations"]
_KEYED = ("facts", "notes", "sightings", "lines", "findings", "dismissals", "confirmations")
_SEQUENCES = ("changes", "trend")


class Store:
    """Tables of JSON values. A value that has not changed is never written."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self._db = connection

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            yield
            self._db.execute("COMMIT")
        finally:
            if self._db.in_transaction:
                self._db.execute("ROLLBACK")

    def raw(self, table: Table, key: str) -> bytes | None:
        query = f"SELECT CAST(value AS BLOB) FROM {table} WHERE key = ?"
        row = self._db.execute(query, (key,)).fetchone()
        return row[0] if row else None

    def get(self, table: Table, key: str, default: Any = None) -> Any:
        raw = self.raw(table, key)
        return default if raw is None else msgspec.json.decode(raw)

    def raw_items(self, table: Table) -> dict[str, bytes]:
        return dict(self._db.execute(f"SELECT key, CAST(value AS BLOB) FROM {table} ORDER BY key"))

    def items(self, table: Table) -> dict[str, Any]:
        return {key: msgspec.json.decode(raw) for key, raw in self.raw_items(table).items()}

    def put(self, table: Table, key: str, value: object) -> None:
        raw = to_json(value)
        if raw != self.raw(table, key):
            self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", (key, raw))

    def delete(self, table: Table, key: str) -> None:
        self._db.execute(f"DELETE FROM {table} WHERE key = ?", (key,))

    def last_run(self) -> LastRun | None:
        return cast("LastRun | None", self.get("facts", "last_run"))

    def dismissals(self, now: datetime) -> dict[str, Dismissal]:
        """Those in force, by id."""
        today = now.astimezone().date().isoformat()
        every: Mapping[str, Dismissal] = self.items("dismissals")
        return {id: d for id, d in every.items() if d["until"] is None or today < d["until"]}

    def confirmations(self) -> dict[str, datetime]:
        return {f: datetime.fromisoformat(at) for f, at in self.items("confirmations").items()}

    def add_changes(self, changes: Iterable[Change]) -> None:
        rows = ((to_json(change),) for change in changes)
        self._db.executemany("INSERT INTO changes (value) VALUES (?)", rows)

    def changes(self, after: int = 0) -> dict[int, Change]:
        """Oldest first, by serial number."""
        query = "SELECT serial, value FROM changes WHERE serial > ? ORDER BY serial"
        return {n: msgspec.json.decode(raw) for n, raw in self._db.execute(query, (after,))}

    def trend(self) -> list[TrendPoint]:
        rows = self._db.execute("SELECT value FROM trend ORDER BY serial")
        return [msgspec.json.decode(raw) for (raw,) in rows]

    def save_run(self, run: LastRun) -> None:
        """The trend gains a point only when a count moves, so quiet runs take no room."""
        previous = self.last_run()
        counts: Counts = run["counts"]
        if previous is None or previous["counts"] != counts:
            point = to_json({"at": run["at"], **counts})
            self._db.execute("INSERT INTO trend (value) VALUES (?)", (point,))
        self.put("facts", "last_run", run)


def has_record(folder: Path) -> bool:
    try:
        return (folder / RECORD).stat().st_size > 0
    except OSError:
        return False


def recorded_folders(state_dir: Path) -> list[Path]:
    return sorted(path.parent for path in state_dir.glob(f"*/{RECORD}") if has_record(path.parent))


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator[Store]:
    """Whatever goes wrong with the record inside the block becomes a `RecordError`.

    `create` is for the holder of the folder's lock; it also looks for damage.
    """
    path = folder / RECORD
    with as_record_errors(path):
        if create and not path.exists():
            path.touch(mode=0o600)
        address = f"{path.absolute().as_uri()}?mode=rw"
        connection = sqlite3.connect(address, _BUSY_SECONDS, isolation_level=None, uri=True)
        with closing(connection):
            _prepare(connection, path, look_for_damage=create)
            yield Store(folder, connection)


def _prepare(db: sqlite3.Connection, path: Path, *, look_for_damage: bool) -> None:
    version, application, tables = db.execute(
        "SELECT user_version, application_id, (SELECT group_concat(name) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if version > FORMAT:
        raise RecordError(
            f"the record {path} has format {version}, from a newer verify-memory; this one reads"
            f" format {FORMAT}. Upgrade, or choose another --state-dir"
        )
    if not version and not tables:
        db.executescript(_schema())
    elif application != _APPLICATION_ID or not {*_KEYED, *_SEQUENCES} <= {
        *(tables or "").split(",")
    }:
        raise DamagedRecordError(path, "its tables are not ours")
    elif look_for_damage and (found := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise DamagedRecordError(path, " ".join(found.split()))


def _schema() -> str:
    keyed = "CREATE TABLE IF NOT EXISTS {} (key TEXT PRIMARY KEY, value BLOB NOT NULL);"
    serial = "CREATE TABLE IF NOT EXISTS {} (serial INTEGER PRIMARY KEY, value BLOB NOT NULL);"
    return "\n".join(
        [
            "BEGIN IMMEDIATE;",
            *map(keyed.format, _KEYED),
            *map(serial.format, _SEQUENCES),
            f"PRAGMA application_id = {_APPLICATION_ID};",
            f"PRAGMA user_version = {FORMAT};",
            "COMMIT;",
        ]
    )


def set_aside(folder: Path, now: datetime) -> Path:
    """Move a damaged record to a name of its own. The caller holds the folder's lock."""
    path = folder / RECORD
    aside = folder / f"{RECORD}.damaged-{now:%Y%m%dT%H%M%S}"
    with as_record_errors(path):
        while aside.exists():
            aside = aside.with_name(f"{aside.name}+")
        journal = folder / f"{RECORD}-journal"
        if journal.exists():
            journal.rename(f"{aside}-journal")
        return path.rename(aside)
