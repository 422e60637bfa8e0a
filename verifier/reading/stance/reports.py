"""Signs that a note reports on past work, although it speaks in the present tense.

None proves it. `verdict/features.py` adds them up.
"""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Note, Sign
from verifier.reading.stance.lexicon import Cue, Lexicon
from verifier.reading.stance.titles import OCCASION, spaced

_DIGIT = lazy(r"\d")
# An abbreviation, a version, a date, or a place in a numbered series of notes.
_NO_WORK_ITEM = lazy(r"(?i)[a-z]\d+[a-z]\b|\bv\d+|\b\dd\b|20\d\d[ \d]*|^\d\d? ")
_WORDS_PER_OCCASION = 65
_LONG_LINE = 300  # characters
_TITLE = 200


class ReportSigns:
    def __init__(self, note: Note, titles: Lexicon) -> None:
        self._titles = titles
        self._is_lesson = note.frontmatter.type == "feedback"
        name = spaced(note.path.stem)
        occasions = len(OCCASION.findall(note.text))
        found = {
            Sign.WORK_ITEM: _DIGIT.search(_NO_WORK_ITEM.sub("", name)),
            Sign.REPORT_TITLE: self._is_report(name),
            Sign.MANY_OCCASIONS: occasions * _WORDS_PER_OCCASION > len(note.text.split()),
        }
        self._of_note = {sign for sign, seen in found.items() if seen}
        self._headings: dict[Passage, bool] = {}

    def of(self, passage: Passage, line_length: int) -> frozenset[Sign]:
        for heading in passage.headings:
            if heading not in self._headings:
                self._headings[heading] = self._is_report(heading.text)
        advice = passage.style is Style.PROSE and passage.text.startswith("**How")
        found = {
            Sign.REPORT_TITLE: any(map(self._headings.get, passage.headings)),
            Sign.LONG_LINE: line_length > _LONG_LINE,
            Sign.LESSON: self._is_lesson and not advice,
        }
        return frozenset(self._of_note.union(sign for sign, seen in found.items() if seen))

    def _is_report(self, title: str) -> bool:
        return any(Cue.REPORT_TITLE in hit.cues for hit in self._titles.hits(title[:_TITLE]))
