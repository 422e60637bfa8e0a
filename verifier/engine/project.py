"""Checks the notes of one project, reusing what cannot have changed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

import msgspec

from verifier.engine.cache import NoteCache, Open, Settled, finished
from verifier.memory.limits import MAX_CLAIMS_PER_RUN, MAX_URLS_PER_RUN
from verifier.model import (
    Claim,
    Failure,
    Note,
    NoteRefusedError,
    NoteReport,
    Project,
    Recall,
    Result,
)
from verifier.repo.repository import Repository
from verifier.resolve.context import Context
from verifier.settings import Settings

# They name no count, so that the log holds each once for as long as it lasts.
_CUT_OFF = {
    "too-many-urls": f"URLs or tickets beyond the limit of {MAX_URLS_PER_RUN:,} were not checked; "
    "the next run starts with them",
    "deadline": "some URLs or tickets were not checked within url_deadline_seconds; "
    "the next run starts with them",
}


def check_notes(
    project: Project,
    notes: Sequence[Note],
    repository: Repository | None,
    settings: Settings,
    recall: Recall,
    now: datetime,
    progress: Callable[[str], None],
) -> tuple[list[NoteReport], list[Failure]]:
    context = Context(
        project, settings, {note.file: note for note in notes}, repository, recall, now
    )
    cache = NoteCache(context, repository) if repository else None
    settled: dict[str, Settled | NoteRefusedError] = dict(cache.get(notes) if cache else ())
    if unchecked := [note for note in notes if note.file not in settled]:
        if repository:
            repository.code.expect(())  # on a first run, this sets another core to work
        from verifier.engine.note import settle  # the readers and checks take time to import

        for note, found, keys in settle(unchecked, context, progress):
            settled[note.file] = found
            if cache and isinstance(found, Settled) and not note.is_draft:
                cache.put(note, found, keys)
    if cache:
        cache.save()

    failures, checked, count = [], {}, 0
    for note in notes:
        found = settled[note.file]
        if isinstance(found, NoteRefusedError):
            failures.append(Failure(project.label, note.file, str(found)))
        elif count + len(found.results) + len(found.open) > MAX_CLAIMS_PER_RUN:
            message = f"not checked: the project has more than {MAX_CLAIMS_PER_RUN:,} references"
            failures.append(Failure(project.label, note.file, message))
        else:
            checked[note.file] = found
            count += len(found.results) + len(found.open)

    progress("Checking links, dates and this machine")
    answered = _ask_the_world([o for found in checked.values() for o in found.open], context)
    reasons = {result.evidence.reason for results in answered.values() for result in results}
    failures += (Failure(project.label, None, _CUT_OFF[r]) for r in _CUT_OFF if r in reasons)
    reports = []
    for file, found in checked.items():
        results = [*found.results, *answered.get(file, ())]
        results.sort(key=lambda result: (result.claim.line, result.claim.column))
        note = context.notes[file]
        reports.append(
            NoteReport(
                file,
                note.frontmatter.type,
                note.digest,
                found.last_edit,
                tuple(results),
                tuple(found.problems),
                tuple(found.passages),
            )
        )
    return reports, failures


def _ask_the_world(questions: list[Open], context: Context) -> dict[str, list[Result]]:
    if not questions:
        return {}
    from verifier.engine.readings import ask_world  # a cached note may need no kind at all

    answered: dict[str, list[Result]] = {}
    for question in questions:
        context.note_written(question.claim, question.written)
    answers = ask_world([_typed(question.claim) for question in questions], context)
    for question, answer in zip(questions, answers, strict=True):
        if answer:
            note = context.notes[question.claim.file]
            answered.setdefault(note.file, []).append(finished(question, answer, note))
    return answered


def _typed(claim: Claim) -> Claim:
    """The cache gives a claim's fields back as a table."""
    if not isinstance(claim.fields, dict):
        return claim
    from verifier.kinds.registry import fields_type

    return replace(claim, fields=msgspec.convert(claim.fields, fields_type(claim.observer)))
