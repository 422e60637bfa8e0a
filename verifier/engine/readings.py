"""Observes claims, and keeps the best supported reading of each mention."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from verifier.engine.rewriting import vetted
from verifier.kinds import registry
from verifier.kinds.registry import ROWS
from verifier.model import Assertion, Claim, Evidence
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, State, uncertain
from verifier.resolve.other_repository import repository_named
from verifier.verdict.decide import decide, unasked
from verifier.verdict.observed import Observed

_NO_REPOSITORY = uncertain("no-repository", "has no repository to be in")
_UNPROVEN = (State.ABSENT, State.UNCERTAIN, State.NO_REFERENCE)


def ask_repository(claims: Sequence[Claim], context: Context) -> list[Evidence | None]:
    """For the claims of one note."""
    observed = observe_in_repository(claims, context)
    answers = zip(claims, decide(observed, context), strict=True)
    return [vetted(claim, answer, context) for claim, answer in answers]


def observe_in_repository(claims: Sequence[Claim], context: Context) -> list[Observed]:
    if context.repository is None:
        seen = [_NO_REPOSITORY if claim.form.is_stated else NO_REFERENCE for claim in claims]
    else:
        seen = [_against_rival(each, context) for each in registry.observe(claims, context)]
        seen = [_unless_elsewhere(*pair, context) for pair in zip(claims, seen, strict=True)]
        seen = _one_a_mention(claims, _without_covered(claims, _without_denied(claims, seen)))
    return _paired(claims, seen)


def ask_world(claims: Sequence[Claim], context: Context) -> list[Evidence | None]:
    """For the claims of all notes, so that each address is asked once."""
    known = [unasked(claim, ROWS[claim.observer].assertion) for claim in claims]
    asked = [claim for claim, answer in zip(claims, known, strict=True) if answer is None]
    answers = iter(decide(_paired(asked, registry.observe(asked, context)), context))
    return [answer or next(answers) for answer in known]


def _paired(claims: Sequence[Claim], seen: list[Observation]) -> list[Observed]:
    pairs = zip(claims, seen, strict=True)
    return [Observed(claim, each, ROWS[claim.observer].assertion) for claim, each in pairs]


def _against_rival(seen: Observation, context: Context) -> Observation:
    """`response.json` is no file, but it may be a method."""
    if seen.rival is None:
        return seen
    (other,) = registry.observe([seen.rival], context)
    return replace(other, kind=other.kind or seen.rival.kind) if other.is_conclusive else seen


def _unless_elsewhere(claim: Claim, seen: Observation, context: Context) -> Observation:
    """What became of a namesake here says nothing about another repository."""
    is_doubtful = seen.state is State.BROKEN and not claim.form.is_link
    name = repository_named(claim, context) if is_doubtful else None
    return uncertain("elsewhere", f"is said to be in another repository ({name})") if name else seen


def _without_denied(claims: Sequence[Claim], seen: list[Observation]) -> list[Observation]:
    """ "There is no `x.py`" is not confirmed by finding x.py."""
    denials: dict[int, list[range]] = {}
    for claim, each in zip(claims, seen, strict=True):
        if ROWS[claim.observer].denies and each.state is not State.NO_REFERENCE:
            columns = range(claim.column, claim.column + len(claim.text))
            denials.setdefault(claim.line, []).append(columns)

    def is_denied(claim: Claim) -> bool:
        is_reference = ROWS[claim.observer].assertion is Assertion.REFERENCE
        return is_reference and any(claim.column in span for span in denials.get(claim.line, ()))

    pairs = zip(claims, seen, strict=True)
    return [NO_REFERENCE if each.is_present and is_denied(claim) else each for claim, each in pairs]


def _without_covered(claims: Sequence[Claim], seen: list[Observation]) -> list[Observation]:
    """Once a path turns out to be one, its words are not references of their own."""
    kept, line, end = list(seen), 0, 0
    order = sorted(
        range(len(claims)), key=lambda i: (claims[i].line, claims[i].column, -len(claims[i].text))
    )
    for index in order:
        claim, row, each = claims[index], ROWS[claims[index].observer], seen[index]
        if claim.line == line and claim.column < end:
            # Of `a.py:12`, the line number is worth a claim of its own only once it is wrong.
            says_more = row.assertion is not Assertion.REFERENCE and each.state is State.BROKEN
            kept[index] = each if says_more else NO_REFERENCE
        elif row.covers and each.state not in _UNPROVEN and each.firm:
            line, end = claim.line, claim.column + len(claim.text)
    return kept


def _one_a_mention(claims: Sequence[Claim], seen: list[Observation]) -> list[Observation]:
    """What is stated about a name outranks the bare name: a constant that moved keeps its value,
    and a dropped dependency is not also a key that left its manifest."""
    stated = {
        (claim.line, claim.column, claim.text): each
        for claim, each in zip(claims, seen, strict=True)
        if ROWS[claim.observer].assertion is not Assertion.REFERENCE and each.is_conclusive
    }

    def is_outranked(claim: Claim, each: Observation) -> bool:
        statement = stated.get((claim.line, claim.column, claim.text))
        if statement is None or ROWS[claim.observer].assertion is not Assertion.REFERENCE:
            return False
        return not (each.is_present and statement.is_present)

    pairs = zip(claims, seen, strict=True)
    return [NO_REFERENCE if is_outranked(claim, each) else each for claim, each in pairs]
