"""A name under a file or a type: in "`cart.py`: totals with `add_tax`", the file is meant too."""

from __future__ import annotations

from dataclasses import replace

from verifier.kinds.symbol import members
from verifier.reading.fields import SymbolClaim
from verifier.reading.mentions.shapes import has_extension
from verifier.repo.history.log import Change
from verifier.repo.lookups import PAST, capped
from verifier.repo.names import Removal
from verifier.repo.outline.shapes import Sort
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.observation import (
    Observation,
)

_MAX_HOMES = 3  # a subject with more is ambiguous
_MAX_CHANGES = 25
_SIGNATURE_BYTES = 600


def left_its_subject(claim: SymbolClaim, context: Context) -> Observation | None:
    """Only for a name that the subject defined when the line was written, and now lacks."""
    subject, name = claim.fields.subject, claim.target
    if not (subject and name.isidentifier()) or subject == name:
        return None
    names = context.repo.names
    homes = homes_of(subject, context)
    seen = next(filter(None, (names.in_file(name, path) for path in homes)), None)
    if seen and not (has_extension(subject) and members.is_only_borrowed(name, seen, names)):
        return None
    if not homes:
        homes, successors = _former_homes(subject, context)
        if any(names.in_file(name, path) for path in successors):
            return None
    changes = (
        [change for change in names.changes_removing(name) if change.path in homes] if homes else []
    )
    removal = names.undefined_by(name, changes=changes) or _parameter(
        name, subject, changes, context
    )
    if removal is None or (removal.definition and removal.definition.sort is Sort.LOCAL):
        return None
    if not held_when_written(claim, context, 0, removal.change.revision):
        return None
    if not has_extension(subject) and members.inherited(names, subject, name):
        return None
    found = members.left(claim, context, name, removal)
    return replace(found, replacement=None) if found.is_broken else None


def homes_of(subject: str, context: Context) -> list[str]:
    """The file itself, or the file that defines the type or function."""
    if has_extension(subject):
        homes = [p for p in context.locator.ending_in(subject).live if p in context.repo.tree.files]
    else:
        found = context.repo.names.sighting(subject)
        major = found and found.definition and found.definition.sort in (Sort.TYPE, Sort.FUNCTION)
        homes = [found.path] if found and major else []
    return homes if len(homes) <= _MAX_HOMES else []


def _former_homes(subject: str, context: Context) -> tuple[list[str], list[str]]:
    """For a subject that is gone itself: where it was, and the files that continue those."""
    path_index, names = context.repo.path_index, context.repo.names
    if has_extension(subject):
        live, gone = context.locator.ending_in(subject)
        homes = [] if live or len(gone) > _MAX_HOMES else gone
    else:
        removal = None if names.sighting(subject) else names.removal(subject)
        homes = [removal.change.path] if removal and removal.definition else []
    later = [path_index.departure(p).successor if path_index.is_gone(p) else p for p in homes]
    if any(path in path_index.folders for path in later):
        return [], []  # split into a package, which took its names along
    return homes, [path for path in later if path]


def _parameter(name: str, subject: str, changes: list[Change], context: Context) -> Removal | None:
    """A parameter that a function's signature lost."""
    names = context.repo.names
    for change in capped(changes, _MAX_CHANGES, PAST):
        for function in names.code.defining(subject, change.path, change.old):
            source = names.code.source(change.path, change.old, function)
            signature = source[:_SIGNATURE_BYTES].partition(b"{")[0]
            declared = any(f"{name}{mark}".encode() in signature for mark in (":", "?:"))
            if declared and function.sort is Sort.FUNCTION:
                before = names.in_file(name, change.path, change.old)
                return Removal(before.hold, change) if before else None
    return None
