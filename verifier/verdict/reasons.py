"""What weighed most in a score, in plain words."""

from __future__ import annotations

from collections.abc import Callable

from verifier.verdict.features import Case
from verifier.verdict.scoring import Score

_MOST = 3
_LEAST_WEIGHT = 0.15  # in log-odds


def _timing(case: Case, _: bool) -> str:
    days = round(abs(case.lead) / 86_400)
    gap = f"{days:,} day{'s' * (days != 1)}" if days else "less than a day"
    if not case.end.id:
        return "the change is not committed yet"
    if case.lead > 0:
        return f"the line was written {gap} before the change"
    saved = "the line was written" if case.is_dated_first_hand else "the note was last saved"
    return f"{saved} {gap} after the change" if case.lead else f"{saved} with the change"


def _either(speaks_for: str, speaks_against: str) -> Callable[[Case, bool], str]:
    return lambda _, is_for: speaks_for if is_for else speaks_against


_WORDS: dict[str, Callable[[Case, bool], str]] = {
    "timing": _timing,
    "cues": lambda case, _: case.claim.cue or "nothing marks it as history, a plan or an example",
    "clause": _either(
        "its sentence reads as a description or an instruction",
        "its sentence does not read as a plain description",
    ),
    "setting": _either(
        "it stands where notes describe things as they are",
        "its headings, its title or its place are those of a record or a sample",
    ),
    "manner": _either(
        "the note is written as a standing reference", "the note reads like an account of past work"
    ),
    "thing": _either(
        "the name points clearly at what went", "the name may mean something other than what went"
    ),
    "successor": _either(
        "the note shows no sign of knowing what replaced it", "the note may know what replaced it"
    ),
    "neighbours": _either(
        "the references around it are meant as current too",
        "the references around it suggest that the note knew of the change",
    ),
}


def weighed_most(case: Case, score: Score) -> tuple[str, ...]:
    heaviest = sorted(score.by_topic.items(), key=lambda pair: -abs(pair[1]))[:_MOST]
    return tuple(
        f"{'for' if weight > 0 else 'against'}: {_WORDS[topic](case, weight > 0)}"
        for topic, weight in heaviest
        if abs(weight) >= _LEAST_WEIGHT
    )
