"""A function or type that is still defined, but that its last user has given up."""

from __future__ import annotations

from verifier.engine.changed import terms
from verifier.engine.changed.loss import Loss, versions_of
from verifier.engine.changed.subjects import whole_file
from verifier.engine.changed.terms import NAME, Term
from verifier.filetypes import Standing, standing, stem
from verifier.memory.words import parts
from verifier.model import Kind, Result
from verifier.repo.index.word_diff import words_of
from verifier.resolve.context import Context

_SCORE = 0.6
_MOST_USERS = 3
_ONLY_EXPORTS = ("index", "__init__", "mod")


def unused(result: Result, since: float, context: Context) -> Loss | None:
    name, (home, _, line) = result.claim.target, (result.evidence.found_at or "").partition(":")
    if result.claim.kind is not Kind.SYMBOL or not line or len(parts(name)) < 2:
        return None
    code = context.repo.code
    files = context.repo.names.files_with(name)
    if not name.isidentifier() or [p for p in files if stem(p) not in _ONLY_EXPORTS] != [home]:
        return None
    users = dict.fromkeys(
        change.path
        for change in code.removed_words.holding(name)
        if change.revision.time > since and standing(change.path) is Standing.SOURCE
        if change.path not in files and stem(change.path) not in _ONLY_EXPORTS
    )
    if not users or code.source(home).count(name.encode()) > 1 + (stem(home) == name):
        return None
    if name.encode() not in code.content(home, context.repo.history.version_at(home, since)):
        return None  # it has moved
    for path in list(users)[:_MOST_USERS]:
        subject = whole_file(path, since, context)
        if subject and name.encode() in words_of(versions_of(subject, code)[0]):
            happened = f'dropped the last use of "{name}"'
            return Loss(subject, {terms.joined(name): Term(NAME, name)}, False, _SCORE, happened)
    return None
