"""A name under a file or a type: in "`cart.py`: totals with `add_tax`", the file is meant too."""

from __future__ import annotations

from dataclasses import replace

from verifier.checks import judgement, members
from verifier.checks.context import Context
from verifier.extract.names import has_extension
from verifier.model import Claim, Evidence, Verdict
from verifier.repo.names import Removal
from verifier.repo.outline.shapes import Sort

_MAX_HOMES = 3


def left_its_subject(claim: Claim, context: Context) -> Evidence | None:
    """Only for a name that the subject defined when the line was written, and now lacks entirely."""
    subject, name = claim.detail.get("subject", ""), claim.target
    if not (subject and name.isidentifier()) or subject == name:
        return None
    names = context.repo.names
    homes = homes_of(subject, context)
    if not homes or any(names.in_file(name, path) for path in homes):
        return None
    changes = [change for change in names.losses(name) if change.path in homes]
    removal = names.undefined_by(name, changes=changes) or _parameter(name, subject, homes, context)
    if removal is None or (removal.definition and removal.definition.sort is Sort.LOCAL):
        return None
    if not judgement.held_when_written(claim, context, 0, removal.change.revision):
        return None
    if not has_extension(subject) and members.inherited(names, subject, name):
        return None
    found = members.left(claim, context, name, removal)
    return replace(found, replacement=None) if found.verdict is Verdict.STALE else None


def homes_of(subject: str, context: Context) -> list[str]:
    """The file itself, or the files that define the type or function."""
    if has_extension(subject):
        homes = [p for p in context.locator.ending_in(subject).live if p in context.repo.tree.files]
    else:
        found = context.repo.names.sighting(subject)
        major = found and found.definition and found.definition.sort in (Sort.TYPE, Sort.FUNCTION)
        homes = [found.path] if found and major else []
    return homes if len(homes) <= _MAX_HOMES else []


def _parameter(name: str, subject: str, homes: list[str], context: Context) -> Removal | None:
    """A parameter that a function's signature lost."""
    names = context.repo.names
    for change in [change for change in names.losses(name) if change.path in homes][:_MAX_HOMES]:
        for function in names.code.defining(subject, change.path, change.old):
            signature = names.code.source(change.path, change.old, function).partition(b"{")[0]
            declared = any(f"{name}{mark}".encode() in signature[:600] for mark in (":", "?:"))
            if declared and function.sort is Sort.FUNCTION:
                before = names.in_file(name, change.path, change.old)
                return Removal(before.hold, change) if before else None
    return None
