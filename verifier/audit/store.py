"""One project's SQLite record. Every other state file derives from it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, cast, get_args
from zlib import crc32

import msgspec

from verifier.audit.entries import Change, Counts, Dismissal, LastRun, TrendPoint
from verifier.audit.errors import (
    DamagedRecordError,
    NewerRecordError,
    RecordError,
    as_record_errors,
    primary_code,
)
from verifier.audit.files import RECORD, to_json

FORMAT = 2
_APPLICATION_ID = int.from_bytes(b"vmem")
_BUSY_SECONDS = 20  # a commit waits for readers, and they for it

# `facts` holds single values, and `notes`, `sightings` and `lines` one row a note.
Table = Literal["facts", "notes", "sightings", "lines", "findings", "dismissals", "confirmations"]
_KEYED = get_args(Table)
_SEQUENCES = ("changes", "trend")
_WORTH_RESCUING: tuple[Table, ...] = ("dismissals", "confirmations", "findings")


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
        return self._rows(table, "WHERE key = ?", key).get(key)

    def get(self, table: Table, key: str, default: Any = None) -> Any:
        raw = self.raw(table, key)
        return default if raw is None else msgspec.json.decode(raw)

    def raw_items(self, table: Table) -> dict[str, bytes]:
        return self._rows(table)

    def items(self, table: Table) -> dict[str, Any]:
        return {key: msgspec.json.decode(raw) for key, raw in self._rows(table).items()}

    def put(self, table: Table, key: str, value: object) -> None:
        raw = to_json(value)
        if raw != self.raw(table, key):
            query = f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?)"
            self._db.execute(query, (key, raw, crc32(raw)))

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
        self._append("changes", changes)

    def changes(self, after: int = 0) -> dict[int, Change]:
        """Oldest first, by serial number."""
        rows = self._rows("changes", "WHERE key > ?", after)
        return {serial: msgspec.json.decode(raw) for serial, raw in rows.items()}

    def trend(self) -> list[TrendPoint]:
        return list(map(msgspec.json.decode, self._rows("trend").values()))

    def save_run(self, run: LastRun) -> None:
        """The trend gains a point only when a count moves, so quiet runs take no room."""
        previous = self.last_run()
        counts: Counts = run["counts"]
        if previous is None or previous["counts"] != counts:
            self._append("trend", [{"at": run["at"], **counts}])
        self.put("facts", "last_run", run)

    def look_for_damage(self) -> None:
        """In the file's structure, and in the tables that a run would not read whole."""
        found = self._db.execute("PRAGMA quick_check(1)").fetchone()[0]
        if found != "ok":
            raise DamagedRecordError(self.folder / RECORD, " ".join(found.split()))
        for table in ("facts", *_SEQUENCES):
            self._rows(table)

    def upgrade(self) -> None:
        """From format 1. The number changes last, so a killed upgrade is taken up again."""
        from verifier.audit.migration import STEPS

        with self.transaction():
            if self._db.execute("PRAGMA user_version").fetchone()[0] == FORMAT:
                return  # another process was quicker
            if not self.get("facts", "migrated"):
                for step in STEPS:
                    step(self)
                self.put("facts", "migrated", True)
        self._db.execute("VACUUM")  # free pages still hold what was replaced
        self._db.execute(f"PRAGMA user_version = {FORMAT}")

    def rewrite_change(self, serial: int, change: Change) -> None:
        """Only for a migration: changes are otherwise only appended."""
        raw = to_json(change)
        query = "UPDATE changes SET value = ?, checksum = ? WHERE key = ?"
        self._db.execute(query, (raw, crc32(raw), serial))

    def _append(self, table: str, values: Iterable[object]) -> None:
        rows = [(raw, crc32(raw)) for raw in map(to_json, values)]
        self._db.executemany(f"INSERT INTO {table} VALUES (NULL, ?, ?)", rows)

    def _rows(self, table: str, condition: str = "", *values: object) -> dict[Any, bytes]:
        """SQLite does not notice a flipped bit inside a value, so each has a checksum."""
        rows = {}
        query = f"SELECT key, value, checksum FROM {table} {condition} ORDER BY key"
        for key, raw, checksum in self._db.execute(query, values):
            if not isinstance(raw, bytes) or crc32(raw) != checksum:
                raise DamagedRecordError(self.folder / RECORD, f"a wrong checksum in {table}")
            rows[key] = raw
        return rows


def has_record(folder: Path) -> bool:
    try:
        return (folder / RECORD).stat().st_size > 0
    except OSError:
        return False


def recorded_folders(state_dir: Path) -> list[Path]:
    return sorted(path.parent for path in state_dir.glob(f"*/{RECORD}") if has_record(path.parent))


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator[Store]:
    """Whatever goes wrong with the record inside the block becomes a `RecordError`."""
    path = folder / RECORD
    with as_record_errors(path):
        if create and not path.exists():
            path.touch(mode=0o600)
        with ExitStack() as stack:
            connection = stack.enter_context(closing(_connect(path, "mode=rw")))
            store = Store(folder, connection)
            if _prepare(connection, path) < FORMAT:
                try:
                    store.upgrade()
                except sqlite3.OperationalError as error:
                    if primary_code(error) != sqlite3.SQLITE_READONLY:
                        raise
                    store = stack.enter_context(_upgraded_copy(folder, connection))
            yield store


@contextmanager
def _upgraded_copy(folder: Path, original: sqlite3.Connection) -> Iterator[Store]:
    """A record that cannot be written to can still be read."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
        original.backup(copy)
        store = Store(folder, copy)
        store.upgrade()
        copy.execute("PRAGMA query_only = ON")
        yield store


def _connect(path: Path, options: str) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?{options}"
    connection = sqlite3.connect(address, _BUSY_SECONDS, isolation_level=None, uri=True)
    connection.text_factory = bytes.decode  # so that a spoilt key counts as damage
    connection.execute("PRAGMA temp_store = MEMORY")  # a container may have no temporary folder
    return connection


def _prepare(db: sqlite3.Connection, path: Path) -> int:
    """Returns the record's format."""
    version, application, names = db.execute(
        "SELECT user_version, application_id, (SELECT group_concat(name) FROM sqlite_master)"
        " FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if version > FORMAT:
        raise NewerRecordError(
            f"the record {path} has format {version}, from a newer verify-memory; this one reads"
            f" format {FORMAT}. Upgrade, or choose another --state-dir"
        )
    tables = set(names.split(",")) if names else set()
    if not version and not tables:
        db.executescript(_schema())
        return FORMAT
    if application != _APPLICATION_ID or not tables.issuperset(_KEYED + _SEQUENCES):
        raise DamagedRecordError(path, "its tables are not ours")
    return int(version)


def _schema() -> str:
    table = "CREATE TABLE IF NOT EXISTS {} (key {} PRIMARY KEY, value BLOB, checksum INTEGER);"
    return "\n".join(
        [
            "BEGIN IMMEDIATE;",
            *(table.format(name, "TEXT") for name in _KEYED),
            *(table.format(name, "INTEGER") for name in _SEQUENCES),
            f"PRAGMA application_id = {_APPLICATION_ID};",
            f"PRAGMA user_version = {FORMAT};",
            "COMMIT;",
        ]
    )


def set_aside(folder: Path, now: datetime) -> tuple[Path, list[Table]]:
    """Move a damaged record to a name of its own, and start a new one with what is still sound.

    Returns that name and the tables that were lost. The caller holds the folder's lock.
    """
    path = folder / RECORD
    aside = folder / f"{RECORD}.damaged-{now:%Y%m%dT%H%M%S}"
    with as_record_errors(path):
        while aside.exists():
            aside = aside.with_name(f"{aside.name}+")
        journal = folder / f"{RECORD}-journal"
        if journal.exists():
            journal.rename(f"{aside}-journal")
        path.rename(aside)
    rescued: dict[Table, dict[str, Any]] = {}
    for table in _WORTH_RESCUING:
        with (
            suppress(RecordError),
            as_record_errors(aside),
            closing(_connect(aside, "immutable=1")) as old,
        ):
            rescued[table] = Store(folder, old).items(table)
    with open_store(folder, create=True) as store, store.transaction():
        for table, rows in rescued.items():
            for key, value in rows.items():
                store.put(table, key, value)
    return aside, [table for table in _WORTH_RESCUING if table not in rescued]
