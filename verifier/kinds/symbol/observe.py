"""Functions, classes, constants, environment variables and configuration keys."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from verifier.filetypes import Standing, base_name, extension, is_manual, standing
from verifier.kinds.symbol import members
from verifier.kinds.symbol.file_names import file_called, former_file, in_named_folder
from verifier.kinds.symbol.homes import left_its_subject
from verifier.kinds.symbol.namesakes import (
    left_its_company,
    left_its_siblings,
    left_the_program,
    outlived_by_stranger,
)
from verifier.kinds.symbol.removed import kind_of, removed
from verifier.kinds.symbol.unread import no_longer_read
from verifier.kinds.symbol.unseen import never_seen
from verifier.lazy_regex import lazy
from verifier.model import Form, Kind
from verifier.reading.fields import SymbolClaim
from verifier.reading.mentions.shapes import is_distinctive
from verifier.repo.lookups import PAST, capped, recording
from verifier.repo.names import Hold, Removal, Sighting
from verifier.repo.outline.shapes import Sort
from verifier.repo.timeline import last_break
from verifier.repo.usage import Usage
from verifier.resolve.context import Context
from verifier.resolve.names import is_spelt_out
from verifier.resolve.observation import (
    NO_REFERENCE,
    TOO_COMMON,
    Observation,
    State,
    absent,
    broken,
    present,
    uncertain,
)
from verifier.resolve.paths import tidy

_MAX_SPELLINGS = 30
_MAX_CHANGES = 30
_MAX_NEIGHBOURS = 8
_MAX_FILES_READ = 200
_ABOUT_TESTS = lazy(r"(?i)test|helper|fixture|mock|spec\b|测试|テスト|테스트")
_QUERIED = Usage(rb'(?i:\b(?:from|join|into|update|table))\s+"?')
_WHOLE_STRING = Usage(rb"""["'./:]""", rb"""["'(]""")
_IN_QUOTES = Usage(rb"""["']""", rb"""["']""")
_WHOLE_VALUE = Usage(rb"[:=-] ", rb"[ \t]*(?:\r?\n|\Z)")


def observe(claims: Sequence[SymbolClaim], context: Context) -> list[Observation]:
    on_line: dict[tuple[str, int], list[str]] = defaultdict(list)
    for claim in claims:
        if claim.form in (Form.MARKED, Form.QUOTED) and claim.target.isidentifier():
            on_line[claim.file, claim.line].append(claim.target)
    answers = []
    for claim in claims:
        found = _observe(claim, context)
        if found.is_broken and _is_only_a_word(claim, found, claims, context):
            found = NO_REFERENCE
        if found.state is State.ABSENT:
            found = never_seen(claim, context)
        elif found.is_present and (unread := no_longer_read(claim, found, context)):
            found = unread
        elif found.is_present and claim.target in on_line[claim.file, claim.line]:
            # In quoted code each member has a line of its own.
            steps = (-1, 1) if claim.form is Form.QUOTED else (0,)
            beside = [word for step in steps for word in on_line[claim.file, claim.line + step]]
            found = _namesake(claim, set(beside[:_MAX_NEIGHBOURS]), context) or found
        if found.is_present and (home := members.misplaced(claim, context)):
            objection = f"is defined in {home.place}, not in {claim.fields.file}"
            found = replace(found, objection=objection)
        answers.append(found)
    return answers


def _namesake(claim: SymbolClaim, beside: set[str], context: Context) -> Observation | None:
    """For a name that is somewhere, when the note does not say where it should be."""
    if claim.fields.owner or claim.fields.file:
        return None
    with recording() as search:
        found = left_the_program(claim, context) or left_its_siblings(
            claim, beside - {claim.target}, context
        )
    return found or (TOO_COMMON if PAST in search.cut_off else None)


def _observe(claim: SymbolClaim, context: Context) -> Observation:
    target = claim.target
    if "*" in target:
        return _wildcard(claim, context)
    if claim.form is Form.LISTED:
        return _listed(claim, context)
    parts = target.split(".")
    if owner := claim.fields.owner:
        return members.observe_member(claim, context, owner, target) or NO_REFERENCE
    file = claim.fields.file
    if file and (found := members.observe_in_file(claim, context, file, parts[-1])):
        return found
    if len(parts) == 1 or not all(parts) or ":" in target:
        found = _by_name(claim, context, target)
        return found if found.is_broken else _out_of_place(claim, context, found) or found
    return _qualified(claim, context, parts)


def _out_of_place(claim: SymbolClaim, context: Context, found: Observation) -> Observation | None:
    if moved := left_its_subject(claim, context):
        return moved
    if not found.is_present or not claim.target.isidentifier():
        return None
    return left_its_company(claim, context) or outlived_by_stranger(claim, context)


def _listed(claim: SymbolClaim, context: Context) -> Observation:
    """An ordinary word is a reference only if its folder, its file or history says so."""
    found = in_named_folder(claim, context) or left_its_subject(claim, context)
    if found is None and not (claim.target.isalpha() and claim.target.islower()):
        found = _by_name(claim, context, claim.target)
        return found if found.is_broken else NO_REFERENCE
    return found or NO_REFERENCE


def _is_only_a_word(
    claim: SymbolClaim, found: Observation, claims: Sequence[SymbolClaim], context: Context
) -> bool:
    """In "(Sales, Summary)" a type of that name is a coincidence, unless it went from a place
    that the note names, or another word of the line is a name in the code too."""
    if claim.form is not Form.LISTED or not claim.target.isalpha() or is_distinctive(claim.target):
        return False
    former = f"/{found.looked[0]}" if found.looked else ""
    if not former or claim.fields.subject or any(tidy(path) in former for path in claim.near):
        return False
    names = context.repo.names
    others = {c.target for c in claims if (c.file, c.line) == (claim.file, claim.line)}
    return not any(
        is_distinctive(word) or any(names.definitions(word)) or names.undefined_by(word)
        for word in sorted(others - {claim.target})
    )


def _qualified(claim: SymbolClaim, context: Context, parts: list[str]) -> Observation:
    """`a.B.c`: a module's path, a member of its owner, or a chain through variables."""
    module = context.locator.ending_in(claim.target)  # .NET names a project's folder so
    if not any(module):
        module = context.locator.ending_in("/".join(parts))
    if module.live:
        return present(module.live[0])
    names = context.repo.names
    a_module = module.gone and claim.fields.imported
    if not a_module and (found := members.observe_member(claim, context, parts[-2], parts[-1])):
        if found.place and _is_in_another_package(parts, found.place, context):
            message = f"is not in that package; there is one in {found.place}"
            return uncertain("namesake", message)
        return found
    if module.gone and not is_spelt_out(".".join(parts[-2:]), context):
        left = context.repo.path_index.departure(module.gone[0])
        message = f"moved to {left.successor}" if left.successor else f"{module.gone[0]} removed"
        reason = "moved" if left.successor else "removed"
        ours = claim.form.is_stated or claim.fields.imported
        return broken(
            reason, message, left.revision, left.born, firm=ours, suggestion=left.successor
        )
    answers = [_by_name(claim, context, part) for part in parts[-2:]]
    for answer in answers:
        if answer.is_broken:
            return replace(answer, replacement=None)
    if all(answer.is_present for answer in answers):
        return answers[-1]
    if parts[-2][:1].islower() and answers[-1].is_present:
        sighting = names.sighting(parts[-1])  # the owner is only the writer's name for a value
        if sighting and sighting.definition and is_distinctive(parts[-1]):
            return answers[-1]
    return _as_string(claim, context, parts) or absent()


def _as_string(claim: SymbolClaim, context: Context, parts: list[str]) -> Observation | None:
    """An event, a permission or a message's key stands whole in one string."""
    names, code, text = context.repo.names, context.repo.code, claim.target

    def holds(path: str, blob: str | None = None) -> bool:
        return _IN_QUOTES.occurs(text, code.content(path, blob))

    for path in capped(names.files_with(*parts, tests=True), _MAX_FILES_READ):
        if text.encode() in code.content(path) and text.encode() in code.source(path):
            return present(path, f"is used in {path}", leftover=True) if holds(path) else None
    first, *others = (names.changes_removing(part) for part in parts)
    shared = set(first).intersection(*others)
    ended = last_break(capped((c for c in first if c in shared), _MAX_CHANGES, PAST), holds)
    if ended is None:
        return None
    removal = Removal(Hold.QUOTED, ended.change)
    return removed(claim, context, text, removal, scoped=claim.form.is_stated)


def _is_in_another_package(parts: list[str], place: str, context: Context) -> bool:
    """For `shop.billing.tax.Rate` where packages are declared, as on the JVM."""
    path, package = place.partition(":")[0], ".".join(parts[:-1])
    declared = extension(path) in ("java", "kt", "scala") and len(parts) > 3 and package.islower()
    return declared and package.encode() not in context.repo.code.content(path)


def _by_name(claim: SymbolClaim, context: Context, name: str) -> Observation:
    names = context.repo.names
    sighting = names.sighting(name)
    if sighting and sighting.hold <= Hold.USED:
        return _found(claim, sighting)
    of_tests = sighting and sighting.hold is Hold.TESTED and _ABOUT_TESTS.search(claim.sentence)
    if not of_tests and (removal := _outlived(name, sighting, context)):
        return removed(claim, context, name, removal, sighting)
    if sighting:
        return _found(claim, sighting)
    if file := file_called(name, context):
        return present(file, f"names {file}")
    about_tests = claim.kind is Kind.ENV or _ABOUT_TESTS.search(
        " ".join((claim.sentence, *claim.near, *claim.file.split("/")[-2:]))
    )
    removal = names.removal(name) or (names.removal_from_tests(name) if about_tests else None)
    found = removed(claim, context, name, removal) if removal else absent()
    telling = name == claim.target and (is_distinctive(name) or "-" in name)
    if telling and not found.is_broken:
        return former_file(claim, context) or found
    return found


def _found(claim: SymbolClaim, sighting: Sighting) -> Observation:
    verb = "is defined" if sighting.definition else "is used"
    kind = kind_of(sighting.definition, sighting.path) or Kind.SYMBOL
    if claim.kind is Kind.ENV:
        kind = Kind.ENV
    return present(
        sighting.place, f"{verb} in {sighting.place}", kind, leftover=sighting.hold >= Hold.USED
    )


def _outlived(name: str, sighting: Sighting | None, context: Context) -> Removal | None:
    """The name is still somewhere, but the thing is not."""
    if sighting is None or not (is_distinctive(name) or name.istitle()):
        return None
    names = context.repo.names
    if dropped := names.dropping_migration(name):
        files = [p for p in names.files_with(name) if standing(p) is Standing.SOURCE]
        still_used = any(
            _QUERIED.occurs(name, context.repo.code.source(p))
            for p in capped(files, _MAX_FILES_READ)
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
    files = capped(context.repo.names.files_with(name), _MAX_FILES_READ)
    sources = map(context.repo.code.source, files)
    return any(_WHOLE_STRING.occurs(name, s) or _WHOLE_VALUE.occurs(name, s) for s in sources)


def _went_into_tests(name: str, removal: Removal, context: Context) -> bool:
    """A test file that continues the old one, or that came with the removal, defines it."""
    names, change = context.repo.names, removal.change
    added = {c.path for c in change.revision.changes if not c.old}
    files = names.files_with(name, tests=True)
    heirs = [path for path in files if path in added or base_name(path) == base_name(change.path)]
    return any(names.code.defining(name, path) for path in heirs)


def _wildcard(claim: SymbolClaim, context: Context) -> Observation:
    """`cart_*` holds while any such name does."""
    prefix, _, suffix = claim.target.rpartition(".")[2].partition("*")
    code = context.repo.code
    if "*" in suffix or len(prefix + suffix) < 3:
        return NO_REFERENCE
    spellings = code.words.spellings(prefix, suffix) or code.removed_words.spellings(prefix, suffix)
    spellings = [
        word
        for word in spellings
        if word != prefix + suffix and "-" not in word.removeprefix(prefix)
    ]
    answers = []
    for name in spellings[:_MAX_SPELLINGS]:
        answers.append(_by_name(claim, context, name))
        if answers[-1].is_present:
            return answers[-1]
    gone = [answer for answer in answers if answer.is_broken]
    if gone and len(spellings) <= _MAX_SPELLINGS:
        last = min(gone, key=lambda answer: answer.timeline.end.age if answer.timeline.end else 0)
        message = "matches no name any more; the last one went"
        return replace(last, reason="no-match", message=message, suggestion=None, replacement=None)
    return uncertain("pattern", "is a pattern that matches no name here")
