"""What a count may be a count of. Every reading ties the noun, or the line, to the group."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from verifier.filetypes import Standing, base_name, extension, standing
from verifier.kinds.count.fields import Bound, CountFields
from verifier.model import Claim
from verifier.reading.mentions.shapes import has_extension
from verifier.reading.nouns import words_in
from verifier.resolve.context import Context
from verifier.resolve.groups.declarations import Declarations, may_hold_tests
from verifier.resolve.groups.folders import (
    Folders,
    is_ours,
    is_scaffolding,
    is_test,
    locate,
    note_folder,
)
from verifier.resolve.groups.group import Group
from verifier.resolve.groups.members import (
    Holder,
    Part,
    enums_called,
    group_in,
    holders_called,
    subcommands,
)
from verifier.resolve.groups.routes import routes
from verifier.resolve.paths import tidy

CountClaim = Claim[CountFields]

_FILES = {"file", "module", "script", "class", "doc", "document"}
_FOLDERS = {"folder", "directory", "subdirectory", "subfolder", "dir", "package", "subpackage"}
_MEMBERS = {"member", "variant", "value", "field", "entry", "item", "key", "case", "option"}
_METHODS = {"method", "function", "export", "helper"}
_TESTS = {"test", "spec", "suite"}
_SUFFIXES = set(  # of the names of files
    "controller service model handler repository component page screen view router store job "
    "worker tool provider adapter entity module command agent gateway".split()
)
_OWNS = "(?:has|lists|holds|contains|defines)(?: the| all)?"
_SAME_FOLDER = {"subcommand": "command", "subagent": "agent", "language": "locale"}
# A small number fits too many groups by chance, and the more so the looser the tie.
_LEAST_UNPLACED = 4
_LEAST_UNNAMED = 5
_MAX_FOLDERS = 3


def placed(claim: CountClaim, context: Context) -> Iterator[Group]:
    """The groups of a path or a name that the note gives with the count."""
    fields, names = claim.fields, context.repo.names
    own = [path for path in claim.near if base_name(tidy(path)) in claim.sentence]
    for written in own[:2] or claim.near[:1]:
        path = locate(written, claim, context)
        if path and path in context.repo.tree.files:
            yield from _in_file(path, fields, context)
        elif path:
            yield from _in_folder(path, fields, context, is_subject=bool(own))
    for code in fields.beside:
        name = code.removesuffix("()")
        if name.isidentifier() and not name.islower() and not has_extension(name):
            is_owner = bool(re.search(rf"{name}` {_OWNS} {re.escape(claim.text)}", claim.sentence))
            for found in islice(names.definitions(name), 1):
                yield from _of_definition(name, found.path, fields, context, is_owner)


def unplaced(claim: CountClaim, context: Context) -> Iterator[Group]:
    """The groups that the noun alone names."""
    fields, folders = claim.fields, Folders(context.repo)
    if fields.number < _LEAST_UNPLACED - fields.total or _has_another_subject(claim):
        return
    home, noun = note_folder(claim, context), _topic(fields)
    if noun in _TESTS:
        if fields.number >= _LEAST_UNNAMED * 2 or fields.total:
            yield from _tests(home, fields, context)
        return
    if noun in _FILES - {"module", "script"}:
        return
    called = [p for p in folders.called(_SAME_FOLDER.get(noun, noun)) if p.startswith(home)]
    called = [p for p in called if standing(f"{p}/-") is not Standing.TEST]
    fitting = [p for p in called if not set(fields.words[:-1]).isdisjoint(words_in(p))] or called
    for folder in fitting if len(fitting) <= _MAX_FOLDERS else ():
        yield from _contents(folder, fields, context)
    if fields.bound is Bound.EXACT:
        if noun in _SUFFIXES:
            past = folders.past_of(p for p in folders.files_called(noun) if p.startswith(home))
            yield Group(f"{home or '.'}/", f"files named after a {noun}", past, list)
        if fields.total or fields.itemised or _is_all_it_says(claim):
            yield from _named_by_words(fields, context)
        if noun == "subcommand" or (noun == "command" and "CLI" in claim.sentence):
            yield from subcommands(context.repo)
    if fields.number >= _LEAST_UNNAMED or fields.total:
        yield from _declared("", fields, context)


def _is_all_it_says(claim: CountClaim) -> bool:
    """ "We support 4 locales." Nothing after the count narrows it."""
    return claim.sentence.rstrip(".*").endswith(claim.text)


def _has_another_subject(claim: CountClaim) -> bool:
    """Then "12 tests" are those of that file or that row, whatever else has twelve."""
    if claim.fields.in_entry and not claim.near:
        return True
    own = any(base_name(tidy(path)) in claim.sentence for path in claim.near)
    return own and _topic(claim.fields) in _TESTS


def _topic(fields: CountFields) -> str:
    """ "Migration files" are migrations."""
    generic = fields.noun in (*_FILES, "case", "function", "definition") and len(fields.words) > 1
    return fields.words[-2] if generic and fields.noun != "script" else fields.noun


def _tests(place: str, fields: CountFields, context: Context) -> list[Group]:
    if fields.noun not in ("file", "module", "suite"):
        return context.shared(Declarations).tests(place)
    folders = Folders(context.repo)
    return [folders.descendants(place, "test files", lambda p: is_test(p) and may_hold_tests(p))]


def _declared(place: str, fields: CountFields, context: Context) -> Iterator[Group]:
    if fields.noun in ("route", "endpoint"):
        yield from routes(place, fields.noun == "route", context)
    if fields.noun not in ("table", "model", "tool"):
        return
    declarations = context.shared(Declarations)
    if fields.noun == "table":
        yield from declarations.tables(place)
    if fields.noun in ("table", "model"):
        yield from declarations.models(dumps=fields.noun == "table")
    if fields.noun == "tool":
        yield from declarations.tools()


def _in_file(path: str, fields: CountFields, context: Context) -> Iterator[Group]:
    if _topic(fields) in _TESTS:
        yield from _tests(path, fields, context)
        return
    if standing(path) is Standing.NONE:
        return
    yield from _declared(path, fields, context)
    holders = [Holder("", Part.METHODS)] * (fields.noun in _METHODS)
    holders += [Holder("", Part.TYPES)] * (fields.noun in ("class", "type", "model", "struct"))
    holders += [Holder("", Part.SUBCOMMANDS)] * (fields.noun in ("command", "subcommand"))
    for definition in context.repo.code.outline(path).definitions:
        is_top = not definition.owner and fields.noun == "method"
        if is_top or words_in(definition.name)[-1:] == (fields.noun,):
            holders += holders_called(definition.name, path)
    for holder in list(dict.fromkeys(holders))[:20]:
        if (holder.part is Part.METHODS) == (fields.noun in _METHODS):
            yield group_in(path, holder, context.repo)


def _of_definition(
    name: str, path: str, fields: CountFields, context: Context, is_owner: bool = False
) -> Iterator[Group]:
    is_named = is_owner or fields.noun in _MEMBERS or fields.noun in words_in(name)
    for holder in holders_called(name, path):
        if holder.part is Part.METHODS:
            fits = fields.noun in _METHODS
        else:
            fits = is_named or (fields.number >= _LEAST_UNNAMED and fields.bound is Bound.EXACT)
        if fits:
            yield group_in(path, holder, context.repo)


def _named_by_words(fields: CountFields, context: Context) -> Iterator[Group]:
    """ "5 order states" may be an `OrderState`, or `ORDER_STATES`."""
    for name, path in enums_called(fields.words[-2:], context.repo):
        yield from _of_definition(name, path, fields, context)


def _in_folder(
    folder: str, fields: CountFields, context: Context, is_subject: bool
) -> Iterator[Group]:
    topic = _topic(fields)
    if topic in _TESTS:
        yield from _tests(folder, fields, context)
        return
    is_named = topic in words_in(base_name(folder))
    is_plain = fields.noun in _FILES | _FOLDERS
    is_telling = fields.in_entry and fields.number >= _LEAST_UNNAMED and fields.bound is Bound.EXACT
    if is_named or (is_subject and (is_plain or is_telling)):
        yield from _contents(folder, fields, context)
    if is_subject:
        yield from _declared(folder, fields, context)


def _contents(folder: str, fields: CountFields, context: Context) -> Iterator[Group]:
    """The likeliest first, since the first that fits gives today's number."""
    folders, topic = Folders(context.repo), _topic(fields)

    def is_file(member: str) -> bool:
        return not member.endswith("/") and not is_scaffolding(member)

    def is_folder(member: str) -> bool:
        return member.endswith("/") and not is_scaffolding(member)

    def is_named(member: str) -> bool:
        return is_file(member) and topic in words_in(base_name(member))

    for word in fields.words[:-1]:  # "three report skills" among others

        def is_meant(member: str, word: str = word) -> bool:
            return word in words_in(base_name(member.rstrip("/"))) and not is_scaffolding(member)

        yield folders.children(folder, f"entries named after {word}", is_meant)
    if fields.noun != "file":
        yield folders.children(folder, "folders", is_folder)
    if fields.noun in _FOLDERS:
        return
    below = folders.descendants(folder, "files at any depth", lambda p: is_file(p) and is_ours(p))
    kinds = Counter(map(extension, below.today)).most_common(2)
    yield folders.children(folder, "files", is_file)
    yield folders.children(folder, "files", lambda member: not member.endswith("/"))
    yield below
    if fields.noun != "file":
        yield folders.children(folder, "entries", lambda member: not is_scaffolding(member))
    yield folders.children(folder, f"files named after a {topic}", is_named)
    for kind, _ in kinds[: len(kinds) - 1]:

        def is_usual(member: str, kind: str = kind) -> bool:
            return is_file(member) and extension(member) == kind

        yield folders.children(folder, f".{kind} files", is_usual)
        yield folders.descendants(folder, f".{kind} files at any depth", is_usual)
