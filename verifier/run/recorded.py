"""Reads the last result, without checking again."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from verifier.audit.entries import CheckedNote, ErrorEntry, LastRun
from verifier.audit.errors import RecordError
from verifier.audit.store import Store, has_record, open_store, recorded_folders
from verifier.audit.worktrees import decisions_of, result_folder
from verifier.memory.projects import USER_LEVEL
from verifier.model import UsageError
from verifier.report.document import Decisions, Document, merge, project_document
from verifier.run.whereabouts import find_projects
from verifier.settings import Settings

NOTHING_RECORDED = "nothing has been checked here yet; run `verify-memory now` first"


def state_dir(settings: Settings) -> Path:
    if settings.state_dir is None:
        raise UsageError("no state folder is set")
    return settings.state_dir


def folders_in_scope(settings: Settings) -> list[Path]:
    """The state folders that the options mean. All projects are all that have a record."""
    root, projects = state_dir(settings), find_projects(settings, Path.cwd())
    if USER_LEVEL in projects:  # only a run over all projects has it
        return recorded_folders(root)
    return list(filter(has_record, (result_folder(root, project) for project in projects)))


def last_result(settings: Settings) -> Document:
    """The latest result for every note in scope, with today's dismissals applied."""
    named = [path.resolve() for path in settings.memory]
    documents = []
    errors: list[ErrorEntry] = []
    for folder in folders_in_scope(settings):
        try:
            with open_store(folder) as store, store.transaction(write=False):
                if run := store.last_run():
                    notes = _within(named, store.items("notes").values())
                    documents.append(stored_document(store, run, notes))
        except RecordError as error:
            errors.append({"project": folder.name, "file": None, "message": str(error)})
    if not documents:
        if errors:
            raise RecordError(errors[0]["message"])
        raise UsageError(NOTHING_RECORDED)
    return merge(documents, max(document["checked_at"] for document in documents), errors)


def stored_document(store: Store, run: LastRun, notes: Iterable[CheckedNote]) -> Document:
    now = datetime.now(UTC)
    with decisions_of(store) as shared:
        decisions = Decisions(shared.dismissals(now), shared.confirmations())
    document = project_document(run, notes, decisions, now)
    detail = document["projects"][0]["detail"]
    detail["folder"], detail["trend"] = str(store.folder), store.trend()
    return document


def _within(places: Sequence[Path], notes: Iterable[CheckedNote]) -> Iterable[CheckedNote]:
    if not places:
        return notes
    return [n for n in notes if any(map(Path(n["path"]).resolve().is_relative_to, places))]
