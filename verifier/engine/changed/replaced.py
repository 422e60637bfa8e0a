"""A value of the passage that a commit exchanged for another: "Jackson (2.9.8)", "#004a99".

Such a passage need name no file. The one whose line changed becomes its subject.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from verifier.engine.changed import terms
from verifier.engine.changed.loss import Loss, lines_lost, versions_of
from verifier.engine.changed.subjects import Subject, whole_file
from verifier.engine.changed.terms import NAME, NUMBER, Term
from verifier.filetypes import Standing, base_name, extension, standing
from verifier.lazy_regex import lazy
from verifier.masking import mask
from verifier.memory.words import COMMON, stem
from verifier.model import Kind, Result, Verdict
from verifier.repo.names import key_word
from verifier.resolve.context import Context

_SCORE = 0.7
_MOST_FILES = 4
_MOST_VALUES = 12  # of one passage; more is a table of data
_MOST_HOLDERS = 12
_WORDS_BEFORE = 3
_LONGEST_LINE = 300
# A colour, a version, or a number of several digits. Dates, times, ranges and minimums are none.
_VALUE = lazy(
    r"#[0-9a-fA-F]{6}\b"
    r"|(?<![\w.#/-])(?<!\d[:,])(?:v?\d+(?:\.\d+)+|v?\d{2,7})(?![\w/+]|[.,:-]\d)"
)
_WORD = lazy(r"(?<![\w-])[A-Za-z][\w-]{2,40}", re.ASCII)
_SETTINGS = lazy("package|composer|config|settings|manifest|^app")
_ARROW = lazy("→|->")
_BREAK = lazy(r"[,;\n]|\. | — ")


class _Value(NamedTuple):
    text: str
    labels: list[str]  # the words before it

    @property
    def is_colour(self) -> bool:
        return self.text.startswith("#")

    @property
    def bare(self) -> str:
        return self.text.lstrip("#v")

    @property
    def token(self) -> str:
        """Under which the word indexes have it."""
        return key_word(self.text)

    @property
    def spellings(self) -> set[str]:
        return {each for word in self.labels for each in (word, word.lower(), word.upper())}


def spellings_in(text: str) -> set[str]:
    """What the word indexes will be asked for."""
    values = _values(text)
    return {word for value in values for word in (value.token, *value.spellings)}


def _values(text: str) -> Iterator[_Value]:
    for match in _VALUE.finditer(text):
        if _ARROW.search(text, max(0, match.start() - 5), match.end() + 4):
            continue  # the record of an upgrade
        clause = _BREAK.split(text[max(0, match.start() - 80) : match.start()])[-1]
        words = _WORD.findall(clause)[-_WORDS_BEFORE:]
        if labels := [word for word in words if stem(word) not in COMMON]:
            yield _Value(match[0], labels)


def replaced(
    text: str, results: Sequence[Result], since: float, context: Context
) -> Iterator[Loss]:
    """What the kinds have answered about a value is not judged again."""
    judged = " ".join(
        claim.sentence if claim.kind is Kind.VALUE else claim.text
        for claim in (r.claim for r in results if r.evidence.verdict is not Verdict.UNKNOWN)
    )
    for value in list(_values(terms.asserted(text)))[:_MOST_VALUES]:
        if value.bare not in judged:
            files = (whole_file(p, since, context) for p in _files_losing(value, since, context))
            losses = (_exchange(value, subject, context) for subject in files if subject)
            if loss := next(filter(None, losses), None):
                yield loss


def _files_losing(value: _Value, since: float, context: Context) -> list[str]:
    index = context.repo.code.removed_words
    changes = {
        c for word in value.spellings for c in index.holding(word) if c.revision.time > since
    }
    if changes and "." not in value.text:
        changes.intersection_update(index.holding(value.token))
    newest_first = sorted(changes, key=lambda change: (change.revision.age, change.path))
    paths = dict.fromkeys(c.path for c in newest_first if _sets_values(c.path))
    if "." in value.text:  # a version stands in a manifest
        return sorted(paths, key=standing, reverse=True)[:_MOST_FILES]
    return list(paths)[:_MOST_FILES]


def _sets_values(path: str) -> bool:
    is_data = extension(path) == "json" and not _SETTINGS.search(base_name(path))
    return standing(path) <= Standing.CONFIG and not is_data


def _exchange(value: _Value, subject: Subject, context: Context) -> Loss | None:
    """The line is still there, with another value in this one's place."""
    before, after = versions_of(subject, context.repo.code)
    old, lines = value.bare, _lines_stating(value, before)
    if not lines or _lines_stating(value, after):
        return None
    arrived = lines_lost(after, before).decode(errors="replace")
    shape = "[0-9a-f]{6}" if value.is_colour else r"\d[\d.]*"
    for line in lines:
        head, _, tail = line.strip().rstrip(",").lower().partition(old.lower())
        pattern = rf"(?im)^\s*{re.escape(head)}({shape}){re.escape(tail)},?\s*$"
        new = re.search(pattern, arrived)
        if new and not _may_be_secret(subject, new[0]) and not _is_still_held(value, context):
            term = Term(NAME if value.is_colour else NUMBER, old)
            lost = {terms.key_of(term): term}
            return Loss(subject, lost, False, _SCORE, f"changed {old} to {new[1]}", new[1])
    return None


def _may_be_secret(subject: Subject, line: str) -> bool:
    return extension(subject.path) == "env" or mask(line) != line


def _lines_stating(value: _Value, source: bytes) -> list[str]:
    if value.bare.lower().encode() not in source.lower():
        return []
    whole = re.compile(rf"(?i)(?<![\d.])(?<![a-uw-z_]){re.escape(value.bare)}(?!\d)")
    labels = {terms.joined(label) for label in value.labels}
    return [
        line
        for line in source.decode(errors="replace").split("\n")
        if len(line) < _LONGEST_LINE and whole.search(line)
        if labels & terms.of_code(line.encode())
    ]


def _is_still_held(value: _Value, context: Context) -> bool:
    """By another file, of which the passage may speak."""
    names, code = context.repo.names, context.repo.code
    paths = {p for word in value.spellings for p in names.files_with(word, value.token)}
    too_many = len(paths) > _MOST_HOLDERS  # to show that none does
    return too_many or any(_lines_stating(value, code.content(p)) for p in sorted(paths))
