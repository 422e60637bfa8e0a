"""The files and definitions that a passage speaks of."""

from __future__ import annotations

from typing import NamedTuple

from verifier.filetypes import Standing, base_name, standing
from verifier.model import Claim, Kind, Result, Stance, Verdict
from verifier.repo.history.file_versions import edits_after
from verifier.repo.history.log import Change
from verifier.repo.outline.shapes import Definition, Sort
from verifier.resolve.context import Context

TOLD_OF_TODAY = (Stance.CURRENT, Stance.DOUBTFUL)
_NAMING_FILES = (Kind.PATH, Kind.LINK, Kind.COMMAND, Kind.VERSION)
_DESCRIBED = (Sort.FUNCTION, Sort.TYPE, Sort.VARIABLE)


class Subject(NamedTuple):
    claim: Claim | None  # that names it
    path: str
    definition: Definition | None  # None for the whole file
    commits: tuple[Change, ...]  # since the passage was written, newest first

    @property
    def blobs(self) -> tuple[str, str]:
        return self.then, self.now

    @property
    def then(self) -> str:
        return self.commits[-1].old

    @property
    def now(self) -> str:
        return self.commits[0].new


def commits_after(path: str, since: float, context: Context) -> tuple[Change, ...]:
    return tuple(c for c in edits_after(context.repo.history, path, since) if c.revision.id)


def whole_file(path: str, since: float, context: Context) -> Subject | None:
    """None unless it was there at that time, and commits have touched it since."""
    commits = commits_after(path, since, context)
    was_there = commits and context.repo.history.version_at(path, since)
    return Subject(None, path, None, commits) if was_there else None


def holds_today(result: Result) -> bool:
    evidence, is_told = result.evidence, result.claim.stance in TOLD_OF_TODAY
    return is_told and evidence.verdict is Verdict.FRESH and bool(evidence.found_at)


def subject_of(result: Result, since: float, context: Context) -> Subject | None:
    """None unless the claim names something that holds today, and that commits have touched."""
    claim, place = result.claim, result.evidence.found_at or ""
    if not holds_today(result) or claim.kind not in (*_NAMING_FILES, Kind.SYMBOL):
        return None
    path, _, line = place.partition(":")
    if standing(path) > Standing.TEST or "*" in claim.target:
        return None
    commits = commits_after(path, since, context)
    if not commits:
        return None
    if claim.kind is not Kind.SYMBOL:
        return Subject(claim, path, None, commits)
    code, name = context.repo.code, claim.target.rpartition(".")[2]
    definition = next((d for d in code.outline(path).defining(name) if str(d.line) == line), None)
    if definition and definition.sort is Sort.FIELD and definition.owner:
        definition = next(iter(code.outline(path).defining(definition.owner)), None)
    if definition is None and code.is_named_after(name, path):
        return Subject(claim, path, None, commits)
    if definition is None or definition.sort not in _DESCRIBED:
        return None
    subject = Subject(claim, path, definition, commits)
    if code.content(path)[definition.start : definition.end] in code.content(path, subject.then):
        return None  # untouched, and the old version need not be parsed
    return subject


def has_namesake(subject: Subject, context: Context) -> bool:
    """Whether the note may mean another file or definition of that name."""
    claim, path = subject.claim, subject.path
    if claim and claim.kind is Kind.PATH and claim.target == base_name(path) != path:
        index = context.repo.path_index
        is_placed = any(
            near and path.startswith(f"{near.rstrip('/')}/{claim.target}") for near in claim.near
        )
        return not is_placed and sum(map(index.exists, index.named(claim.target))) > 1
    if claim is None or subject.definition is None or "." in claim.target:
        return False
    places = {
        (found.path, found.definition.owner)
        for found in context.repo.names.definitions(claim.target)
        if found.definition and found.definition.sort in _DESCRIBED
    }
    if any(f"/{path}".endswith(f"/{near}") for near in claim.near):
        places = {place for place in places if place[0] == path}
    return len(places) > 1
