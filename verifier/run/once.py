"""One pass: find the projects, then check and record each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from verifier.audit import unrecorded
from verifier.audit.entries import Change, ErrorEntry, stamp
from verifier.audit.worktrees import result_folder
from verifier.memory.projects import USER_LEVEL
from verifier.model import Project, UsageError
from verifier.report.document import Document, merge
from verifier.run.old_caches import without_old_caches
from verifier.run.recorded import state_dir
from verifier.run.whereabouts import find_projects, settle
from verifier.settings import Settings


class NoNotesError(UsageError):
    """No project has a note. The message says where they were looked for."""


@dataclass(frozen=True, slots=True)
class Outcome:
    document: Document
    exit_code: int
    changes: list[Change] = field(default_factory=list)  # what this run added to the audit logs
    folders: list[Path] = field(default_factory=list)  # the projects' state folders
    put_off: list[str] = field(default_factory=list)  # projects in the middle of a rebase or merge
    notices: list[str] = field(default_factory=list)  # for standard error
    unlogged: list[ErrorEntry] = field(default_factory=list)  # errors that no record could take


def run(
    settings: Settings,
    *,
    record: bool = True,
    scheduled: bool = False,
    since: str | None = None,
    only_notes: Sequence[Path] = (),
    progress: Callable[[str], None] | None = None,
    projects: Sequence[Project] | None = None,
    now: datetime | None = None,
    allow_no_notes: bool = False,
    failure: str | None = None,
) -> Outcome:
    """Raises `UsageError`; whatever else goes wrong is listed in the document's `errors`.

    `only_notes` narrows the notes that were found. `projects` replaces finding them. `now` fixes
    the clock. `failure` is recorded for each project in place of a check.
    """
    # The checks are imported here, so that commands which only read the record start quickly.
    from verifier.memory.guard import refuse_loaded_state_dir
    from verifier.run.project import Request, check_project

    if projects is None:
        projects = find_projects(settings, Path.cwd())
    record = record and since is None
    if record:
        refuse_loaded_state_dir(settings, list(projects))
        settle(settings, projects, now or datetime.now(UTC))
    alone = len(projects) == 1 and USER_LEVEL not in projects and not settings.all
    if since is not None:
        projects = [project for project in projects if project.root]
    request = Request(
        settings=settings,
        record=record,
        scheduled=scheduled,
        since=since,
        only_notes=frozenset(path.resolve() for path in only_notes),
        alone=alone,
        progress=progress or (lambda _: None),
        clock=lambda: now or datetime.now(UTC),
        failure=failure,
    )
    with without_old_caches(settings.cache_dir):
        parts = [check_project(project, request) for project in projects]
    if record:
        for project, part in zip(projects, parts, strict=True):
            folder = result_folder(state_dir(settings), project)
            if part.unlogged:
                unrecorded.mark(folder, settings.cache_dir, part.unlogged[0]["message"])
            elif part.folder:
                unrecorded.clear(folder, settings.cache_dir)

    # `since` gates commits, which a project without notes must still be able to make.
    allow_no_notes = allow_no_notes or since is not None
    if not allow_no_notes and not any(part.found_something for part in parts):
        raise NoNotesError(_no_notes([place for part in parts for place in part.looked]))
    documents = [part.document for part in parts if part.document]
    unlogged = [error for part in parts for error in part.unlogged]
    checked_at = max((part["checked_at"] for part in documents), default=stamp(request.clock()))
    document = merge(documents, checked_at, unlogged)
    return Outcome(
        document,
        exit_code(document, settings.fail_on),
        changes=[change for part in parts for change in part.changes],
        folders=[part.folder for part in parts if part.folder],
        put_off=[part.label for part in parts if part.put_off],
        notices=[notice for part in parts for notice in part.notices],
        unlogged=unlogged,
    )


def exit_code(document: Document, fail_on: str) -> int:
    """Verdicts on claims count. Problems, which can make a note suspect, do not."""
    if document["errors"]:
        return 3
    counts = [note["detail"]["counts"] for note in document["notes"]]
    if fail_on == "suspect":
        return int(any(count["stale"] or count["suspect"] for count in counts))
    return int(fail_on != "never" and any(count["stale"] for count in counts))


def _no_notes(looked: list[str]) -> str:
    places = "".join(f"\n  {place}" for place in dict.fromkeys(looked))
    where = f" Looked in:{places}" if places else " No project has auto memory or is configured."
    return (
        f"no notes found.{where}\n"
        "Name notes with --memory FILE_OR_DIR, or see a sample with `verify-memory demo`.\n"
        "For --all to check a repository without auto memory, list it under [[projects]] in the "
        "configuration."
    )
