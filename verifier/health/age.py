"""`past-lifespan`: notes that are due for a re-read."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime

from verifier.health.index import content_lines
from verifier.health.survey import Finding, Survey, counted, type_of
from verifier.model import Note, Role

_INTRODUCTION_LINES = 2
_HANDOFF_COMMITS = 20  # after which it is out of date, however few days have passed


def find(survey: Survey) -> Iterator[Finding]:
    for note in survey.notes:
        written, what = _oldest_part(note, survey)
        since = max(written, survey.recall.confirmed.get(note.file, written))
        when = f"{what if since == written else 'confirmed'} on {since:%Y-%m-%d}"
        reason = _left_behind if note.role is Role.HANDOFF else _expired
        if message := reason(note, since, survey):
            yield Finding(note, "past-lifespan", 1, f"{when}; {message}")


def _oldest_part(note: Note, survey: Survey) -> tuple[datetime, str]:
    """Correcting one sentence renews no other. A handoff is brought up to date as a whole."""
    edited, report = survey.written(note), survey.reports.get(note.file)
    if report and report.passages and note.role is not Role.HANDOFF:
        oldest = min(report.passages, key=lambda passage: passage.written)
        written = datetime.fromtimestamp(oldest.written, UTC)
        if written.date() < edited.date():
            return written, f"line {oldest.line} was last edited"
    return edited, "last edited"


def _expired(note: Note, since: datetime, survey: Survey) -> str | None:
    kind = type_of(note) or ("untyped" if note.role is Role.NOTE and note.folder else None)
    if _is_memory_file(note, survey):
        kind = note.frontmatter.type or "untyped"
    days = survey.settings.lifespan_days.get(kind or "", 0)
    if days and (survey.now - since).days > days:
        return f"{kind} notes are due for a re-read after {counted(days, 'day')}"
    return None


def _is_memory_file(note: Note, survey: Survey) -> bool:
    """A MEMORY.md that holds the memory itself. A table of contents ages with its notes."""
    if note.path.name != "MEMORY.md" or note.role is Role.SKILL:
        return False
    is_alone = note.folder is None or len(survey.folders[note.folder]) == 1
    return len(content_lines(note)) > (0 if is_alone else _INTRODUCTION_LINES)


def _left_behind(note: Note, since: datetime, survey: Survey) -> str | None:
    """A handoff stays good for as long as nobody works on."""
    days = survey.settings.lifespan_days.get("handoff", 0)
    if survey.history is None or not days:
        return None
    committed = survey.history.last_changed(note.file) or since  # its own commit does not count
    commits = survey.history.commits_after(max(since, committed))
    is_behind = commits >= (1 if (survey.now - since).days > days else _HANDOFF_COMMITS)
    return f"{counted(commits, 'commit')} came after this handoff" if is_behind else None
