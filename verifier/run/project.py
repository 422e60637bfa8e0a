"""Checks one project. Whatever goes wrong in it leaves the others checked."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from verifier import config
from verifier.audit.entries import (
    Change,
    CheckedNote,
    ErrorEntry,
    encodable,
)
from verifier.audit.snapshot import Scope
from verifier.audit.transitions import Pass
from verifier.memory.discovery import find_notes
from verifier.memory.load import real_path
from verifier.model import Failure, Note, Project, RepositoryError, RepoState, UsageError
from verifier.repo.repository import Repository, fetch
from verifier.report.document import Document, project_document
from verifier.report.failure import describe
from verifier.run.ledger import Ledger
from verifier.run.live import Live, is_gone, last_run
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
    failure: str | None = None  # what ended an earlier attempt: record that, and check nothing


@dataclass(slots=True)
class Part:
    """One project's share of an outcome."""

    label: str
    found_something: bool = True
    put_off: str | None = None  # the git operation under way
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
    scope: Scope = field(default_factory=Scope)


def check_project(project: Project, request: Request) -> Part:
    part, checked = Part(encodable(project.label)), _Checked()
    wrong_usage = None
    with Ledger(project, request.settings, request.record, request.clock) as ledger:
        # A second run waits before it looks at anything. A project without notes gets no folder.
        if ledger.exists:
            ledger.open(request.progress)
        try:
            _check(project, request, ledger, part, checked)
        except Exception as error:
            if isinstance(error, UsageError) and request.alone:
                if not (request.scheduled and ledger.exists):
                    raise
                wrong_usage = error  # nobody is watching, so the log and `status` learn of it first
            checked.failures.append(Failure(project.label, None, describe(error)))

        part.found_something = bool(checked.notes or checked.failures or part.put_off)
        if checked.failures:
            ledger.open(request.progress)
        run = last_run(project, checked.state, checked.failures, ledger.now)
        if checked.notes or checked.failures:
            part.document = project_document(run, checked.results, ledger.decisions, ledger.now)
        if part.document and request.since is not None:
            for note in part.document["notes"]:
                note["advice"] = None  # it would rest on the few claims that are left
        if part.put_off:
            ledger.put_off(part.put_off, request.scheduled)
        else:
            grace = timedelta(minutes=request.settings.uncommitted_grace_minutes)
            this = Pass(run, checked.results, checked.scope, request.scheduled, grace)
            ledger.save(this, part.document)
    if wrong_usage:
        raise wrong_usage
    part.folder = ledger.folder if ledger.usable else None
    part.changes, part.unlogged = ledger.changes, ledger.errors
    part.notices += ledger.notices
    return part


def _check(project: Project, request: Request, ledger: Ledger, part: Part, out: _Checked) -> None:
    if request.failure:
        out.failures.append(Failure(project.label, None, request.failure))
        return
    settings, repository, commits = request.settings, None, None
    if not settings.url_checks:
        settings = replace(settings, offline=True)  # for the checks alone
    with ExitStack() as stack:
        if project.root:
            out.failures += _fetch(project, project.root, request)
            request.progress(f"Reading {project.label}")
            repository = Repository(project.root, ref=project.ref, cache_dir=settings.cache_dir)
            stack.enter_context(repository)
            out.state = repository.state
            if out.state.busy and not project.ref and request.record:
                part.put_off = out.state.busy
                part.notices.append(
                    f"{project.label}: a {out.state.busy} is under way, so this run is "
                    + ("put off" if request.scheduled else "not recorded")
                )
                if request.scheduled:
                    return
            settings = config.for_repository(settings, repository)
            if request.since == "HEAD" and repository.git and not out.state.commit:
                commits = frozenset[str]()  # the first commit is being made
            elif request.since is not None:
                commits = repository.commits_since(request.since)

        found = find_notes(project, settings, repository)
        part.looked = found.looked
        notes, failures = found.notes, found.failures
        if request.only_notes:
            notes = [note for note in notes if real_path(note.path) in request.only_notes]
            failures = [f for f in failures if _path(project, f.file) in request.only_notes]
        out.failures += failures
        if notes:
            ledger.open(request.progress)
            live = Live(project, settings, repository, ledger)
            out.results, failures = live.results(notes, request.progress, health_among=found.notes)
            out.failures += failures
        if repository:
            out.state = out.state._replace(history_gap=repository.state.history_gap)
        if commits is not None:
            out.results = _broken_by(commits, out.results)
        out.notes = notes
        out.scope = _scope(project, request, repository, complete=not out.failures)


def _fetch(project: Project, root: Path, request: Request) -> list[Failure]:
    """A fetch that fails is reported, and the ref is checked as it stands."""
    settings = request.settings
    configured = any(p.fetch and real_path(p.repo) == root for p in settings.projects)
    if project.ref and (settings.fetch or configured) and not settings.offline:
        request.progress(f"Fetching {project.ref}")
        try:
            fetch(root, project.ref)
        except RepositoryError as error:
            return [Failure(project.label, None, describe(error))]
    return []


def _path(project: Project, file: str | None) -> Path | None:
    return None if file is None else real_path(Path(project.root or "", file))


def _scope(
    project: Project, request: Request, repository: Repository | None, complete: bool
) -> Scope:
    named = request.only_notes or list(map(real_path, request.settings.memory))

    def covers(file: str | None) -> bool:
        path = _path(project, file) if named else None
        return path is None or any(map(path.is_relative_to, named))

    return Scope(not named, complete, covers, partial(is_gone, project, repository))


def _broken_by(commits: frozenset[str], notes: list[CheckedNote]) -> list[CheckedNote]:
    for note in notes:
        note["problems"], note["passages"] = [], []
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
