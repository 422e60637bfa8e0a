"""Functions, classes, constants, environment variables and configuration keys."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from verifier.filetypes import Standing, base_name, extension, is_manual, standing
from verifier.kinds.symbol import members
from verifier.kinds.symbol.file_names import file_called, former_file, in_named_folder
from verifier.kinds.symbol.homes import left_its_subject
from verifier.kinds.symbol.namesakes import left_its_company, outlived_by_stranger
from verifier.kinds.symbol.removed import kind_of, removed
from verifier.model import Claim, Evidence, Kind, Stance, Verdict
from verifier.reading.mentions.shapes import LISTED, is_distinctive
from verifier.repo.names import Hold, Removal, Sighting
from verifier.repo.outline.shapes import Sort
from verifier.repo.usage import Usage
from verifier.resolve.context import Context
from verifier.verdict import judgement
from verifier.verdict.judgement import NO_REFERENCE, Break

_MAX_SPELLINGS = 30
_MAX_FILES_READ = 30
_ABOUT_TESTS = re.compile(r"(?i)test|helper|fixture|mock|spec\b|测试|テスト|테스트")
_UNQUOTED = Usage(rb"""(?<![\w/"'-])""", rb"""(?![\w"'])""")
_QUERIED = Usage(rb'(?i:\b(?:from|join|into|update|table))\s+"?')
_WHOLE_STRING = Usage(rb"""["'./:]""", rb"""["'(]""")
_WHOLE_VALUE = Usage(rb"[:=-] ", rb"[ \t]*(?:\r?\n|\Z)")


def check(claims: Sequence[Claim], context: Context) -> list[Evidence]:
    return [check_one(claim, context) for claim in claims]


def check_one(claim: Claim, context: Context) -> Evidence:
    target = claim.target
    if "*" in target:
        return _wildcard(claim, context)
    if claim.detail.get("form") == LISTED:
        return _listed(claim, context)
    parts = target.split(".")
    if owner := claim.detail.get("owner"):
        return members.check_member(claim, context, owner, target) or NO_REFERENCE
    file = claim.detail.get("file")
    if file and (found := members.check_in_file(claim, context, file, parts[-1])):
        return found
    if len(parts) == 1 or not all(parts) or ":" in target:
        found = check_name(claim, context, target)
        settled = found.verdict not in (Verdict.FRESH, Verdict.UNKNOWN)
        return found if settled else _out_of_place(claim, context, found) or found
    return _qualified(claim, context, parts)


def _out_of_place(claim: Claim, context: Context, found: Evidence) -> Evidence | None:
    if moved := left_its_subject(claim, context):
        return moved
    if found.verdict is not Verdict.FRESH or claim.excused or not claim.target.isidentifier():
        return None
    return left_its_company(claim, context) or outlived_by_stranger(claim, context)


def _listed(claim: Claim, context: Context) -> Evidence:
    """An ordinary word is a reference only if its folder, its file or history says so."""
    found = in_named_folder(claim, context) or left_its_subject(claim, context)
    if found is None and not (claim.target.isalpha() and claim.target.islower()):
        found = check_name(claim, context, claim.target)
        return found if found.verdict is Verdict.STALE else NO_REFERENCE
    return found or NO_REFERENCE


def _qualified(claim: Claim, context: Context, parts: list[str]) -> Evidence:
    """`a.B.c`: a module's path, a member of its owner, or a chain through variables."""
    module = context.locator.ending_in(claim.target)  # .NET names a project's folder so
    if not any(module):
        module = context.locator.ending_in("/".join(parts))
    if module.live:
        return judgement.holds(claim, module.live[0])
    names = context.repo.names
    a_module = module.gone and "imported" in claim.detail
    if not a_module and (found := members.check_member(claim, context, parts[-2], parts[-1])):
        if found.found_at and _is_in_another_package(parts, found.found_at, context):
            message = f"is not in that package; there is one in {found.found_at}"
            return judgement.unknown(claim, "namesake", message)
        return found
    if module.gone and not is_spelt_out(".".join(parts[-2:]), context):
        left = context.repo.places.departure(module.gone[0])
        message = f"moved to {left.successor}" if left.successor else f"{module.gone[0]} removed"
        reason = "moved" if left.successor else "removed"
        ours = judgement.is_stated(claim) or "imported" in claim.detail
        broke = Break(reason, message, left.revision, left.born, ours, left.successor)
        return judgement.broken(claim, context, broke)
    answers = [check_name(claim, context, part) for part in parts[-2:]]
    for answer in answers:
        if answer.verdict in (Verdict.STALE, Verdict.SUSPECT):
            return replace(answer, replacement=None)
    if all(answer.verdict is Verdict.FRESH for answer in answers):
        return answers[-1]
    if parts[-2][:1].islower() and answers[-1].verdict is Verdict.FRESH:
        sighting = names.sighting(parts[-1])  # the owner is only the writer's name for a value
        if sighting and sighting.definition and is_distinctive(parts[-1]):
            return answers[-1]
    return judgement.never_seen(claim)


def _is_in_another_package(parts: list[str], place: str, context: Context) -> bool:
    """For `shop.billing.tax.Rate` where packages are declared, as on the JVM."""
    path, package = place.partition(":")[0], ".".join(parts[:-1])
    declared = extension(path) in ("java", "kt", "scala") and len(parts) > 3 and package.islower()
    return declared and package.encode() not in context.repo.code.content(path)


def is_spelt_out(text: str, context: Context) -> bool:
    """Whether this very text stands in code, outside strings."""
    code = context.repo.code
    parts = text.split(".")
    files = context.repo.names.files_with(*parts)[:_MAX_FILES_READ]
    likely = (p for p in files if standing(p) is Standing.SOURCE)
    likely = (p for p in likely if _UNQUOTED.occurs(text, code.content(p)))  # before parsing
    return any(_UNQUOTED.occurs(text, code.source(p)) for p in likely)


def check_name(claim: Claim, context: Context, name: str) -> Evidence:
    names = context.repo.names
    sighting = names.sighting(name)
    if sighting and (sighting.hold <= Hold.USED or claim.stance is Stance.HISTORY):
        return _found(claim, sighting)
    of_tests = sighting and sighting.hold is Hold.TESTED and _ABOUT_TESTS.search(claim.sentence)
    if not of_tests and (removal := _outlived(name, sighting, context)):
        return removed(claim, context, name, removal, sighting)
    if sighting:
        return _found(claim, sighting)
    if file := file_called(name, context):
        return judgement.holds(claim, file, f"names {file}")
    if claim.excused and judgement.is_stated(claim):
        return judgement.never_seen(claim)  # history could not change the verdict
    about_tests = claim.kind is Kind.ENV or _ABOUT_TESTS.search(
        " ".join((claim.sentence, *claim.near))
    )
    removal = names.removal(name) or (names.removal_from_tests(name) if about_tests else None)
    found = removed(claim, context, name, removal) if removal else judgement.never_seen(claim)
    telling = name == claim.target and (is_distinctive(name) or "-" in name)
    if telling and found.verdict is Verdict.UNKNOWN:
        return former_file(claim, context) or found
    return found


def _found(claim: Claim, sighting: Sighting) -> Evidence:
    told = claim.stance is Stance.HISTORY or (claim.pointed and claim.stance is Stance.PROHIBITION)
    if told and sighting.hold >= Hold.USED:
        return judgement.ignored(claim)  # a leftover mention does not confirm a story
    verb = "is defined" if sighting.definition else "is used"
    kind = kind_of(sighting.definition, sighting.path) or Kind.SYMBOL
    if claim.kind is Kind.ENV:
        kind = Kind.ENV
    return judgement.holds(claim, sighting.place, f"{verb} in {sighting.place}", kind)


def _outlived(name: str, sighting: Sighting | None, context: Context) -> Removal | None:
    """The name is still somewhere, but the thing is not."""
    if sighting is None or not (is_distinctive(name) or name.istitle()):
        return None
    names = context.repo.names
    if dropped := names.dropping_migration(name):
        files = [p for p in names.files_with(name) if standing(p) is Standing.SOURCE]
        still_used = any(
            _QUERIED.occurs(name, context.repo.code.source(p)) for p in files[:_MAX_FILES_READ]
        )
        column = dropped.definition and names.is_column(dropped.change.path, dropped.definition)
        return None if still_used or (column and sighting.hold is Hold.QUOTED) else dropped
    if sighting.hold is Hold.MIGRATED or file_called(name, context):
        return None
    asserted = sighting.hold is Hold.TESTED and sighting.definition is None
    removal = names.removal(name) if asserted and name.isupper() else names.undefined_by(name)
    if removal is None or removal.definition is None:
        return removal  # a variable that tests only show to be without effect
    if is_manual(removal.change.path):
        return None  # a page that was named after its topic
    sorts = [Sort.TYPE, Sort.FUNCTION, Sort.ENV]
    if sighting.hold is Hold.QUOTED and not (name[0].isupper() and not name.isupper()):
        # A string may be how a function is called: a tool's name, a route, a job.
        sorts = [Sort.TYPE] if _is_whole_string(name, context) else [Sort.TYPE, Sort.FUNCTION]
    elif asserted:
        sorts += [Sort.FIELD, Sort.VARIABLE]
    moved_to_tests = sighting.hold is Hold.TESTED and _went_into_tests(name, removal, context)
    return removal if removal.definition.sort in sorts and not moved_to_tests else None


def _is_whole_string(name: str, context: Context) -> bool:
    """Rather than a word in a message, or in the prose of a YAML file."""
    files = context.repo.names.files_with(name)[:_MAX_FILES_READ]
    sources = map(context.repo.code.source, files)
    return any(_WHOLE_STRING.occurs(name, s) or _WHOLE_VALUE.occurs(name, s) for s in sources)


def _went_into_tests(name: str, removal: Removal, context: Context) -> bool:
    """A test file that continues the old one, or that came with the removal, defines it."""
    names, change = context.repo.names, removal.change
    added = {c.path for c in change.revision.changes if not c.old}
    files = names.files_with(name, tests=True)
    heirs = [path for path in files if path in added or base_name(path) == base_name(change.path)]
    return any(names.code.defining(name, path) for path in heirs[:_MAX_FILES_READ])


def _wildcard(claim: Claim, context: Context) -> Evidence:
    """`cart_*` holds while any such name does."""
    prefix, _, suffix = claim.target.rpartition(".")[2].partition("*")
    code = context.repo.code
    if "*" in suffix or len(prefix + suffix) < 3:
        return NO_REFERENCE
    spellings = code.words.spellings(prefix, suffix) or code.losses.spellings(prefix, suffix)
    spellings = [
        word
        for word in spellings
        if word != prefix + suffix and "-" not in word.removeprefix(prefix)
    ]
    answers = []
    for name in spellings[:_MAX_SPELLINGS]:
        answers.append(check_name(claim, context, name))
        if answers[-1].verdict in (Verdict.FRESH, Verdict.IGNORED):
            return answers[-1]
    stale = [answer for answer in answers if answer.verdict is Verdict.STALE]
    if stale and len(spellings) <= _MAX_SPELLINGS:
        last = max(
            stale, key=lambda answer: answer.broke_at.date if answer.broke_at else context.now
        )
        message = "matches no name any more; the last one went"
        return replace(last, reason="no-match", message=message, suggestion=None, replacement=None)
    return judgement.unknown(claim, "pattern", "is a pattern that matches no name here")
