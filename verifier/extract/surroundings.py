"""Reads the stance that a reference inherits from its list, its headings and its note."""

from __future__ import annotations

import re
from datetime import UTC, datetime, timedelta

from verifier.extract.clauses import Reading, Sentences, masked
from verifier.extract.lexicon import Cue, Hit, lexicon
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Note, Role, Stance

_DATE = re.compile(r"(?<!\d)(20\d\d)[-/.年_] ?(\d\d?)[-/.月_] ?(\d\d?)(?!\d)")
_LOG_NAME = re.compile(
    r"(?i)(?:^|[_-])(?:sessions?|changelog|history|log|archived?|retro|review|audit|incident)(?:[_.-]|$)"
)
_LOG_FOLDERS = {"archive", "archived", "sessions", "history", "logs", "daily", "journal"}
_CODE_WORD = re.compile(r"\b\w+[_/.]\w[\w/.]*")
_BANNER_PASSAGES = 4
_BANNER_OPENING = re.compile(r"(?i)[\W\d]*(?:(?:status|state|update|note|状态|状態|상태)[\W\d]*)?")
_PART_BREAK = re.compile(r"[():\[\],—–✅]| - ")
_ENDS = 300  # characters: a title is read from its start, and a lead-in from its end
_SHORT_LEAD = 90
_BY_HEADING = (
    (Cue.HISTORY_HEADING, Stance.HISTORY),
    (Cue.PLAN_HEADING, Stance.PLAN),
    (Cue.EXAMPLE_HEADING, Stance.EXAMPLE),
)


def date_in(text: str) -> datetime | None:
    """The end of the first day that the text names."""
    for match in _DATE.finditer(text):
        try:
            year, month, day = map(int, match.groups())
            return datetime(year, month, day, tzinfo=UTC) + timedelta(days=1, seconds=-1)
        except ValueError:
            continue
    return None


class Surroundings:
    def __init__(self, note: Note, passages: list[Passage], languages: tuple[str, ...]) -> None:
        self._titles = lexicon(languages, titles=True)
        self._sentences = lexicon(languages)
        self._known: dict[Passage, Reading | None] = {}
        self._whole_note = self._read_note(note, passages)

    def read(self, passage: Passage) -> Reading | None:
        """The nearest cue outside the passage's own sentences."""
        found = [self._own_marks(passage)]
        lead = passage.lead
        while lead:
            found.append(self._as_title(lead))
            lead = lead.lead
        found += map(self._as_title, reversed(passage.headings))
        readings = [reading for reading in (*found, self._whole_note) if reading]
        history = (reading for reading in readings if reading.stance is Stance.HISTORY)
        return next(history, readings[0] if readings else None)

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
        if passage.style in (Style.PROSE, Style.ROW) and _opens_with_date(passage.text):
            return Reading(Stance.HISTORY, "it is a dated entry")
        return self._as_title(passage) if passage.style is Style.HEADING else None

    def _as_title(self, passage: Passage) -> Reading | None:
        if passage not in self._known:
            self._known[passage] = self._read_title(passage)
        return self._known[passage]

    def _read_title(self, passage: Passage) -> Reading | None:
        text = _without_names(passage)
        if passage.style is Style.HEADING:
            if _opens_with_date(text):
                return Reading(Stance.HISTORY, "its heading is a date")
            reading = self.label(text)
            if date_in(text) and any(Cue.LOG_TITLE in hit.cues for hit in self._titles.hits(text)):
                return Reading(Stance.HISTORY, "its heading records one occasion")
            if reading is None and date_in(text):
                return Reading(Stance.DOUBTFUL, "its heading is dated")
            return reading
        if marks := self._own_marks(passage):
            return marks
        ending = text.rstrip("*_ \n")
        if not (ending.endswith(":") or len(ending) < _SHORT_LEAD):
            return None
        # A lead reads as if its list stood at its end.
        sentences = Sentences(f"{ending}`", [], self._sentences)
        reading = sentences.read(Span(len(ending), len(ending) + 1))
        last = ending[sentences.around(Span(len(ending), len(ending))).start :]
        if reading.pointed and reading.stance is not Stance.HISTORY:
            return Reading(Stance.HISTORY, f"in its lead-in, {reading.cue}")
        titled = self.label(last) if len(last) < _SHORT_LEAD else None
        if titled and not reading.pointed:
            return titled
        return Reading(reading.stance, f"in its lead-in, {reading.cue}") if reading.cue else None

    def _read_note(self, note: Note, passages: list[Passage]) -> Reading | None:
        if note.role is Role.DIARY:
            return Reading(Stance.HISTORY, "the note is a diary")
        if note.role in (Role.INDEX, Role.INSTRUCTIONS):
            return None
        if _LOG_NAME.search(note.path.name) and date_in(note.path.name):
            return Reading(Stance.HISTORY, "the note is the log of a day")
        if note.path.parent.name.lower() in _LOG_FOLDERS or _opens_with_date(note.path.name):
            return Reading(Stance.HISTORY, "the note is filed as a log")
        opening = [_without_names(p) for p in passages[:_BANNER_PASSAGES] if not p.listed]
        for text in (note.frontmatter.name or "", *opening):
            for hit in self._titles.hits(text[:200]):
                if Cue.CLOSED in hit.cues and _is_banner(text, hit):
                    return Reading(Stance.HISTORY, f'the note is marked "{hit.phrase}"')
        return None


def _without_names(passage: Passage) -> str:
    text = masked(passage.text, passage.code + passage.links)
    text = text if len(text) < 2 * _ENDS else f"{text[:_ENDS]} {text[-_ENDS:]}"
    return _CODE_WORD.sub(lambda m: m[0] if date_in(m[0]) else "\x01" * len(m[0]), text)


def _opens_with_date(text: str) -> bool:
    return _DATE.match(text.lstrip("#*_[(| ")) is not None


def _stands_alone(text: str, hit: Hit) -> bool:
    before, after = _PART_BREAK.split(text[: hit.start])[-1], _PART_BREAK.split(text[hit.end :])[0]
    return not any(character.isalpha() for character in before + after)


def _is_banner(text: str, hit: Hit) -> bool:
    """Shouted, bracketed, or the first thing said."""
    word = text[hit.start : hit.end]
    opening = _BANNER_OPENING.match(text)
    first = opening is not None and opening.end() >= hit.start
    set_off = (
        text[hit.start - 1 : hit.start] in ("(", "[") or not text[hit.end :][:2].strip().isalpha()
    )
    return (
        word.isupper() or len(hit.phrase.split()) > 1 or (set_off and (first or not word.isascii()))
    )
