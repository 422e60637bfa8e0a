"""A run's dealings with one project's record. If the record fails, the check still goes on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from typing import Self

from verifier.audit.entries import (
    Change,
    CheckedNote,
    ErrorEntry,
    LastRun,
    change,
    encodable,
    stamp,
)
from verifier.audit.errors import DamagedRecordError, RecordError, as_record_errors
from verifier.audit.files import RECORD, make_private
from verifier.audit.lock import locked
from verifier.audit.recall import load_recall, save_recall
from verifier.audit.schedule import note_scheduled_run
from verifier.audit.snapshot import Scope, update_snapshot
from verifier.audit.store import Store, has_record, open_store, set_aside
from verifier.audit.transitions import Pass, failure_changes, finding_changes
from verifier.model import Note, Project, Recall
from verifier.report.document import Decisions, Document, project_document, total
from verifier.run.publish import LOCK, publish
from verifier.run.recorded import state_dir
from verifier.settings import Settings


class Ledger:
    def __init__(
        self, project: Project, settings: Settings, writes: bool, clock: Callable[[], datetime]
    ) -> None:
        self.folder = state_dir(settings) / project.key
        self.now = clock()
        self.recall = Recall()
        self.decisions = Decisions({}, {})
        self.notices: list[str] = []
        self.errors: list[ErrorEntry] = []
        self.usable = False  # the lock was won and the record is sound
        self._label = encodable(project.label)
        self._settings, self._writes, self._clock = settings, writes, clock
        self._opened = False
        self._damage: list[str] = []
        self._lock = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.close()

    @property
    def exists(self) -> bool:
        return has_record(self.folder)

    def open(self, on_wait: Callable[[str], None]) -> None:
        """Wait for other runs, then read what earlier ones saw. Does nothing a second time."""
        if self._opened:
            return None
        self._opened = True
        with self._noting_errors():
            if not self._writes:
                return self._read() if self.exists else None
            with as_record_errors(self.folder / RECORD):
                make_private(self.folder)
            wait = self._settings.lock_wait_seconds
            self._lock.enter_context(locked(self.folder / LOCK, wait, on_wait))
            self.now = self._clock()
            try:
                self._read()
            except DamagedRecordError as damage:
                self._set_aside(damage)
            self.usable = True
        return None

    def put_off(self, operation: str | None) -> None:
        if self.usable:
            with self._noting_errors(), open_store(self.folder, create=True) as store:
                store.put("facts", "put_off", {"at": stamp(self.now), "operation": operation})

    def save(
        self,
        run: LastRun,
        notes: Sequence[Note],
        results: Sequence[CheckedNote],
        scope: Scope,
        document: Document | None,
        scheduled: bool,
    ) -> list[Change]:
        """One transaction, then the files that derive from it. Returns what the log gained."""
        changes: list[Change] = []

        def attempt() -> None:
            with open_store(self.folder, create=not self.exists) as store:
                with store.transaction():
                    snapshot = update_snapshot(store, results, scope, run["at"])
                    whole = document
                    if whole is None or snapshot.notes != results:
                        whole = project_document(run, snapshot.notes, self.decisions, self.now)
                    this = Pass(
                        run=run,
                        notes=results,
                        deleted=snapshot.deleted,
                        dismissed=self.decisions.dismissals,
                        scheduled=scheduled,
                        grace=timedelta(minutes=self._settings.uncommitted_grace_minutes),
                    )
                    logged = self._write(store, this, scope, notes, whole)
                changes.extend(logged)
                publish(store, whole, snapshot.sightings)
                if document:
                    document["projects"][0]["detail"]["folder"] = str(self.folder)
                    document["projects"][0]["detail"]["trend"] = store.trend()

        if self.usable:
            with self._noting_errors():
                try:
                    attempt()
                except DamagedRecordError as damage:
                    self._set_aside(damage)
                    attempt()
        return changes

    def _write(
        self, store: Store, this: Pass, scope: Scope, notes: Sequence[Note], whole: Document
    ) -> list[Change]:
        run = this.run
        changes = [change("set-aside", run, message) for message in self._damage]
        settles = None if scope.discovery else {*(n["file"] for n in this.notes), *this.deleted}
        changes += failure_changes(store, run, settles)
        if this.notes or this.deleted:
            changes += finding_changes(store, this)
            save_recall(store, self.recall, notes, self.now)
        store.add_changes(changes)
        store.save_run({**run, "notes": len(whole["notes"]), "counts": total(whole["notes"])})
        store.delete("facts", "put_off")
        if this.scheduled:
            note_scheduled_run(store, self.now)
        return changes

    def _read(self) -> None:
        with open_store(self.folder, create=self._writes) as store, store.transaction(write=False):
            recall, dismissals = load_recall(store), store.dismissals(self.now)
        self.recall, self.decisions = recall, Decisions(dismissals, recall.confirmed)

    def _set_aside(self, damage: DamagedRecordError) -> None:
        aside = set_aside(self.folder, self.now)
        message = (
            f"the record was damaged ({damage.cause}) and is set aside as {aside}. A new one starts"
            " without its dismissals and confirmations, and logs the open findings again"
        )
        self._damage.append(message)
        self.notices.append(f"{self._label}: {message}")

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except RecordError as error:
            self.usable = False
            self.errors.append({"project": self._label, "file": None, "message": str(error)})
