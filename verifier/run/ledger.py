"""A run's dealings with one project's record. If the record fails, the check still goes on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Self

from verifier.audit.entries import (
    Change,
    CheckedNote,
    ErrorEntry,
    change,
    encodable,
    stamp,
)
from verifier.audit.errors import DamagedRecordError, RecordError, as_record_errors
from verifier.audit.files import LOCK, RECORD, make_private
from verifier.audit.ids import keep_ids, move_dismissals
from verifier.audit.lock import locked
from verifier.audit.recall import Past
from verifier.audit.store import Store, has_record, open_store, set_aside
from verifier.audit.worktrees import decisions_of, result_folder
from verifier.model import Note, Project, Recall
from verifier.report.document import Decisions, Document, project_document, total
from verifier.run.recorded import state_dir
from verifier.settings import Settings

if TYPE_CHECKING:  # what only writing needs is imported then, since a hook only reads
    from verifier.audit.transitions import Pass


class Ledger:
    def __init__(
        self, project: Project, settings: Settings, writes: bool, clock: Callable[[], datetime]
    ) -> None:
        self.folder = result_folder(state_dir(settings), project)
        self.now = clock()
        self.recall = Recall()
        self.decisions = Decisions({}, {})
        self.changes: list[Change] = []  # what the log gained
        self.notices: list[str] = []
        self.errors: list[ErrorEntry] = []
        self.usable = False  # the lock was won and the record is sound
        self._label = encodable(project.label)
        self._settings, self._writes, self._clock = settings, writes, clock
        self._opened = False
        self._past: Past | None = None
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
        if self._opened or not (self._writes or self.exists):
            return
        self._opened = True
        with self._noting_errors():
            if self._writes:
                with as_record_errors(self.folder / RECORD):
                    make_private(self.folder)
                wait = self._settings.lock_wait_seconds
                self._lock.enter_context(locked(self.folder / LOCK, wait, on_wait))
                self.now = self._clock()
                self._despite_damage(self._read)
                self.usable = True
            else:
                self._read()

    def follow(self, notes: Sequence[Note], is_gone: Callable[[str], bool]) -> None:
        """Hand what earlier runs saw on to the notes as they are today."""
        if self._past:
            self._past.follow(notes, is_gone, self.now)
            self.recall = self._past.recall(self.decisions.confirmed)
            self.decisions = Decisions(self.decisions.dismissals, self.recall.confirmed)

    def keep_ids(self, results: Sequence[CheckedNote]) -> None:
        if self._past:
            keep_ids(results, self._past, self.decisions.dismissals)

    def put_off(self, operation: str, scheduled: bool) -> None:
        from verifier.audit.schedule import note_scheduled_run

        if self.usable:
            with self._noting_errors(), open_store(self.folder) as store, store.transaction():
                first = store.get("facts", "put_off", {"since": stamp(self.now)})
                store.put("facts", "put_off", first | {"operation": operation})
                if scheduled:
                    note_scheduled_run(store, self.now)

    def save(self, this: Pass, document: Document | None) -> None:
        """One transaction, then the files that derive from it. `document` learns where they are."""
        if self.usable:
            with self._noting_errors():
                self._despite_damage(lambda: self._save(this, document))

    def _save(self, this: Pass, document: Document | None) -> None:
        from verifier.audit.log import secrets_notice
        from verifier.audit.schedule import note_scheduled_run
        from verifier.audit.snapshot import update_snapshot
        from verifier.audit.transitions import failure_changes, finding_changes
        from verifier.run.publish import publish

        run, past = this.run, self._past
        with open_store(self.folder) as store:
            with store.transaction():
                renamed = past.renamed if past else {}
                snapshot = update_snapshot(store, this.notes, this.scope, run["at"], renamed)
                whole = document
                if whole is None or snapshot.notes != this.notes:
                    whole = project_document(run, snapshot.notes, self.decisions, self.now)
                changes = [change("set-aside", run, message) for message in self._damage]
                changes += failure_changes(store, this)
                if past and this.scope.covers(None):
                    changes += finding_changes(store, this, self.decisions.dismissals)
                    past.save(store, this.notes, self.now)
                    self._move_decisions(store, past, this.notes)
                store.add_changes(changes)
                store.save_run(
                    {**run, "notes": len(whole["notes"]), "counts": total(whole["notes"])}
                )
                store.delete("facts", "put_off")
                if this.scheduled:
                    note_scheduled_run(store, self.now)
            self.changes = changes
            publish(store, whole, snapshot.sightings)
            self.notices += filter(None, [secrets_notice(store)])
            if document:
                detail = document["projects"][0]["detail"]
                detail["folder"], detail["trend"] = str(self.folder), store.trend()

    def _read(self) -> None:
        with open_store(self.folder, create=self._writes) as store, store.transaction(write=False):
            if self._writes:
                store.look_for_damage()
            with decisions_of(store) as shared:
                self.decisions = Decisions(shared.dismissals(self.now), shared.confirmations())
                # A worktree's first run starts from what the main checkout knows of the notes.
                self._past = Past(store if store.last_run() else shared)

    def _move_decisions(self, store: Store, past: Past, notes: Sequence[CheckedNote]) -> None:
        with decisions_of(store, write=True) as shared:
            if shared is store:  # a dismissal's place is that in the main checkout
                move_dismissals(store, notes, past)
            for file in past.renamed.keys() & self.recall.confirmed.keys():
                shared.put("confirmations", file, stamp(self.recall.confirmed[file]))

    def _despite_damage(self, step: Callable[[], None]) -> None:
        try:
            step()
        except DamagedRecordError as damage:
            aside, lost = set_aside(self.folder, self.now)
            message = f"the record was damaged ({damage.cause}) and is set aside as {aside}. "
            message += (
                f"The new one lacks its {', '.join(lost)}"
                if lost
                else "Its decisions and open findings are carried over"
            )
            self._damage.append(message)
            self.notices.append(f"{self._label}: {message}")
            step()

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except RecordError as error:
            self.usable = False
            self.errors.append({"project": self._label, "file": None, "message": str(error)})
