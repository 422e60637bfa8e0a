"""Command-line flags of the repository's own programs."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.model import Form, Kind
from verifier.reading.fields import CommandClaim
from verifier.repo.history.log import Change
from verifier.repo.history.substitutions import substitute_for
from verifier.repo.history.successors import is_respelling
from verifier.repo.lookups import capped
from verifier.repo.manifests.tasks import RUNNER_OF
from verifier.repo.names import Hold, Removal, Sighting
from verifier.repo.outline.shapes import Sort
from verifier.repo.programs import spellings
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.names import is_on_other_branch
from verifier.resolve.observation import (
    Expected,
    Observation,
    absent,
    broken,
    present,
    uncertain,
)
from verifier.resolve.programs import is_own, script_files

_BUILT_IN = {"help", "version"}
_MAX_FILES = 400


def observe(claims: Sequence[CommandClaim], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: CommandClaim, context: Context) -> Observation:
    programs, name = context.repo.programs, claim.target.removeprefix("--")
    program = claim.fields.program
    forwarded = claim.fields.forwarded and program in (*RUNNER_OF, "cargo", "dotnet")
    foreign = bool(program) and not (forwarded or is_own(program, context))
    script = script_files(program, context)
    positive = name.removeprefix("no-")  # most parsers derive the negation
    for files in ([script] if script else []) + [None]:
        found = programs.declaration(Sort.FLAG, name, files) or programs.declaration(
            Sort.FLAG, positive, files
        )
        if found and (not foreign or found.path.endswith("conftest.py")):
            return present(found.place, f"is declared in {found.place}")
        lacking = files and not _mention(claim.target, context, files)
        if lacking and (removal := programs.removal(Sort.FLAG, name, files)):
            return _withdrawn(claim, context, removal, named=True)
    if foreign or name in _BUILT_IN:
        return uncertain("third-party", f"belongs to {program or 'every program'}")
    mention = _mention(claim.target, context)
    removal = programs.removal(Sort.FLAG, name)
    if removal and not mention and not _is_still_read(name, removal, context):
        return _withdrawn(claim, context, removal, named=bool(program))
    if mention:
        kind = Kind.CONFIG if mention.path.endswith("css") else None
        return present(mention.place, kind=kind)
    if forwarded or (program and not script and program not in programs.built):
        return uncertain("third-party", f"is not declared here for {program}")
    if not program:
        return absent()
    return absent(Expected.ALWAYS, on_other_branch=is_on_other_branch(claim.target, context))


def _mention(flag: str, context: Context, files: list[str] | None = None) -> Sighting | None:
    """Parsed in a way that no rule knows, or passed on to another program."""
    names = context.repo.names
    holders = [path for path in names.files_with(flag) if files is None or path in files]
    sightings = (names.in_file(flag, path) for path in capped(holders, _MAX_FILES))
    return next(filter(None, sightings), None)


def _is_still_read(name: str, removal: Removal, context: Context) -> bool:
    """The file moved to a parser that derives the flag from a field."""
    path = removal.change.path
    sightings = (context.repo.names.in_file(word, path) for word in spellings(name))
    derived = (s.definition for s in sightings if s and s.hold is Hold.DEFINED)
    return any(d and d.sort is Sort.FIELD and d.name != name for d in derived)


def _withdrawn(claim: CommandClaim, context: Context, removal: Removal, named: bool) -> Observation:
    change = removal.change
    # A lone `--force` may be any program's, and so may any flag in a sample of code.
    held = held_when_written(claim, context, 0, change.revision)
    quoted = claim.form is Form.QUOTED
    ours = named or (not quoted and (held or "-" in claim.target[2:]))
    new = _renamed_to(claim.target[2:], change, context)
    suggestion = f"--{new}" if new else None
    reason, verb = (
        ("renamed", f"renamed to {suggestion} in") if new else ("removed", "removed from")
    )
    message = f"{verb} {change.path}"
    return broken(reason, message, change.revision, firm=ours, suggestion=suggestion, was="flag")


def _renamed_to(name: str, change: Change, context: Context) -> str | None:
    """A flag that came in its place: on the same line, or spelt with the same words."""
    code = context.repo.code
    before, after = (
        {d.name for d in code.command_line(change.path, blob) if d.sort is Sort.FLAG}
        for blob in (change.old, change.new)
    )
    versions = [(code.content(change.path, change.old), code.content(change.path, change.new))]
    in_place = substitute_for(f"--{name}", versions)
    new = [flag for flag in after - before if in_place and in_place.name == f"--{flag}"]
    new = new or [flag for flag in after - before if is_respelling(name, flag)]
    declared = len(new) == 1 and context.repo.programs.declaration(Sort.FLAG, new[0], None)
    return new[0] if declared else None
