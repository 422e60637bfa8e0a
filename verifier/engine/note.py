"""Reads notes and answers every claim that the repository can answer."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase

from verifier.engine import drift
from verifier.engine.cache import Open, Settled, finished, may_be_cached
from verifier.identity import stable_id
from verifier.kinds.path import on_host as outside_path
from verifier.kinds.registry import ON_REPOSITORY, check_for
from verifier.memory.deadline import reading_deadline
from verifier.model import Claim, Evidence, Kind, Note, NoteRefusedError, Verdict
from verifier.repo.outline.interface import MARKER_WORDS
from verifier.repo.programs import spellings
from verifier.resolve.context import Context
from verifier.verdict import doubts, judgement, phantoms
from verifier.verdict.judgement import NO_REFERENCE
from verifier.verdict.written import Dating, plain_words

_WORD = re.compile(r"\w[\w-]*", re.ASCII)
_IGNORED_BY_SETTING = Evidence(Verdict.IGNORED, "configured", "matches `ignore_claims`")


def settle(
    notes: Sequence[Note], context: Context, progress: Callable[[str], None]
) -> Iterator[tuple[str, Settled | NoteRefusedError]]:
    claims: dict[str, list[Claim]] = {}
    for number, note in enumerate(notes, 1):
        progress(f"Reading note {number} of {len(notes)}")
        try:
            claims[note.file] = _claims(note, context)
        except NoteRefusedError as refusal:
            yield note.file, refusal
    if context.repository:
        context.repository.code.expect(_words([c for each in claims.values() for c in each]))
    for number, (file, of_note) in enumerate(claims.items(), 1):
        progress(f"Checking note {number} of {len(claims)}")
        try:
            yield file, _settle(context.notes[file], of_note, context)
        except NoteRefusedError as refusal:
            yield file, refusal


def _claims(note: Note, context: Context) -> list[Claim]:
    shelf = context.repository.shelves["claims"] if context.repository else None
    key = stable_id(note.file, note.digest, note.role)
    claims = shelf.load(key, list[Claim]) if shelf else None
    if claims is None:
        from verifier.reading.claims import claims_of

        with reading_deadline():
            claims = claims_of(note)
        if shelf and may_be_cached(note):
            shelf.store(key, claims)
    return claims


def _words(claims: list[Claim]) -> set[str]:
    words = set(MARKER_WORDS)
    for claim in claims:
        if claim.kind in ON_REPOSITORY and (claim.kind is not Kind.PATH or "/" not in claim.target):
            found = _WORD.findall(f"{claim.target} {claim.detail.get('owner', '')}")
            words.update(found)
            if claim.kind in (Kind.FLAG, Kind.COMMAND):
                found += [word.removeprefix("no-") for word in found]
                words.update(s for word in found for s in (f"--{word}", *spellings(word)))
    return words


def _settle(note: Note, claims: list[Claim], context: Context) -> Settled:
    dating = Dating(note, context.repository, context.recall)
    context.witnesses.clear()
    asked, left_open, results = [], [], []
    for question in _identified(note, claims, dating, context):
        claim = question.claim
        context.note_written(claim, question.written)
        if any(fnmatchcase(claim.text, pattern) for pattern in context.settings.ignore_claims):
            results.append(finished(question, _IGNORED_BY_SETTING))
        elif claim.kind in ON_REPOSITORY and not outside_path.is_outside(claim, context):
            asked.append(question)
        else:
            left_open.append(question)
    answers = _answers([question.claim for question in asked], context)
    results += (
        finished(q, a) for q, a in zip(asked, answers, strict=True) if a is not NO_REFERENCE
    )
    problems = drift.problems(note, results, context)
    return Settled(dating.last_edit, results, left_open, problems, dict(context.witnesses))


def _identified(
    note: Note, claims: list[Claim], dating: Dating, context: Context
) -> Iterator[Open]:
    """An id rests on the reference and on the plain words of its line, so that neither an edit of
    another line nor the correction of another reference changes it."""
    lines = note.text.split("\n")
    wording = {n: stable_id(*plain_words(lines[n - 1])) for n in {c.line for c in claims}}
    seen: Counter[tuple[str, ...]] = Counter()
    for claim in claims:
        key = (note.file, claim.kind, claim.text, wording[claim.line])
        seen[key] += 1
        yield Open(stable_id(context.project.key, *key, seen[key]), claim, dating.of(claim))


def _answers(claims: list[Claim], context: Context) -> list[Evidence]:
    if context.repository is None:
        return [judgement.unknown(c, "no-repository", "has no repository to be in") for c in claims]
    answers = [NO_REFERENCE] * len(claims)
    for kind in dict.fromkeys(claim.kind for claim in claims):
        indexes = [index for index, claim in enumerate(claims) if claim.kind is kind]
        found = check_for(kind)([claims[index] for index in indexes], context)
        for index, answer in zip(indexes, found, strict=True):
            answers[index] = answer
    answers = _without_repeats(claims, _without_overlaps(claims, answers))
    answers = phantoms.review(claims, answers, context)
    return [doubts.weighed(c, answer, context) for c, answer in zip(claims, answers, strict=True)]


def _without_repeats(claims: list[Claim], answers: list[Evidence]) -> list[Evidence]:
    """A dropped dependency is also a key that left its manifest. One verdict is enough."""
    dropped = {
        (claim.line, claim.text)
        for claim, answer in zip(claims, answers, strict=True)
        if claim.kind is Kind.VERSION and answer.verdict is Verdict.STALE
    }
    return [
        NO_REFERENCE
        if claim.kind is Kind.SYMBOL and (claim.line, claim.text) in dropped
        else answer
        for claim, answer in zip(claims, answers, strict=True)
    ]


def _without_overlaps(claims: list[Claim], answers: list[Evidence]) -> list[Evidence]:
    """Once a path turns out to be one, its words are not references of their own."""
    line, end = 0, 0
    order = sorted(
        range(len(claims)), key=lambda i: (claims[i].line, claims[i].column, -len(claims[i].text))
    )
    for index in order:
        claim = claims[index]
        if claim.line == line and claim.column < end:
            # Of `a.py:12`, the line number is worth a claim of its own only once it has moved.
            moved = claim.kind is Kind.VALUE and answers[index].suggestion is not None
            answers[index] = answers[index] if moved else NO_REFERENCE
        elif claim.kind is Kind.PATH and answers[index].verdict is not Verdict.UNKNOWN:
            line, end = claim.line, claim.column + len(claim.text)
    return answers
