"""Vanished references that plain evidence settles, whatever the model would say."""

from __future__ import annotations

from statistics import fmean

from verifier.lazy_regex import lazy
from verifier.memory.passages import Style
from verifier.model import Stance
from verifier.reading.stance.reports import is_named_after_work_item
from verifier.reading.stance.titles import OCCASION
from verifier.repo.timeline import SAME_WORK
from verifier.verdict.features import Case

_SOON = 7 * 86_400
_WITH_THE_CHANGE = 3600
_SHORT_NOTE = 800  # characters
_OCCASIONS_OF_A_RECORD = 3
_ENOUGH_WORDS = 3
_KNOWN_IN_A_SENTENCE, _KNOWN_IN_A_NOTE = 0.4, 0.5  # shares of the words
_HAS_CUES = lazy("[\u0400-\u04ff\u3040-\ud7a3]")  # Cyrillic, Chinese, Japanese and Korean


def is_excused(case: Case) -> bool:
    """The note says outright that it recounts, forbids or plans the thing."""
    return (case.claim.excused and not _plan_builds_on(case)) or _was_announced(case)


def _was_announced(case: Case) -> bool:
    """The note is about removing things, and this one went within days."""
    return case.claim.stance is Stance.ENDING and case.lead < _SOON


def _plan_builds_on(case: Case) -> bool:
    """A plan names the files that it will make, but also older ones that it relies on."""
    written = case.end.time - case.lead
    older = 0 < case.seen.timeline.born < written - SAME_WORK
    return case.claim.stance is Stance.PLAN and not case.claim.pointed and older and case.lead > 0


def is_unreadable(case: Case) -> bool:
    """Written with the removal or after it, in a language that neither the cues nor the model
    know. Such a sentence may well say "was removed"."""
    if case.lead >= _WITH_THE_CHANGE or case.passage.style is Style.FENCE:
        return False
    sentence, note = _words(case.terms[0], "sentence:"), _words(case.note.terms, "note:")
    if len(sentence) >= _ENOUGH_WORDS and _known_share(sentence, case) < _KNOWN_IN_A_SENTENCE:
        return True
    return bool(sentence and note) and _known_share(note, case) <= _KNOWN_IN_A_NOTE


def _known_share(words: list[str], case: Case) -> float:
    weights = case.note.weights
    return fmean(f"sentence:{word}" in weights or bool(_HAS_CUES.match(word)) for word in words)


def _words(terms: set[str], place: str) -> list[str]:
    return [t.removeprefix(place) for t in terms if t.startswith(place) and t[-1].isalpha()]


def in_a_short_note(case: Case) -> bool | None:
    """Whether a note of a few lines claims the thing. It has no manner for the model to read, and
    hardly any training note is that short. A line that was true when written cannot be recounting
    the removal; one that was not is excused by a mere hint of a plan or a ban."""
    note = case.note.view.note
    if len(note.text) > _SHORT_NOTE or is_named_after_work_item(note):
        return None
    if len(OCCASION.findall(note.text)) >= _OCCASIONS_OF_A_RECORD:
        return None
    if case.held_when_written or case.claim.stance is Stance.CURRENT:
        return True
    return False if case.claim.stance in (Stance.PLAN, Stance.PROHIBITION) else None


def is_dead_link(case: Case) -> bool:
    return case.claim.form.is_link and case.claim.stance is Stance.CURRENT
