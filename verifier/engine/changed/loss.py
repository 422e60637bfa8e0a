"""How much of a passage's own words and values the commits took out of its subject."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from math import prod
from typing import NamedTuple

from verifier.engine.changed import terms
from verifier.engine.changed.subjects import Subject
from verifier.engine.changed.terms import NAME, NUMBER, WORD, Term
from verifier.filetypes import Standing, extension, standing
from verifier.lazy_regex import lazy
from verifier.memory.words import parts
from verifier.model import Hunk
from verifier.repo.code import Code
from verifier.repo.history.hunks import hunks_between
from verifier.repo.history.log import Change
from verifier.repo.index.word_diff import lost_lines, text_of
from verifier.repo.outline import plain
from verifier.repo.outline.shapes import Definition, Sort, blanked

# How much the loss of one term says, alone.
_WEIGHTS = {NAME: 0.7, NUMBER: 0.7, WORD: 0.4}
_WEIGHT_OF_COMMON_WORDS = 0.25
_FEW_FILES = 2  # that still hold a word, for it to be a rare one
_WEIGHT_OF_REWRITE = 0.4
_MOST_KEPT = 0.5  # of the old definition, for it to count as rewritten
_NEW_LINES = 0.3  # of a definition, below which it cannot be a rewrite
_FEWEST_CHANGED = 6  # pairs of tokens
_SHORT_DEFINITION = 30  # lines
_EVERYDAY = lazy(r"\d|[125]0+|1\d")
_EDITS_COMPARED = 30
_LARGEST_FILE = 500_000  # bytes; a larger one is data
# Formatters add and remove brackets, commas, semicolons and quotes, so those are no tokens.
_TOKEN = lazy(rb"[\w\x80-\xff]+|[-+*/%<>=!&|^~?\[]")
# Every long string is matched, or the end of one would pass for the start of a docstring.
_LONG_STRING = lazy(rb'"""(?s:.*?)"""')

Shape = Counter[tuple[bytes, bytes]]  # how often each token follows each other


class Loss(NamedTuple):
    subject: Subject
    lost: Mapping[str, Term]
    is_rewrite: bool  # little of the definition remains, whatever the passage's words
    score: float
    happened: str = ""  # where "lost these words" would not say it
    suggestion: str | None = None  # instead of the one lost term
    is_size: bool = False  # then no line of code holds that term


def versions_of(subject: Subject, code: Code) -> tuple[bytes, bytes]:
    """Its file then and now, without comments. Both are empty if one is data."""
    path = subject.path
    old, new = (text_of(code.content(path, blob)) for blob in subject.blobs)
    if max(len(old), len(new)) > _LARGEST_FILE:
        return b"", b""
    return without_comments(extension(path), old), without_comments(extension(path), new)


def loss_in(subject: Subject, said: Mapping[str, Term], code: Code) -> Loss | None:
    before, after = versions_of(subject, code)
    if not (before and after) or not _may_have_lost(subject, said, before, after, code):
        return None
    if subject.definition is None:
        old, new, remaining = before, after, after
    else:
        old, new = (_definition(subject, blob, code) for blob in subject.blobs)
        # What has only moved within the file, say into a helper, is still there.
        remaining = new + b"\n" + lines_lost(after, before)
    if not (old and new):
        return None
    shared = {key for key in said.keys() & _terms(old) if said[key].sort != NUMBER}
    gone = shared - _terms(remaining)
    lost = _without_repeats({key: term for key, term in said.items() if key in gone})
    if standing(subject.path) is not Standing.TEST:  # whose numbers are only samples
        is_short = subject.definition is not None and old.count(b"\n") <= _SHORT_DEFINITION
        lost |= _lost_numbers(said, old, remaining, is_narrow=is_short)
    is_rewrite = bool(subject.definition and _is_rewritten(old, new, subject.definition))
    if not lost and subject.definition and shared - _terms(subject.definition.name.encode()):
        return None  # all that the passage says of it is still there
    if not lost and subject.definition and subject.definition.sort is not Sort.FUNCTION:
        return None  # a type keeps its purpose through a rewrite
    score = 1 - prod(1 - weight for weight in _weights(lost, subject, code))
    score *= (1 + len(lost) / (len(lost) + len(shared - gone) or 1)) / 2
    score += (1 - score) * _WEIGHT_OF_REWRITE * is_rewrite
    return Loss(subject, lost, is_rewrite, score) if score else None


def _weights(lost: Mapping[str, Term], subject: Subject, code: Code) -> list[float]:
    """Words that are all over the repository come and go, so together they count once."""
    common = {key for key, term in lost.items() if _is_common(key, term, subject, code)}
    weights = [_WEIGHTS[term.sort] for key, term in lost.items() if key not in common]
    return [*weights, _WEIGHT_OF_COMMON_WORDS] if common else weights


def _is_common(key: str, term: Term, subject: Subject, code: Code) -> bool:
    if not term.text.isalpha() or len(parts(term.text)) > 1:
        return False
    if term.sort == NAME and subject.definition:
        return False
    spellings = {term.text, term.text.lower(), term.text.title(), key, f"{key}e"}
    return len({path for each in spellings for path in code.words.holding(each)}) > _FEW_FILES


_terms = lru_cache(maxsize=128)(terms.of_code)


@lru_cache(maxsize=128)
def without_comments(kind: str, content: bytes) -> bytes:
    """Roughly, since parsing every version would cost more than all the rest. Lines stay."""
    if kind == "py":
        content = blanked(content, list(_docstrings(content)))
    return blanked(content, plain.comments_in(content, kind))


def _docstrings(content: bytes) -> Iterator[tuple[int, int]]:
    """The long strings that open a line."""
    end = 0
    for match in _LONG_STRING.finditer(content):
        _, line_break, indent = content[end : match.start()].rpartition(b"\n")
        if (line_break or not end) and not indent.strip(b" \t"):
            yield match.start() - len(indent), match.end()
        end = match.end()


@lru_cache(maxsize=128)
def lines_lost(old: bytes, new: bytes) -> bytes:
    return b"\n".join(lost_lines(old, new))


def _may_have_lost(
    subject: Subject, said: Mapping[str, Term], before: bytes, after: bytes, code: Code
) -> bool:
    """A glance that spares most subjects the closer look."""
    left, came = lines_lost(before, after), lines_lost(after, before)
    if said.keys() & _terms(left) - _terms(came):
        return True
    numbers = {key for key, term in said.items() if term.sort == NUMBER}
    if numbers and numbers & terms.numbers_in(left) - terms.numbers_in(came):
        return True
    if subject.definition is None:
        return False
    lines = code.source(subject.path, None, subject.definition).split(b"\n")
    lines = [line.strip() for line in lines if _TOKEN.search(line)]
    if left.count(b"\n") > len(lines):
        return True
    return sum(line not in before for line in lines) >= _NEW_LINES * len(lines)


def _definition(subject: Subject, blob: str, code: Code) -> bytes:
    """Without comments. Overloads count together."""
    return b"\n".join(code.source(subject.path, blob, d) for d in _versions(subject, blob, code))


def _versions(subject: Subject, blob: str, code: Code) -> list[Definition]:
    like = subject.definition
    found = code.outline(subject.path, blob).defining(like.name) if like else []
    return [each for each in found if like and (each.sort, each.owner) == (like.sort, like.owner)]


def _without_repeats(lost: dict[str, Term]) -> dict[str, Term]:
    """A pair of words counts only where neither word was lost on its own."""
    alone = {term.text for term in lost.values()}
    return {
        key: term
        for key, term in lost.items()
        if " " not in term.text or alone.isdisjoint(term.text.split())
    }


def _lost_numbers(
    said: Mapping[str, Term], old: bytes, new: bytes, *, is_narrow: bool
) -> dict[str, Term]:
    """Any file has a 3 or a 10, so those count only on a line with a word of the passage."""
    numbers = {key for key, term in said.items() if term.sort == NUMBER}

    def stated(source: bytes) -> set[str]:
        found = set()
        for line in source.split(b"\n"):
            if here := numbers & terms.numbers_in(line):
                is_near = is_narrow or (said.keys() - numbers) & terms.of_code(line)
                found |= {n for n in here if is_near or not _EVERYDAY.fullmatch(n)}
        return found

    if not numbers:
        return {}
    arrived = terms.numbers_in(lines_lost(new, old))  # rewrapped, or given a name
    return {key: said[key] for key in sorted(stated(old) - stated(new) - arrived)}


def _shape(source: bytes) -> Shape:
    return Counter(pairwise(_TOKEN.findall(source)))


def _is_rewritten(before: bytes, after: bytes, definition: Definition) -> bool:
    """What only gains lines is still what the note says it is."""
    old, new = _shape(before), _shape(after)
    kept = (old & new).total()
    if definition.sort is Sort.VARIABLE or max(old.total(), new.total()) - kept < _FEWEST_CHANGED:
        return False
    return kept < _MOST_KEPT * old.total()


def commits_behind(loss: Loss, code: Code) -> list[Change]:
    """Those that took most away come first."""
    subject, sizes = loss.subject, {}
    if loss.is_size:
        return list(subject.commits)
    for change in subject.commits[:_EDITS_COMPARED]:
        if loss.lost:
            old, new = (code.content(subject.path, blob) for blob in (change.old, change.new))
            size = _held(loss, lines_lost(old, new))
            size -= size and _held(loss, lines_lost(new, old))
        else:
            before, after = (
                _shape(_definition(subject, b, code)) for b in (change.old, change.new)
            )
            size = (before - after).total() + (after - before).total()
        if size > 0:
            sizes[change] = size
    ranked = sorted(sizes, key=lambda change: -sizes[change])
    return ranked or list(subject.commits[_EDITS_COMPARED:] or subject.commits)


def _held(loss: Loss, lines: bytes) -> int:
    """How many of the lost terms stand in these lines."""
    has_number = any(term.sort == NUMBER for term in loss.lost.values())
    numbers = terms.numbers_in(lines) if has_number else ()
    return len(loss.lost.keys() & terms.of_code(lines).union(numbers))


def hunks_behind(loss: Loss, code: Code) -> list[Hunk]:
    subject = loss.subject
    if loss.is_size:
        return []
    old, new = (code.content(subject.path, blob) for blob in (subject.then, subject.now))
    spans = [
        range(old.count(b"\n", 0, each.start), old.count(b"\n", 0, each.end) + 1)
        for each in _versions(subject, subject.then, code)
    ]
    lines = without_comments(extension(subject.path), old).split(b"\n")

    def weight(index: int) -> float:
        if spans and not any(index in span for span in spans):
            return 0
        return _held(loss, lines[index]) + loss.is_rewrite

    return hunks_between(subject.path, old, new, weight)
