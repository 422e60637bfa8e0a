"""Signs that a note reports on one piece of work, although it speaks in the present tense."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.memory.markdown import passages
from verifier.model import Note
from verifier.reading.stance.lexicon import Cue, languages_of, lexicon
from verifier.reading.stance.titles import OCCASION, spaced

_DIGIT = lazy(r"\d")
# An abbreviation, a version, a date, or a place in a numbered series of notes.
_NO_WORK_ITEM = lazy(r"(?i)[a-z]\d+[a-z]\b|\bv\d+|\b\dd\b|20\d\d[ \d]*|^\d\d? ")
_WORDS_PER_OCCASION = 65
_TITLE = 200  # characters


def is_named_after_work_item(note: Note) -> bool:
    return bool(_DIGIT.search(_NO_WORK_ITEM.sub("", spaced(note.path.stem))))


def stands_in_a_report(note: Note, line: int) -> bool:
    occasions = len(OCCASION.findall(note.text))
    if is_named_after_work_item(note) or occasions * _WORDS_PER_OCCASION > len(note.text.split()):
        return True
    end = sum(len(text) + 1 for text in note.text.split("\n")[:line])
    above = [passage for passage in passages(note) if passage.offset < end]
    headings = max(above, key=lambda passage: passage.offset).headings if above else ()
    cues = lexicon(languages_of(note.text), titles=True)
    titles = (spaced(note.path.stem), *(heading.text[:_TITLE] for heading in headings))
    return any(Cue.REPORT_TITLE in hit.cues for title in titles for hit in cues.hits(title))
