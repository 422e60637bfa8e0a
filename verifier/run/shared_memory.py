"""Checks a note that raises an alarm in the other repositories that load it, too."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from verifier.engine.project import check_notes
from verifier.memory.projects import project_at
from verifier.model import Note, NoteReport, Recall, RepositoryError, Result
from verifier.repo.repository import Repository
from verifier.settings import Settings
from verifier.verdict.shared_note import ALARMS, in_view_of


def without_alarms_about_others(
    reports: Sequence[NoteReport], notes: Sequence[Note], settings: Settings, now: datetime
) -> list[NoteReport]:
    by_file = {report.file: report for report in reports}
    for root in sorted({root for note in notes for root in note.shared_with}):
        alarming = [
            note
            for note in notes
            if root in note.shared_with and note.file in by_file and _alarms(by_file[note.file])
        ]
        for theirs in _checked_in(root, alarming, settings, now) if alarming else ():
            ours = by_file[theirs.file]
            there = {_place(result): result.evidence.verdict for result in theirs.results}
            results = (
                replace(each, evidence=in_view_of(each.evidence, there.get(_place(each)), root))
                for each in ours.results
            )
            by_file[ours.file] = ours._replace(results=tuple(results))
    return list(by_file.values())


def _alarms(report: NoteReport) -> bool:
    return any(result.evidence.verdict in ALARMS for result in report.results)


def _place(result: Result) -> tuple[int, int, str]:
    return result.claim.line, result.claim.column, result.claim.text


def _checked_in(
    root: Path, notes: list[Note], settings: Settings, now: datetime
) -> list[NoteReport]:
    local = replace(settings, offline=True, host_checks=False, ref=None)
    project = project_at(root, local)
    with (
        suppress(RepositoryError),  # its own run reports that
        Repository(root, ref=project.ref, cache_dir=local.cache_dir) as repository,
    ):
        return check_notes(project, notes, repository, local, Recall(), now, lambda _: None)[0]
    return []
