"""Proper names in a passage's prose that have left the whole repository: "Redux", "Wrangler".

Such a passage need name no file. The one that last lost the word becomes its subject.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from verifier.engine.changed.loss import Loss
from verifier.engine.changed.subjects import Subject, commits_after
from verifier.engine.changed.terms import Term
from verifier.filetypes import Standing, standing
from verifier.resolve.context import Context

_RELIED_ON, _MENTIONED = 0.7, 0.35  # scores: the code imported or configured it, or just held it
_MOST_CHANGES = 5
_PROPER = re.compile(r"(?<![\w/.-])[A-Z][A-Za-z0-9]{3,30}+(?![\w/-]|\.\w)", re.ASCII)
_OPENING = re.compile(r"(?:^|[.!?:|#—–-]\s)[\s*_\d.]*$")
_IMPORT = re.compile(
    rb"^\s*(?:import|from|use|using|require|gem|#include)\b|\brequire\(|\bfrom ['\"]"
)


def spellings_in(text: str) -> set[str]:
    """What the word indexes will be asked for."""
    return {spelling for word in set(_PROPER.findall(text)) for spelling in _spellings(word)}


def _spellings(word: str) -> list[str]:
    return sorted({word, word.lower(), word.upper()})


def vanished(text: str, said: Mapping[str, Term], since: float, context: Context) -> Iterator[Loss]:
    keys = {term.text: key for key, term in said.items()}
    for match in _PROPER.finditer(text):
        word = match[0]
        if (key := keys.pop(word, None)) and (found := _last_holder(word, since, context)):
            subject, lines = found
            is_relied_on = standing(subject.path) is Standing.CONFIG or any(
                map(_IMPORT.search, lines)
            )
            # Any word has a capital at the start of a sentence.
            if is_relied_on or not _OPENING.search(
                text[max(0, match.start() - 12) : match.start()]
            ):
                yield Loss(
                    subject, {key: said[key]}, False, _RELIED_ON if is_relied_on else _MENTIONED
                )


def _last_holder(word: str, since: float, context: Context) -> tuple[Subject, list[bytes]] | None:
    """A file whose code held the word at that time, and those lines, if no code holds it today."""
    code, spellings = context.repo.code, _spellings(word)
    if any(map(context.repo.names.files_with, spellings)):
        return None
    removals = [
        change
        for spelling in spellings
        for change in code.removed_words.holding(spelling)
        if change.revision.id and change.revision.time > since
        if standing(change.path) <= Standing.CONFIG
    ]
    if not removals or _is_part_of_a_name(word, context):
        return None
    whole = re.compile(rb"(?i)\b%b\b" % word.encode())
    for change in sorted(removals, key=lambda change: change.revision.age)[:_MOST_CHANGES]:
        commits = commits_after(change.path, since, context)
        if commits and context.repo.history.version_at(change.path, since):
            source = code.source(change.path, commits[-1].old)
            if lines := [line for line in source.split(b"\n") if whole.search(line)]:
                return Subject(None, change.path, None, commits), lines
    return None


def _is_part_of_a_name(word: str, context: Context) -> bool:
    words, names = context.repo.code.words, context.repo.names
    longer = (name for start in _spellings(word) for name in words.spellings(start))
    return any(map(names.files_with, longer)) or any(
        map(names.files_with, words.spellings("", word))
    )
