"""How a note is written as a whole: a description of today, or an account of past work."""

from __future__ import annotations

import math

from verifier.lazy_regex import lazy
from verifier.model import Note, Role
from verifier.reading.stance.reports import is_named_after_work_item
from verifier.reading.stance.titles import OCCASION

_PAST = lazy(r"\b(?:[Ww]as|[Ww]ere|[Hh]ad|[A-Za-z]{3,}ed)\b")
_TASK = lazy(r"\[[ xX]\] |✅")
_TYPES = ("feedback", "project", "reference")
_SAMPLE = 20_000  # characters


def manner_of(note: Note) -> dict[str, float]:
    text = note.text[:_SAMPLE]
    hundreds = max(len(text), 400) / 700  # of words, roughly, and in any script
    return {
        "is_instructions": note.role in (Role.INSTRUCTIONS, Role.SKILL),
        "is_index": note.role is Role.INDEX,
        "is_handoff": note.role is Role.HANDOFF,
        "is_diary": note.role is Role.DIARY,
        **{f"is_{type}": note.frontmatter.type == type for type in _TYPES},
        "named_after_work_item": is_named_after_work_item(note),
        "occasions": len(OCCASION.findall(text)) / hundreds,
        "past_tense": len(_PAST.findall(text)) / hundreds,
        "tasks": len(_TASK.findall(text)) / hundreds,
        "note_length": math.log1p(len(note.text)),
    }
