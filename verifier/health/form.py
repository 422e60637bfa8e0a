"""`bad-frontmatter` and `missing-why`: the form that helps an agent choose and weigh a note."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.health.survey import NOTE_TYPES, Finding, Survey, body_of
from verifier.memory import frontmatter
from verifier.model import Note, Role

_FILLER = frozenset(
    [
        "a",
        "about",
        "an",
        "and",
        "context",
        "description",
        "details",
        "feedback",
        "file",
        "for",
        "general",
        "here",
        "important",
        "info",
        "information",
        "memory",
        "memories",
        "misc",
        "miscellaneous",
        "my",
        "n",
        "na",
        "none",
        "note",
        "notes",
        "of",
        "on",
        "other",
        "project",
        "reference",
        "related",
        "some",
        "stuff",
        "tbd",
        "the",
        "things",
        "this",
        "todo",
        "update",
        "updates",
        "useful",
        "user",
        "various",
    ]
)
_DECISION_BYTES = 1_000
# These count as a label or heading; the conjunctions count anywhere.
_WHY_WORDS = (
    *("why", "reason", "rationale", "motivation", "root cause", "warum", "grund", "pourquoi"),
    *("raison", "por qué", "por quê", "por que", "motivo", "razón", "почему"),
    *("为什么", "為什麼", "原因", "理由", "なぜ", "왜", "이유"),
)
_CONJUNCTIONS = ("because", "porque", "parce que", " weil ", "因为", "때문")


def find(survey: Survey) -> Iterator[Finding]:
    types = (*NOTE_TYPES, *survey.settings.lifespan_days)
    for members in survey.folders.values():
        notes = [note for note in members if note.role is Role.NOTE and note.text.strip()]
        notes = [note for note in notes if note.path.stem.lower() not in ("readme", "index")]
        # Other tools' frontmatter (title, tags) promises no type and no description.
        described = sum(
            1 for note in notes if note.frontmatter.type or note.frontmatter.description
        )
        is_custom = described * 2 >= len(notes)
        for note in notes:
            if faults := list(_faults(note, types, is_custom)):
                message = "; ".join(fault for _, fault in faults)
                yield Finding(note, "bad-frontmatter", faults[0][0], message)
    notes = [note for note in survey.notes if note.role is Role.NOTE]
    yield from survey.scan(notes, "missing-why", _missing_why)


def _faults(note: Note, types: tuple[str, ...], expected: bool) -> Iterator[tuple[int, str]]:
    head = note.frontmatter
    if head.error:
        yield 1, f"the frontmatter is not valid YAML: {head.error}"
    if not expected:
        return
    if not head.present:
        yield 1, "has no frontmatter, unlike the notes beside it"
        return
    if head.type and head.type not in types:
        line = frontmatter.fields(note.text)["type"].lines[0]
        yield line, f'the type "{head.type[:40]}" is none of {", ".join(NOTE_TYPES)}'
    if not head.description:
        yield 1, "has no description, by which an agent picks the notes to read"
    elif set(re.findall(r"\w+", head.description.lower())) <= _FILLER:
        message = f'the description "{head.description[:60]}" does not say what the note is about'
        yield head.description_lines[0], message


def _missing_why(note: Note) -> Iterator[Finding]:
    kind, body = note.frontmatter.type, body_of(note)
    # A long project note describes or recounts, and records no one decision.
    needs_why = kind == "feedback" or (kind == "project" and len(body.encode()) <= _DECISION_BYTES)
    if needs_why and not _gives_a_reason(body.lower()):
        message = f'a {kind} note without a "Why", so nobody can tell when it stops applying'
        yield Finding(note, "missing-why", 1, message)


def _gives_a_reason(text: str) -> bool:
    if any(word in text for word in _CONJUNCTIONS):
        return True
    words = "|".join(word for word in _WHY_WORDS if word in text)
    label = rf"(?m)(?:^|\*\*|__)[#>* _¿-]{{0,8}}(?:{words})s?(?![a-z])|(?:{words})s? ?[:：]"
    return bool(words and re.search(label, text))
