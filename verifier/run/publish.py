"""Brings the files that people read up to date with the record."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from verifier.audit.errors import RecordError
from verifier.audit.files import ANNOTATIONS, LOCK, REPORT, replace
from verifier.audit.lock import locked
from verifier.audit.log import append_log
from verifier.audit.snapshot import Sighting
from verifier.audit.store import Store, open_store, recorded_folders
from verifier.audit.worktrees import project_folder
from verifier.report import changes
from verifier.report.document import Document
from verifier.report.formats import annotate, markdown

_OVERVIEW_WAIT_SECONDS = 30


def publish(store: Store, document: Document, sightings: Mapping[str, Sighting]) -> None:
    """The caller holds the project's lock and has committed. `document` is the whole project."""
    append_log(store, changes.log_header(document["projects"][0]["repo"]), changes.log_entries)
    replace(store.folder / ANNOTATIONS, annotate.render(document, sightings))
    replace(store.folder / REPORT, markdown.render(document).encode())
    _publish_overview(project_folder(store.folder).parent)


def _publish_overview(state_dir: Path) -> None:
    with locked(state_dir / LOCK, _OVERVIEW_WAIT_SECONDS):
        runs = {}
        for folder in recorded_folders(state_dir):
            # Another project's bad record is reported by its own run and by `status`.
            with suppress(RecordError), open_store(folder) as store:
                if run := store.last_run():
                    runs[folder.name] = run
        replace(state_dir / REPORT, markdown.render_overview(runs).encode())
