"""Checks some notes of one project, or a draft, as things are now. Recording is left to others."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path

from verifier import config
from verifier.audit.entries import CheckedNote, LastRun, checked_note, encodable, error_entry, stamp
from verifier.engine.project import check_notes
from verifier.memory.discovery import find_notes
from verifier.memory.load import Origin, build_note
from verifier.memory.projects import USER_LEVEL
from verifier.memory.words import has_name
from verifier.model import Failure, Note, NoteRefusedError, Project, RepoState, UsageError
from verifier.repo.repository import Repository
from verifier.report.document import ClaimEntry, Document, count, project_document
from verifier.run.ledger import Ledger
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
        results, failures = self.results(notes, lambda _: None)
        state = self.repository.state if self.repository else RepoState()
        run = last_run(self.project, state, failures, self.ledger.now)
        return project_document(run, results, self.ledger.decisions, self.ledger.now)

    def results(
        self,
        notes: Sequence[Note],
        progress: Callable[[str], None],
        health_among: Sequence[Note] = (),
    ) -> tuple[list[CheckedNote], list[Failure]]:
        """With `health_among`, which is all of the project's notes, also their problems."""
        project, repository, settings = self.project, self.repository, self.settings
        self.ledger.follow(notes, partial(is_gone, project, repository))
        recall, now = self.ledger.recall, self.ledger.now
        reports, failures = check_notes(project, notes, repository, settings, recall, now, progress)
        reports = without_alarms_about_others(reports, notes, settings, now)
        if health_among:
            from verifier.health.registry import find_problems  # the hooks do without

            found = find_problems(project, health_among, reports, repository, settings, recall, now)
            reports = [report._replace(problems=found.get(report.file, ())) for report in reports]
        paths, label = {note.file: note.path for note in notes}, encodable(project.label)
        results = [checked_note(label, paths[report.file], report) for report in reports]
        self.ledger.keep_ids(results)
        return results, failures

    def stale_in_draft(
        self, draft: Note, earlier_text: str, held: Container[str] = ()
    ) -> list[ClaimEntry]:
        """What a note's new text names that is not there. Raises NoteRefusedError.

        A name that the repository never had, but that the note had before, is let be: it may be a
        library's, and rewording its sentence must not cost a true statement. So is a dismissed one.
        Not so one that `held` before: the draft has put it in the wrong place.
        """
        document = self.check([replace(draft, mtime=self.ledger.now, is_draft=True)])
        for error in document["errors"]:
            raise NoteRefusedError(error["message"])
        dismissed = {(d["file"], d["text"]) for d in self.ledger.decisions.dismissals.values()}
        return [
            claim
            for claim in document["claims"]
            if claim["verdict"] == "stale"
            and (claim["file"], claim["text"]) not in dismissed
            and (
                claim["reason"] != "never-seen"
                or claim["text"] in held
                or not has_name(earlier_text, claim["text"])
            )
        ]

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


def is_gone(project: Project, repository: Repository | None, file: str) -> bool:
    inside, path = not Path(file).is_absolute(), Path(project.root or "", file)
    if inside and repository and project.ref and file in repository.paths:
        return False
    try:
        path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return inside or os.path.isdir(path.parent)  # a whole folder may just be unmounted
    except OSError:
        return False
    return False


def last_run(project: Project, state: RepoState, failures: list[Failure], now: datetime) -> LastRun:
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
        "errors": [error_entry(failure) for failure in failures],
        "notes": 0,  # the record counts these two over every note that it knows
        "counts": count(()),
    }
