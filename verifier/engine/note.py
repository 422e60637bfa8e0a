"""Reads notes and answers every claim that the repository can answer."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache

from verifier.engine.cache import Open, Settled, finished
from verifier.engine.changed import problems as changed
from verifier.engine.passages import passages_of
from verifier.engine.readings import ask_repository
from verifier.identity import stable_id
from verifier.kinds.registry import ROWS, finders, row_for
from verifier.lazy_regex import lazy
from verifier.masking.results import secrets_of
from verifier.memory import limits
from verifier.memory.deadline import reading_deadline
from verifier.memory.wording import plain_words
from verifier.model import Claim, Evidence, Kind, Note, NoteRefusedError, Verdict
from verifier.reading.claims import claims_of
from verifier.reading.fields import SymbolFields
from verifier.repo import lookups
from verifier.repo.outline.interface import MARKER_WORDS
from verifier.repo.programs import spellings
from verifier.resolve.context import Context
from verifier.verdict.decide import CONFIGURED
from verifier.verdict.written import Dating

_WORD = lazy(r"\w[\w-]*", re.ASCII)


def settle(
    notes: Sequence[Note], context: Context, progress: Callable[[str], None]
) -> Iterator[tuple[Note, Settled | NoteRefusedError, set[lookups.Key]]]:
    """Each note with its result, and the keys that the result rests on."""
    claims: dict[str, list[Claim]] = {}
    keys: dict[str, set[lookups.Key]] = {}
    witnesses: dict[str, dict[str, bool]] = {}  # what is on disk decides which row gets a claim
    for number, note in enumerate(notes, 1):
        progress(f"Reading note {number} of {len(notes)}")
        try:
            context.witnesses.clear()
            with lookups.recording() as read:
                claims[note.file] = _claims(note, context)
            keys[note.file], witnesses[note.file] = read.keys, dict(context.witnesses)
        except NoteRefusedError as refusal:
            yield note, refusal, set()
    if context.repository:
        words = _words(claim for each in claims.values() for claim in each)
        context.repository.code.expect(words.union(*map(changed.spellings_in, notes)))
    for number, file in enumerate(list(claims), 1):
        progress(f"Checking note {number} of {len(witnesses)}")
        note, of_note = context.notes[file], claims.pop(file)
        context.witnesses.clear()
        context.witnesses.update(witnesses[file])
        try:
            with lookups.recording() as read, lookups.time_limit(limits.MAX_CHECKING_SECONDS):
                found = _settle(note, of_note, context)
        except NoteRefusedError as refusal:
            yield note, refusal, set()
        else:
            yield note, found, keys.pop(file) | read.keys


def _claims(note: Note, context: Context) -> list[Claim]:
    with reading_deadline():
        claims = claims_of(note, finders())
    # A password in backticks looks like a name, and a search for it would reach the cache.
    secrets = secrets_of(note.text)
    claims = [c for c in claims if not secrets.covers(c.line, c.column, len(c.text))]
    rows = (row_for(claim, context) for claim in claims)
    return [
        claim if row == claim.observer else replace(claim, observer=row)
        for claim, row in zip(claims, rows, strict=True)
    ]


def _words(claims: Iterable[Claim]) -> set[str]:
    words = set(MARKER_WORDS)
    for claim in claims:
        if not ROWS[claim.observer].asks_world and "/" not in claim.target.partition(" ")[0]:
            owner = claim.fields.owner if isinstance(claim.fields, SymbolFields) else ""
            found = _WORD.findall(f"{claim.target} {owner}")
            words.update(found)
            if claim.kind in (Kind.FLAG, Kind.COMMAND):
                found += [word.removeprefix("no-") for word in found]
                words.update(s for word in found for s in (f"--{word}", *spellings(word)))
    return words


def _settle(note: Note, claims: list[Claim], context: Context) -> Settled:
    dating = Dating(note, context.repository, context.recall, finders())
    context.date_by(note, dating.of)
    answers: dict[int, Evidence | None] = {}  # by index; the others are left open
    asked = []
    for index, claim in enumerate(claims):
        if any(fnmatchcase(claim.text, pattern) for pattern in context.settings.ignore_claims):
            answers[index] = CONFIGURED
        elif not ROWS[claim.observer].asks_world:
            asked.append(index)
    answers.update(zip(asked, ask_repository([claims[i] for i in asked], context), strict=True))
    results, left_open = [], []
    for index, question in enumerate(_identified(note, claims, answers, dating, context)):
        if index not in answers:
            left_open.append(question)
        elif answer := answers[index]:
            results.append(finished(question, answer, note))
    passages = passages_of(note, claims, dating)
    problems = changed.problems(note, passages, results, context)
    dated, witnesses = [passage.dated for passage in passages], dict(context.witnesses)
    return Settled(dating.last_edit, results, left_open, problems, dated, witnesses)


def _identified(
    note: Note,
    claims: list[Claim],
    answers: dict[int, Evidence | None],
    dating: Dating,
    context: Context,
) -> Iterator[Open]:
    """An id rests on the reference and on the plain words of its line, so that neither an edit of
    another line nor the correction of another reference changes it.

    What may be a finding is traced to its first line in git, so that it needs no record to keep
    its id and date. Tracing all the rest would only cost time.
    """
    lines = note.text.split("\n")
    wording = cache(lambda line: stable_id(*plain_words(line)))
    seen: Counter[tuple[str, ...]] = Counter()
    for index, claim in enumerate(claims):
        answer = answers.get(index)
        if index not in answers or (answer and answer.verdict in (Verdict.STALE, Verdict.SUSPECT)):
            (file, line), written = dating.first_place(claim), dating.of(claim)
        else:
            file, line, written = note.file, lines[claim.line - 1], dating.at_a_glance(claim)
        key = (file, claim.kind, claim.text, wording(line))
        seen[key] += 1
        yield Open(stable_id(context.project.key, *key, seen[key]), claim, written)
