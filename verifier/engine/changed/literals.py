"""Text that the passage quotes and the code no longer has: `/mnt/data`, `orders.db`, gpt-4o.

Such a passage need name no file. The one that last lost the text becomes its subject.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verifier.engine.changed import terms
from verifier.engine.changed.loss import Loss, versions_of
from verifier.engine.changed.subjects import TOLD_OF_TODAY, Subject, whole_file
from verifier.engine.changed.terms import NAME, Term
from verifier.filetypes import Standing, base_name, standing
from verifier.lazy_regex import lazy
from verifier.model import Result, Verdict
from verifier.resolve.context import Context

_SCORE = 0.6
_MOST_LITERALS = 12  # of one passage
_MOST_FILES = 4
_MOST_HOLDERS = 12  # more files with all of its words may well put it together
# In backticks and without spaces, or else words and numbers joined by hyphens.
_LITERAL = lazy(
    r"`([\w/.:@-]{6,60})`"
    r"|(?<![\w/.`-])([a-z]{2,20}\d?-(?:[a-z]+-){0,3}\d[a-z\d.-]{0,30})(?<![.-])(?![\w-])",
    re.ASCII,
)
_TOKEN = lazy(r"[\w-]*[A-Za-z][\w-]*", re.ASCII)


def spellings_in(text: str) -> set[str]:
    """What the word indexes will be asked for."""
    return {token for literal in _literals(text) for token in _TOKEN.findall(literal)}


def _literals(text: str) -> list[str]:
    """A plain name is a claim, or else nothing."""
    found = (quoted or bare for quoted, bare in _LITERAL.findall(text))
    return [each for each in dict.fromkeys(found) if not each.isidentifier()]


def dropped(text: str, results: Sequence[Result], since: float, context: Context) -> Iterator[Loss]:
    judged = [
        result.claim.text
        for result in results
        if result.evidence.verdict is not Verdict.UNKNOWN
        or result.claim.stance not in TOLD_OF_TODAY
    ]
    for literal in _literals(terms.asserted(text))[:_MOST_LITERALS]:
        if any(literal in each for each in judged) or not (tokens := _TOKEN.findall(literal)):
            continue
        if subject := _last_holder(literal, tokens, since, context):
            yield Loss(
                subject, {terms.joined(max(tokens, key=len)): Term(NAME, literal)}, False, _SCORE
            )


def _last_holder(literal: str, tokens: list[str], since: float, context: Context) -> Subject | None:
    code, quoted = context.repo.code, literal.encode()
    first, *others = map(code.removed_words.holding, tokens)
    changes = [change for change in first if change.revision.time > since]
    for more in map(set, others if changes else ()):
        changes = [change for change in changes if change in more]
    paths = dict.fromkeys(change.path for change in changes if _is_the_program(change.path))
    if not paths or context.repo.path_index.named(base_name(literal.rstrip("/"))):
        return None  # a route or a module may be there by its file's name alone
    holders = context.repo.names.files_with(*tokens)
    if len(holders) > _MOST_HOLDERS or any(quoted in code.content(path) for path in holders):
        return None
    whole = re.compile(rb"""(?m)(?:["'`]|[:=] ?)%b(?:["'`]|\s*$)""" % re.escape(quoted))  # a value
    subjects = (whole_file(path, since, context) for path in list(paths)[:_MOST_FILES])
    return next((s for s in subjects if s and whole.search(versions_of(s, code)[0])), None)


def _is_the_program(path: str) -> bool:
    """An agent's hooks and an editor's settings are not what a note describes."""
    return standing(path) <= Standing.CONFIG and not (path.startswith(".") and "/" in path)
