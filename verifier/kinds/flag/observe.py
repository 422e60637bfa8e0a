"""Command-line flags of the repository's own programs."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches

from verifier.filetypes import base_name
from verifier.model import Claim, Evidence, Kind
from verifier.repo.manifests.tasks import RUNNER_OF
from verifier.repo.names import Hold, Removal, Sighting
from verifier.repo.outline.shapes import Sort
from verifier.repo.programs import spellings
from verifier.resolve.context import Context
from verifier.verdict import judgement
from verifier.verdict.judgement import Break

_BUILT_IN = {"help", "version"}
_BUILD_WRAPPERS = {"gradlew", "mvnw", "rails", "rake", "bundle", "rspec", "rubocop", "sail"}
_MAX_FILES = 30


def check(claims: Sequence[Claim], context: Context) -> list[Evidence]:
    return [_check(claim, context) for claim in claims]


def script_files(program: str, context: Context) -> list[str]:
    """The files that a program given by path or by module may be."""
    locate = context.locator.ending_in
    if "/" not in program and "." not in program:
        return []
    files = locate(program).live or locate(program.replace(".", "/")).live
    return [path for path in files if path in context.repo.tree.files][:3]


def is_own(program: str, context: Context) -> bool:
    name = base_name(program)
    modules = context.locator.ending_in(name.partition(".")[0] + "/__init__.py").live
    if name.removesuffix(".bat") in _BUILD_WRAPPERS:
        return False
    built = "/" in program and not program.startswith(("/", "~")) and "venv" not in program
    return bool(
        built or modules or name in context.repo.offers.programs or script_files(program, context)
    )


def _check(claim: Claim, context: Context) -> Evidence:
    offers, name = context.repo.offers, claim.target.removeprefix("--")
    program = claim.detail.get("program", "")
    forwarded = "forwarded" in claim.detail and program in (*RUNNER_OF, "cargo", "dotnet")
    foreign = bool(program) and not (forwarded or is_own(program, context))
    script = script_files(program, context)
    positive = name.removeprefix("no-")  # most parsers derive the negation
    for files in ([script] if script else []) + [None]:
        found = offers.offering(Sort.FLAG, name, files) or offers.offering(
            Sort.FLAG, positive, files
        )
        if found and (not foreign or found.path.endswith("conftest.py")):
            return judgement.holds(claim, found.place, f"is declared in {found.place}")
        lacking = files and not _mention(claim.target, context, files)
        if lacking and (removal := offers.withdrawal(Sort.FLAG, name, files)):
            return _withdrawn(claim, context, removal, named=True)
    if foreign or name in _BUILT_IN:
        return judgement.unknown(claim, "third-party", f"belongs to {program or 'every program'}")
    mention = _mention(claim.target, context)
    removal = offers.withdrawal(Sort.FLAG, name)
    if removal and not mention and not _is_still_read(name, removal, context):
        return _withdrawn(claim, context, removal, named=bool(program))
    if mention:
        kind = Kind.CONFIG if mention.path.endswith("css") else None
        return judgement.holds(claim, mention.place, kind=kind)
    if forwarded or (program and not script and program not in offers.programs):
        return judgement.unknown(claim, "third-party", f"is not declared here for {program}")
    return judgement.never_seen(claim)


def _mention(flag: str, context: Context, files: list[str] | None = None) -> Sighting | None:
    """Parsed in a way that no rule knows, or passed on to another program."""
    names = context.repo.names
    holders = [path for path in names.files_with(flag) if files is None or path in files]
    return next(filter(None, (names.in_file(flag, path) for path in holders[:_MAX_FILES])), None)


def _is_still_read(name: str, removal: Removal, context: Context) -> bool:
    """The file moved to a parser that derives the flag from a field."""
    path = removal.change.path
    sightings = (context.repo.names.in_file(word, path) for word in spellings(name))
    derived = (s.definition for s in sightings if s and s.hold is Hold.DEFINED)
    return any(d and d.sort is Sort.FIELD and d.name != name for d in derived)


def _withdrawn(claim: Claim, context: Context, removal: Removal, named: bool) -> Evidence:
    change = removal.change
    # A lone `--force` may be any program's, and so may any flag in a sample of code.
    held = judgement.held_when_written(claim, context, 0, change.revision)
    quoted = claim.detail.get("form") == "quoted"
    ours = named or (not quoted and (held or "-" in claim.target[2:]))
    before, after, today = (
        {d.name for d in context.repo.code.command_line(change.path, blob) if d.sort is Sort.FLAG}
        for blob in (change.old, change.new, None)
    )
    new = get_close_matches(claim.target[2:], sorted((after - before) & today), 1)
    suggestion = f"--{new[0]}" if new else None
    reason, verb = (
        ("renamed", f"renamed to {suggestion} in") if new else ("removed", "removed from")
    )
    found = Break(reason, f"{verb} {change.path}", change.revision, 0, ours, suggestion)
    return judgement.broken(claim, context, found)
