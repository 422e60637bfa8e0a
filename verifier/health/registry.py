"""Every health check, and the problems that they find together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from verifier.health import (
    age,
    content,
    dead_rules,
    disagreements,
    duplicates,
    form,
    index,
    missing_notes,
    noise,
    ownership,
    relative_dates,
    repeats,
)
from verifier.health.survey import Finding, History, Survey
from verifier.identity import stable_id
from verifier.masking import mask
from verifier.model import Note, NoteReport, Problem, Project, Recall
from verifier.repo.cache import Caches
from verifier.settings import Settings

CHECKS: dict[Callable[[Survey], Iterable[Finding]], set[str]] = {
    age.find: {"past-lifespan"},
    index.find: {"not-indexed", "index-too-long", "index-holds-content"},
    missing_notes.find: {"missing-note"},
    dead_rules.find: {"dead-rule"},
    ownership.find: {"shared-memory", "stranded-memory"},
    form.find: {"bad-frontmatter", "missing-why"},
    duplicates.find: {"duplicate"},
    repeats.find: {repeats.CODE},
    disagreements.find: {disagreements.CODE},
    relative_dates.find: {"relative-date"},
    noise.find: {"automated-noise"},
    content.find_bad_encoding: {"bad-encoding"},
    content.find_secrets: {"secret"},
    content.find_orphan: {"orphaned"},
}


def find_problems(
    project: Project,
    notes: Sequence[Note],
    reports: Sequence[NoteReport],
    repository: History | None,
    settings: Settings,
    recall: Recall,
    now: datetime,
) -> dict[str, tuple[Problem, ...]]:
    """Each note's problems by file, those already on its report included."""
    by_file = {report.file: report for report in reports}
    caches = Caches(settings.cache_dir, project.key)
    survey = Survey(project, notes, by_file, repository, settings, recall, now, caches["health"])
    ignored = set(settings.ignore_problems)
    problems: dict[str, list[Problem]] = {note.file: [] for note in notes}
    problems |= {report.file: list(report.problems) for report in reports}
    seen: Counter[tuple[str, ...]] = Counter()
    for check, codes in CHECKS.items():
        for note, code, line, message, about, grounds in () if codes <= ignored else check(survey):
            identity = (project.key, note.file, code, about)
            seen[identity] += 1
            id = stable_id(*identity, seen[identity])
            problems[note.file].append(Problem(id, code, line, mask(message), grounds))
    caches.save()
    return {
        file: tuple(sorted((p for p in found if p.code not in ignored), key=lambda p: p.line))
        for file, found in problems.items()
    }
