"""Every change to a note goes through here, so that it is saved first and can be undone.

A project's state folder holds `backups/<batch>/`, one batch for each request. A change is three
files there: `N.json`, the note as it was (`N-<name>`), and as it became (`N.after`).
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from verifier.edit import files
from verifier.edit.files import EditRefusedError

_FORMAT = 1
_ONE_SECOND_NS = 10**9
_BATCH_NAME = "%Y%m%dT%H%M%S.%fZ"
# A batch goes when it is past both.
_KEPT_FOR = timedelta(days=90)
_BATCHES_KEPT = 100


@dataclass(frozen=True, slots=True)
class _Entry:
    path: str
    file: str
    mode: int
    mtime_ns: int
    archived: bool
    # "blocked": an undo found the note edited since, and later undos look past it.
    state: Literal["begun", "done", "blocked"] = "begun"
    format: int = _FORMAT
    expires: bool = False  # not an archived note, nor what was saved before backups expired


@dataclass(frozen=True, slots=True)
class Undone:
    file: str
    problem: str | None = None  # why it was not restored


def new_batch() -> str:
    return datetime.now(UTC).strftime(_BATCH_NAME)


class Backups:
    """One batch of changes to one project's notes."""

    def __init__(self, project_folder: Path, batch: str) -> None:
        self._folder = project_folder / "backups" / batch

    def rewrite(
        self, path: Path, file: str, old: bytes, new: bytes, *, renew: bool = False
    ) -> None:
        """The note keeps its modification time, unless the edit is to `renew` it."""
        with self._saved(path, file, old, new) as change:
            # Git and editors notice an edit by size or time, so one of the two has to differ.
            nudge = _ONE_SECOND_NS if len(old) == len(new) else 0
            files.rewrite(path, old, new, None if renew else change.entry.mtime_ns + nudge)

    def around(self, path: Path, file: str, edit: Callable[[], None]) -> bool:
        """Save what another program changes while `edit` runs. Returns whether it changed."""
        old, status = path.read_bytes(), path.stat()
        edit()
        new = path.read_bytes() if path.is_file() else None
        if new != old:
            with self._recorded(path, file, old, new, status):
                pass
        return new != old

    def archive(self, path: Path, file: str, old: bytes) -> Path:
        """Take a note out of its folder. Returns where it is kept."""
        with self._saved(path, file, old, None) as change:
            if path.read_bytes() != old:
                raise EditRefusedError("it changed since the check")
            path.unlink()
        return change.before

    def undo(self) -> list[Undone]:
        """Restore each note that is still as this batch left it."""
        return [
            Undone(change.entry.file, change.undo())
            for change in _changes_in(self._folder)
            if change.is_open()
        ]

    def _saved(
        self, path: Path, file: str, old: bytes, new: bytes | None
    ) -> contextlib.AbstractContextManager[_Change]:
        files.refuse_read_only(path)
        return self._recorded(path, file, old, new, path.stat())

    @contextlib.contextmanager
    def _recorded(
        self, path: Path, file: str, old: bytes, new: bytes | None, status: os.stat_result
    ) -> Iterator[_Change]:
        entry = _Entry(str(path.resolve()), file, status.st_mode, status.st_mtime_ns, new is None)
        entry = replace(entry, expires=new is not None)
        for folder in reversed(self._folder.parents[:3]):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        number = max((int(each.stem) for each in self._folder.glob("????.json")), default=0) + 1
        change = _Change(self._folder / f"{number:04}.json", entry)
        try:
            files.create(change.before, old)
            files.create(change.after, new or b"")
            change.mark("begun")
            yield change
        except BaseException as error:
            if isinstance(error, EditRefusedError) or change.current() == old:
                change.forget()
            raise
        with contextlib.suppress(OSError):  # a change that is only "begun" is undone just as well
            change.mark("done")
        if number == 1:
            _prune(self._folder.parent)


def _prune(backups: Path) -> None:
    """Whole copies of notes, secrets and all, are not to pile up for ever. A batch stays while it
    may hold the only copy of something: an archived note, or one whose write or undo is open."""
    oldest = (datetime.now(UTC) - _KEPT_FOR).strftime(_BATCH_NAME)
    for batch in sorted(backups.glob("*T*Z"))[:-_BATCHES_KEPT]:
        with contextlib.suppress(OSError, EditRefusedError):
            changes = list(_changes_in(batch)) if batch.name < oldest else []
            if all(each.entry.expires and each.entry.state == "done" for each in changes):
                for change in changes:
                    change.forget()


def undo_last(project_folders: Collection[Path]) -> list[Undone]:
    """Undo the newest batch in these projects."""
    batches = {batch.name for folder in project_folders for batch in folder.glob("backups/*")}
    for batch in sorted(batches, reverse=True):
        if undone := [each for folder in project_folders for each in Backups(folder, batch).undo()]:
            return undone
    return []


def _changes_in(batch: Path) -> Iterator[_Change]:
    for record in sorted(batch.glob("????.json"), reverse=True):
        try:
            entry = _Entry(**json.loads(record.read_bytes()))
        except (ValueError, TypeError) as error:
            raise EditRefusedError(f"{record} is damaged; remove it to undo the rest") from error
        if entry.format != _FORMAT:
            raise EditRefusedError(f"{record} was written by a newer version")
        yield _Change(record, entry)


class _Change:
    def __init__(self, record: Path, entry: _Entry) -> None:
        self.record = record
        self.entry = entry
        self.path = Path(entry.path)
        self.before = record.with_name(f"{record.stem}-{self.path.name[-60:]}")
        self.after = record.with_suffix(".after")

    def current(self) -> bytes | None:
        return self.path.read_bytes() if self.path.is_file() else None

    def mark(self, state: Literal["begun", "done", "blocked"]) -> None:
        self.entry = replace(self.entry, state=state)
        files.create(self.record, json.dumps(asdict(self.entry)).encode())

    def forget(self) -> None:
        with contextlib.suppress(OSError):
            for path in (self.record, self.before, self.after):
                path.unlink(missing_ok=True)
            self.record.parent.rmdir()

    def is_open(self) -> bool:
        return self.entry.state != "blocked" or self._is_as_we_left_it(self.current())

    def undo(self) -> str | None:
        """Returns why not, if the note was not restored."""
        try:
            self._restore()
        except (OSError, EditRefusedError) as error:
            return f"{files.describe(error)}; the earlier text is in {self.before}"
        self.forget()
        return None

    def _restore(self) -> None:
        old, current = self.before.read_bytes(), self.current()
        if current == old:
            return
        if not self._is_as_we_left_it(current):
            self.mark("blocked")
            raise EditRefusedError(
                "it was removed since" if current is None else "it was edited since"
            )
        self.mark("begun")
        if current is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            files.create(self.path, old)
            self.path.chmod(self.entry.mode & 0o7777)
            os.utime(self.path, ns=(self.entry.mtime_ns, self.entry.mtime_ns))
        else:
            files.rewrite(self.path, current, old, self.entry.mtime_ns)

    def _is_as_we_left_it(self, current: bytes | None) -> bool:
        if self.entry.archived:
            return not os.path.lexists(self.path)
        if current is None:
            return False
        new = self.after.read_bytes()
        killed = self.entry.state == "begun"
        return current == new or (killed and files.is_torn(current, self.before.read_bytes(), new))
