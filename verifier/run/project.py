"""Checks one project. Whatever goes wrong in it leaves the others checked."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from verifier import config
from verifier.audit.entries import (
    Change,
    CheckedNote,
    ErrorEntry,
    LastRun,
    checked_note,
    encodable,
    error_entry,
    stamp,
)
from verifier.audit.snapshot import Scope
from verifier.checks.engine import check_notes
from verifier.health.registry import find_problems
from verifier.masking import mask
from verifier.memory.discovery import find_notes
from verifier.model import Failure, Note, Project, RepositoryError, RepoState, UsageError
from verifier.repo.repository import Repository, fetch
from verifier.report.document import Document, count, project_document
from verifier.run.ledger import Ledger
from verifier.settings import Settings


@dataclass(frozen=True, slots=True)
class Request:
    settings: Settings
    record: bool
    scheduled: bool
    since: str | None
    only_notes: frozenset[Path]
    alone: bool  # the only repository, so its bad usage is the run's
    progress: Callable[[str], None]
    clock: Callable[[], datetime]


@dataclass(slots=True)
class Part:
    """One project's share of an outcome."""

    label: str
    found_something: bool = True
    put_off: bool = False
    document: Document | None = None
    folder: Path | None = None
    looked: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    unlogged: list[ErrorEntry] = field(default_factory=list)


@dataclass(slots=True)
class _Checked:
    state: RepoState = field(default_factory=RepoState)
    notes: list[Note] = field(default_factory=list)
    results: list[CheckedNote] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    scope: Scope = field(default_factory=lambda: Scope(False, False, lambda _: False))


def check_project(project: Project, request: Request) -> Part:
    part, checked = Part(encodable(project.label)), _Checked()
    with Ledger(project, request.settings, request.record, request.clock) as ledger:
        # A second run waits before it looks at anything. A project without notes gets no folder.
        if ledger.exists:
            ledger.open(request.progress)
        try:
            _check(project, request, ledger, part, checked)
        except Exception as error:
            if isinstance(error, UsageError) and request.alone:
                raise
            if os.environ.get("VERIFY_MEMORY_DEBUG"):
                raise
            checked.failures.append(Failure(project.label, None, _describe(error)))

        part.found_something = bool(checked.notes or checked.failures or part.put_off)
        if part.found_something:
            ledger.open(request.progress)
        run = _last_run(project, checked, ledger.now)
        if checked.notes or checked.failures:
            part.document = project_document(run, checked.results, ledger.decisions, ledger.now)
        if part.put_off:
            ledger.put_off(checked.state.busy)
        else:
            part.changes = ledger.save(
                run, checked.notes, checked.results, checked.scope, part.document, request.scheduled
            )
    part.folder = ledger.folder if ledger.usable else None
    part.notices += ledger.notices
    part.unlogged = ledger.errors + (run["errors"] if ledger.errors and not part.document else [])
    return part


def _check(project: Project, request: Request, ledger: Ledger, part: Part, out: _Checked) -> None:
    settings, repository = request.settings, None
    with ExitStack() as stack:
        if project.root:
            out.failures += _fetch(project, project.root, request)
            request.progress(f"Reading {project.label}")
            repository = Repository(project.root, ref=project.ref, cache_dir=settings.cache_dir)
            stack.enter_context(repository)
            out.state = repository.state
            if out.state.busy and not project.ref and request.record:
                part.put_off = True
                part.notices.append(
                    f"{project.label}: a {out.state.busy} is under way, so this run is "
                    + ("put off" if request.scheduled else "not recorded")
                )
                if request.scheduled:
                    return
            settings = config.for_repository(settings, repository)

        found = find_notes(project, settings, repository)
        part.looked = found.looked
        notes, failures = found.notes, found.failures
        if request.only_notes:
            notes = [note for note in notes if note.path.resolve() in request.only_notes]
            failures = [f for f in failures if _path(project, f.file) in request.only_notes]
        out.failures += failures
        if notes:
            ledger.open(request.progress)
            recall, now = ledger.recall, ledger.now
            reports, failures = check_notes(
                project, notes, repository, settings, recall, now, request.progress
            )
            problems = find_problems(
                project, found.notes, reports, repository, settings, recall, now
            )
            paths = {note.file: note.path for note in notes}
            out.failures += failures
            out.results = [
                checked_note(
                    part.label, paths[r.file], replace(r, problems=problems.get(r.file, ()))
                )
                for r in reports
            ]
        if request.since is not None and repository:
            out.results = _broken_by(repository.commits_since(request.since), out.results)
        out.notes = notes
        discovery = not (settings.memory or request.only_notes)
        out.scope = Scope(discovery, not out.failures, _deletion_test(project, request, repository))


def _fetch(project: Project, root: Path, request: Request) -> list[Failure]:
    """A fetch that fails is reported, and the ref is checked as it stands."""
    settings = request.settings
    configured = any(p.fetch and p.repo.resolve() == root.resolve() for p in settings.projects)
    if project.ref and (settings.fetch or configured) and not settings.offline:
        request.progress(f"Fetching {project.ref}")
        try:
            fetch(root, project.ref)
        except RepositoryError as error:
            return [Failure(project.label, None, mask(str(error)))]
    return []


def _path(project: Project, file: str | None) -> Path | None:
    return None if file is None else Path(project.root or "", file).resolve()


def _deletion_test(
    project: Project, request: Request, repository: Repository | None
) -> Callable[[CheckedNote], bool]:
    named = request.only_notes or [path.resolve() for path in request.settings.memory]
    ref_paths = repository.paths if repository and project.ref else None

    def is_deleted(note: CheckedNote) -> bool:
        path = Path(project.root or "", note["file"])
        if named and not any(path.resolve().is_relative_to(place) for place in named):
            return False
        inside = not Path(note["file"]).is_absolute()
        if inside and ref_paths is not None and note["file"] in ref_paths:
            return False
        try:
            path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return inside or os.path.isdir(path.parent)  # a whole folder may just be unmounted
        except OSError:
            return False
        return False

    return is_deleted


def _broken_by(commits: frozenset[str], notes: list[CheckedNote]) -> list[CheckedNote]:
    for note in notes:
        note["problems"] = []
        note["claims"] = [
            claim
            for claim in note["claims"]
            if claim["verdict"] in ("stale", "suspect")
            and (
                claim["broke_at"]["commit"] in commits
                if claim["broke_at"]
                else claim["detail"]["uncommitted"]
            )
        ]
    return notes


def _last_run(project: Project, checked: _Checked, now: datetime) -> LastRun:
    state = checked.state
    branch = project.ref or state.branch
    return {
        "project": encodable(project.label),
        "root": str(project.root) if project.root else None,
        "at": stamp(now),
        "commit": state.commit,
        "branch": branch and encodable(branch),
        "ref": project.ref,
        "dirty": state.dirty,
        "history_gap": state.history_gap,
        "errors": [error_entry(failure) for failure in checked.failures],
        "notes": 0,  # the record counts these two over every note that it knows
        "counts": count(()),
    }


def _describe(error: Exception) -> str:
    if isinstance(error, UsageError | RepositoryError | OSError):
        return mask(str(error))
    return mask(f"internal error ({error!r}); VERIFY_MEMORY_DEBUG=1 shows where")
