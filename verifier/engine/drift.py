"""Definitions that still exist, but were rewritten after a note described them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from verifier.identity import stable_id
from verifier.masking import mask
from verifier.model import Claim, Kind, Note, Problem, Result, Stance, Verdict
from verifier.repo.code import Code
from verifier.repo.history.file_versions import edits_after
from verifier.repo.history.log import Change
from verifier.repo.outline.shapes import Definition, Sort
from verifier.resolve.context import Context

CODE = "code-changed"
_SAME_SITTING = 4 * 3600  # seconds: work is often described first and committed afterwards
_MOST_KEPT = 0.5  # of the old definition, for it to count as rewritten
_LEAST_OLD = 0.2  # of a function that has grown, for it still to be the one described
_FEWEST_CHANGED = 6  # pairs of tokens
_FEWEST_WORDS = 2  # beside the names, for a sentence to describe anything
_COMMITS_NAMED = 3
_EDITS_COMPARED = 30
# Formatters add and remove brackets, commas, semicolons and quotes, so those are no tokens.
_TOKEN = re.compile(rb"[\w\x80-\xff]+|[-+*/%<>=!&|^~?\[]")
_NAMES = re.compile(r"`[^`]*`|[\w./]*(?:[_./]\w|[a-z][A-Z])[\w./]*", re.ASCII)
_LABEL = re.compile(r"^[^`:]{1,40}:\**(?= `)")
_WORD = re.compile(r"[A-Za-zÀ-ÿЀ-ӿ]{2,}|[\u3040-\ud7a3]{2}")

Shape = Counter[tuple[bytes, bytes]]  # how often each token follows each other


def problems(note: Note, results: Sequence[Result], context: Context) -> list[Problem]:
    """One for each rewritten definition, on the first line that describes it."""
    found: dict[str, Problem] = {}
    if context.repository is None:
        return []
    for result in sorted(filter(_describes, results), key=lambda result: result.claim.line):
        place = result.evidence.found_at or ""
        if place not in found and (problem := _problem(note, result, place, context)):
            found[place] = problem
    return list({problem.id: problem for problem in found.values()}.values())


def _describes(result: Result) -> bool:
    claim = result.claim
    return (
        claim.kind is Kind.SYMBOL
        and result.evidence.verdict is Verdict.FRESH
        and claim.stance is Stance.CURRENT
        and _says_something(claim.sentence)
    )


def _says_something(sentence: str) -> bool:
    """A list of names stays true whatever happens inside them."""
    prose, names = _NAMES.subn(" ", _LABEL.sub("", sentence))
    return len(_WORD.findall(prose)) >= max(_FEWEST_WORDS, names / 2)


def _problem(note: Note, result: Result, place: str, context: Context) -> Problem | None:
    path, _, line = place.rpartition(":")
    later = edits_after(context.repo.history, path, _last_read(note, result, context))
    commits = [change for change in later if change.revision.id]
    if not commits:
        return None
    code = context.repo.code
    name = result.claim.target.rpartition(".")[2]
    definition = next((d for d in code.outline(path).defining(name) if str(d.line) == line), None)
    if definition is None or definition.sort not in (Sort.FUNCTION, Sort.TYPE):
        return None
    then, now = commits[-1].old, commits[0].new
    if code.content(path)[definition.start : definition.end] in code.content(path, then):
        return None  # untouched, and the old version need not be parsed
    old, new = (_shape(code, path, blob, definition) for blob in (then, now))
    if not _is_rewritten(old, new, definition) or _has_namesake(result.claim, path, context):
        return None
    rewrites = _rewrites(code, path, commits, definition)
    identity = stable_id(context.project.key, note.file, CODE, path, definition.owner, name)
    message = f"{name} ({place}) was rewritten after this line, in {_listed(rewrites)}"
    return Problem(identity, CODE, result.claim.line, mask(message))


def _last_read(note: Note, result: Result, context: Context) -> float:
    written = (result.written.reworded or result.written.date).timestamp()
    if result.written.source != "blame":
        written += _SAME_SITTING
    confirmed = context.recall.confirmed.get(note.file)
    return max(written, confirmed.timestamp()) if confirmed else written


def _shape(code: Code, path: str, blob: str, like: Definition) -> Shape:
    """Overloads count together."""
    shape: Shape = Counter()
    for each in code.outline(path, blob).defining(like.name):
        if (each.sort, each.owner) == (like.sort, like.owner):
            shape.update(pairwise(_TOKEN.findall(code.source(path, blob, each))))
    return shape


def _is_rewritten(old: Shape, new: Shape, definition: Definition) -> bool:
    """A type that only gains members is still what the note says it is."""
    if not (old and new):
        return False
    kept = (old & new).total()
    if max(old.total(), new.total()) - kept < _FEWEST_CHANGED:
        return False
    outgrown = definition.sort is Sort.FUNCTION and kept < _LEAST_OLD * new.total()
    return kept < _MOST_KEPT * old.total() or outgrown


def _has_namesake(claim: Claim, path: str, context: Context) -> bool:
    """Whether the note may mean another definition of that name."""
    if "." in claim.target:
        return False
    places = {
        (found.path, found.definition.owner)
        for found in context.repo.names.definitions(claim.target)
        if found.definition and found.definition.sort in (Sort.FUNCTION, Sort.TYPE)
    }
    if any(f"/{path}".endswith(f"/{near}") for near in claim.near):
        places = {place for place in places if place[0] == path}
    return len(places) > 1


def _rewrites(code: Code, path: str, commits: list[Change], definition: Definition) -> list[Change]:
    """The commits that changed the definition, those that changed most first."""
    sizes = {}
    for change in commits[:_EDITS_COMPARED]:
        old, new = (_shape(code, path, blob, definition) for blob in (change.old, change.new))
        if size := (old - new).total() + (new - old).total():
            sizes[change] = size
    return sorted(sizes, key=lambda change: -sizes[change]) or commits[_EDITS_COMPARED:]


def _listed(changes: list[Change]) -> str:
    named = [f'{c.revision.id[:7]} ("{c.revision.subject}")' for c in changes[:_COMMITS_NAMED]]
    more = len(changes) - len(named)
    return ", ".join(named) + (f" and {more} more" if more else "")
