"""Reads the stance that a reference inherits from its list, its headings and its note."""

from __future__ import annotations

from itertools import pairwise

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Note, Role, Stance
from verifier.reading.mention import Reading
from verifier.reading.stance.clauses import REFERENCE, Sentences
from verifier.reading.stance.genre import read_genre
from verifier.reading.stance.lexicon import Cue, Hit, lexicon
from verifier.reading.stance.titles import (
    OCCASION,
    date_in,
    is_dated,
    opens_with_date,
    without_names,
)

_PART_BREAK = lazy(r"[():\[\],—–✅]| - ")
_LEADING_LABEL = lazy(r"\*{0,2}([^\n:*`]{2,30})\*{0,2}:")
_LABELLED_LINE = lazy(r"\n(?=\*\*[^\n:*`]{2,30}(?::\*\*|\*\*:))")
_DATED_LABEL = lazy(r"(?i)\W{0,4}(?:sprint|session|round|day|run) [\w#.]{1,6} \(20\d\d-")
_MARKED_DONE = lazy(r"(?i)[^`\n(:]{1,60}\((?:done|fixed|completed?|shipped|resolved)\b")
ANECDOTE = Reading(Stance.HISTORY, "its paragraph recounts an occasion")
_OPENING_LENGTH = 160
_SHORT_LEAD = 90
_BY_HEADING = (
    (Cue.HISTORY_HEADING, Stance.HISTORY),
    (Cue.PLAN_HEADING, Stance.PLAN),
    (Cue.EXAMPLE_HEADING, Stance.EXAMPLE),
)


class Surroundings:
    def __init__(self, note: Note, passages: list[Passage], languages: tuple[str, ...]) -> None:
        self._titles = lexicon(languages, titles=True)
        self._sentences = lexicon(languages)
        self._known: dict[Passage, Reading | None] = {}
        self._whole_note = read_genre(note, passages, self._titles)
        # A handoff's only title says when things stood so, and the reader takes it for today.
        titles = [p for p in passages if p.style is Style.HEADING and p.text.startswith("# ")]
        is_titled = note.role is Role.HANDOFF and len(titles) == 1
        self.handoff_title = titles[0] if is_titled else None
        self._is_feedback = note.frontmatter.type == "feedback"

    def read(self, passage: Passage) -> Reading | None:
        """The nearest cue outside the passage's own sentences."""
        found = [self._own_marks(passage)]
        lead = passage.lead
        while lead:
            found.append(self._as_title(lead))
            lead = lead.lead
        for heading in reversed(passage.headings):
            found.append(self._as_title(heading))
            if self._is_about_today(heading):
                break
        else:
            found.append(self._whole_note)
        readings = [reading for reading in found if reading]
        return next((r for r in readings if r.excuses), readings[0] if readings else None)

    def _is_about_today(self, heading: Passage) -> bool:
        """Not in a log or a plan, where "current" is what was about to change."""
        if self._whole_note and self._whole_note.excuses:
            return False
        hits = self._titles.hits(heading.text[:_SHORT_LEAD])
        return any(Cue.CURRENT_HEADING in hit.cues for hit in hits)

    def label(self, text: str) -> Reading | None:
        """The stance that a short label, such as a comment or a column's name, gives."""
        hits = self._titles.hits(text)
        if any(Cue.CONDITION in hit.cues for hit in hits):
            return None
        for hit in hits:
            if Cue.HISTORY_LABEL in hit.cues and _stands_alone(text, hit):
                return Reading(Stance.HISTORY, f'it stands under "{hit.phrase}"')
        for cue, stance in _BY_HEADING:
            if phrase := next((hit.phrase for hit in hits if cue in hit.cues), None):
                return Reading(stance, f'it stands under "{phrase}"')
        return None

    def _own_marks(self, passage: Passage) -> Reading | None:
        if passage.ticked is not None:
            ticked = Reading(Stance.HISTORY, "it is a ticked task")
            return ticked if passage.ticked else Reading(Stance.PLAN, "it is an open task")
        dated = opens_with_date(passage.text) or _DATED_LABEL.match(passage.text)
        if passage.style in (Style.PROSE, Style.ROW) and dated:
            return Reading(Stance.HISTORY, "it is a dated entry")
        if passage.listed and _MARKED_DONE.match(passage.text):
            return Reading(Stance.HISTORY, "it is marked as done")
        return self._as_title(passage) if passage.style is Style.HEADING else None

    def anecdotes(self, passage: Passage) -> list[Span]:
        """A line that opens with a bold label starts a part of its own, blank line or not."""
        if passage.style is not Style.PROSE:
            return []
        cuts = [0, *(m.end() for m in _LABELLED_LINE.finditer(passage.text)), len(passage.text)]
        parts = (Span(*pair) for pair in pairwise(cuts))
        reasons = [part for part in parts if self._gives_reason(passage, part)]
        # The "Why" of a lesson tells what once happened. Elsewhere it must name the occasion.
        lesson = None
        if reasons and self._is_feedback:
            lesson = Sentences(passage.text, passage.code, self._sentences)
        return [
            Span(start, end)
            for start, end in reasons
            if OCCASION.search(passage.text, start, min(end, start + _OPENING_LENGTH))
            or (lesson and any(Cue.PAST in hit.cues for hit in lesson.hits_in(start, end)))
        ]

    def _gives_reason(self, passage: Passage, part: Span) -> bool:
        label = _LEADING_LABEL.match(passage.text, *part)
        return bool(label and any(Cue.REASON in hit.cues for hit in self._titles.hits(label[1])))

    def _as_title(self, passage: Passage) -> Reading | None:
        if passage not in self._known:
            self._known[passage] = self._read_title(passage)
        return self._known[passage]

    def _read_title(self, passage: Passage) -> Reading | None:
        text = without_names(passage)
        if passage.style is Style.HEADING:
            if opens_with_date(text):
                return Reading(Stance.HISTORY, "its heading is a date")
            reading = self.label(text)
            if is_dated(text) and any(Cue.LOG_TITLE in hit.cues for hit in self._titles.hits(text)):
                return Reading(Stance.HISTORY, "its heading records one occasion")
            if reading is None and date_in(text) and passage is not self.handoff_title:
                return Reading(Stance.DOUBTFUL, "its heading is dated")
            return reading
        if marks := self._own_marks(passage):
            return marks
        if any(part.end == len(passage.text) for part in self.anecdotes(passage)):
            return ANECDOTE
        ending = text.rstrip("*_ \n")
        if not (ending.endswith(":") or len(ending) < _SHORT_LEAD):
            return None
        if ending.endswith((".", "!", "。")) and not passage.listed:
            return self._after_a_sentence(ending)
        return self._as_lead(ending)

    def _after_a_sentence(self, sentence: str) -> Reading | None:
        """It may announce what went. Its plans and doubts are its own."""
        reading = self._as_lead(sentence)
        return reading if reading and reading.stance is Stance.HISTORY else None

    def _as_lead(self, ending: str) -> Reading | None:
        # A lead reads as if its list stood at its end.
        sentences = Sentences(f"{ending}`", [], self._sentences)
        reading = sentences.read(Span(len(ending), len(ending) + 1))
        last = ending[sentences.around(Span(len(ending), len(ending))).start :]
        if reading.pointed and reading.stance is not Stance.HISTORY:
            return Reading(reading.stance, f"in its lead-in, {reading.cue}", firm=True)
        titled = self.label(last) if len(last) < _SHORT_LEAD else None
        if titled and not reading.pointed:
            return titled
        return Reading(reading.stance, f"in its lead-in, {reading.cue}") if reading.cue else None


def _stands_alone(text: str, hit: Hit) -> bool:
    before, after = _PART_BREAK.split(text[: hit.start])[-1], _PART_BREAK.split(text[hit.end :])[0]
    if after.lstrip("` ").startswith(REFERENCE):
        return False  # "from `a.py`" is a preposition
    return not any(character.isalpha() for character in before + after)
