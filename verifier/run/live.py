"""A look at some notes of one project, or at a draft, as things are now. Nothing is recorded."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from verifier import config
from verifier.audit.entries import checked_note, encodable
from verifier.engine.project import check_notes
from verifier.memory.discovery import find_notes
from verifier.memory.load import Origin, build_note
from verifier.memory.projects import USER_LEVEL
from verifier.model import Note, Project, RepoState, UsageError
from verifier.repo.repository import Repository
from verifier.report.document import Document, project_document
from verifier.run.ledger import Ledger
from verifier.run.project import last_run
from verifier.run.shared_memory import without_alarms_about_others
from verifier.run.whereabouts import find_projects
from verifier.settings import Settings

TEXT = "<text>"  # the `file` of a draft that belongs to no note


def the_project(settings: Settings, cwd: Path) -> Project:
    projects = find_projects(settings, cwd)
    if USER_LEVEL in projects:
        raise UsageError(f"{cwd} is in no project: start in one, or name it with --repo")
    return projects[0]


@dataclass(frozen=True)
class Live:
    project: Project
    settings: Settings
    repository: Repository | None
    ledger: Ledger

    @cached_property
    def notes(self) -> list[Note]:
        return find_notes(self.project, self.settings, self.repository).notes

    def check(self, notes: Sequence[Note]) -> Document:
        """Their claims, with dismissals applied. The health of a note is not looked at."""
        project, ledger = self.project, self.ledger
        reports, failures = check_notes(
            project,
            notes,
            self.repository,
            self.settings,
            ledger.recall,
            ledger.now,
            lambda _: None,
        )
        reports = without_alarms_about_others(reports, notes, self.settings, ledger.now)
        paths, label = {note.file: note.path for note in notes}, encodable(project.label)
        results = [checked_note(label, paths[report.file], report) for report in reports]
        state = self.repository.state if self.repository else RepoState()
        run = last_run(project, state, failures, ledger.now)
        return project_document(run, results, ledger.decisions, ledger.now)

    def draft(self, data: bytes) -> Note:
        """A text as a note without a file. Raises NoteRefusedError past a limit."""
        path = (self.project.root or Path.cwd()) / TEXT
        note = build_note(path, data, self.ledger.now, Origin(path), self.project)
        return replace(note, file=TEXT, is_draft=True)


@contextmanager
def look_at(project: Project, settings: Settings) -> Iterator[Live]:
    if not settings.url_checks:
        settings = replace(settings, offline=True)
    with ExitStack() as stack:
        ledger = stack.enter_context(Ledger(project, settings, False, lambda: datetime.now(UTC)))
        ledger.open(lambda _: None)
        repository = None
        if project.root:
            repository = Repository(project.root, ref=project.ref, cache_dir=settings.cache_dir)
            stack.enter_context(repository)
            settings = config.for_repository(settings, repository)
        yield Live(project, settings, repository, ledger)
