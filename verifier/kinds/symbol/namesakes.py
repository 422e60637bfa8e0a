"""A name that still exists, though not as the thing that the note meant."""

from __future__ import annotations

from dataclasses import replace

from verifier.filetypes import base_name, stem
from verifier.kinds.symbol import members
from verifier.kinds.symbol.homes import homes_of
from verifier.kinds.symbol.removed import removed
from verifier.reading.fields import SymbolClaim
from verifier.reading.mentions.shapes import is_distinctive
from verifier.repo.names import Removal
from verifier.repo.outline.shapes import Sort
from verifier.repo.timeline import SAME_WORK
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.observation import (
    Observation,
)

_MAX_HOLDERS = 40


def left_its_company(claim: SymbolClaim, context: Context) -> Observation | None:
    """A file or type beside the name defined it at the time, and none holds it now."""
    names, name = context.repo.names, claim.target
    company = claim.fields.company
    homes = {home for neighbour in company for home in homes_of(neighbour, context)}
    holders = names.files_with(name, tests=True) if homes and is_distinctive(name) else []
    if not holders or any(p in homes or _is_named(p, claim.sentence) for p in holders):
        return None
    removal = _lost_since_written(claim, context, homes)
    if removal and removal.definition and removal.definition.sort is Sort.FIELD:
        return None  # several types pass a field of one name along
    return _if_broken(removal and members.left(claim, context, name, removal))


def outlived_by_stranger(claim: SymbolClaim, context: Context) -> Observation | None:
    """The note names the file that lost the definition, and no file that holds the word."""
    names, name = context.repo.names, claim.target
    holders, text = names.files_with(name, tests=True), context.notes[claim.file].text
    if len(holders) > _MAX_HOLDERS or any(_is_named(path, text) for path in holders):
        return None
    homes = {c.path for c in names.changes_removing(name) if _is_named(c.path, text)}
    removal = _lost_since_written(claim, context, homes)
    if removal is None or any(_gained(name, path, removal, context) for path in holders):
        return None
    return _if_broken(removed(claim, context, name, removal, names.sighting(name), scoped=True))


def _is_named(path: str, text: str) -> bool:
    return (stem(path) if is_distinctive(stem(path)) else base_name(path)) in text


def _lost_since_written(claim: SymbolClaim, context: Context, homes: set[str]) -> Removal | None:
    names = context.repo.names
    changes = [
        change
        for change in (names.changes_removing(claim.target) if homes else ())
        if change.path in homes and held_when_written(claim, context, 0, change.revision)
    ]
    removal = names.undefined_by(claim.target, changes=changes)
    sort = removal.definition.sort if removal and removal.definition else None
    return removal if sort in (Sort.TYPE, Sort.FUNCTION, Sort.VARIABLE, Sort.FIELD) else None


def _gained(name: str, path: str, removal: Removal, context: Context) -> bool:
    """The word came into this file around the removal or later, so the thing may have moved."""
    code = context.repo.code
    then = code.history.version_at(path, removal.change.revision.time - SAME_WORK)
    return name.encode() not in code.content(path, then)


def _if_broken(found: Observation | None) -> Observation | None:
    return replace(found, replacement=None) if found and found.is_broken else None
