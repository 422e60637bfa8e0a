"""What a list may be a list of: a folder's entries, or a group inside one file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from verifier.filetypes import Standing, base_name, extension, parent, standing, stem
from verifier.kinds.list.fields import ListFields, Shape
from verifier.lazy_regex import lazy
from verifier.model import Claim
from verifier.reading.mentions.shapes import has_extension, is_distinctive
from verifier.reading.nouns import folded
from verifier.repo.manifests.tasks import RUNNER_OF
from verifier.repo.outline.shapes import Sort
from verifier.resolve.context import Context
from verifier.resolve.groups.declarations import Declarations
from verifier.resolve.groups.folders import Folders, is_ours, is_scaffolding, locate
from verifier.resolve.groups.group import Group
from verifier.resolve.groups.members import Holder, Part, enums_called, group_in, holders_called

ListClaim = Claim[ListFields]

_NAME = lazy(r"[\w:-]+")
_TABLES = lazy(r"(?i)\b(?:tables|models)\b")
_MAX_FILES = 3  # parsed for one list
_MAX_SHARING = 12  # when more files have all its words, they are too common to tell


class Reading(NamedTuple):
    group: Group
    listed: frozenset[str]
    key: Callable[[str], str]  # takes a member to the form in which it is listed


def readings(claim: ListClaim, context: Context) -> Iterator[Reading]:
    yield from _of_folders(claim, context)
    if claim.fields.shape is not Shape.TREE:
        yield from _in_files(claim, context)


def _entry_key(member: str) -> str:
    return folded(stem(member.rstrip("/")).lstrip("@"))


def _of_folders(claim: ListClaim, context: Context) -> Iterator[Reading]:
    items = [item.strip("/") for item in claim.fields.items]
    if any(" " in item or "*" in item or not item for item in items):
        return
    if claim.fields.shape is Shape.TREE:  # `a/b.py` under a folder stands for `a`
        items = [item.partition("/")[0] for item in items]
    elif len({parent(item) for item in items}) > 1:
        return
    listed = frozenset(map(_entry_key, items))
    for folder in _folders(claim, items, context):
        everything = Folders(context.repo).children(folder, "entries", bool)
        named = [member for member in everything.today if _entry_key(member) in listed]
        if sorts := {_sort_of(member) for member in named if not is_scaffolding(member)}:
            yield Reading(_entries(folder, sorts, listed, context), listed, _entry_key)


def _sort_of(member: str) -> str:
    return "/" if member.endswith("/") else extension(member)


def _entries(folder: str, sorts: set[str], listed: frozenset[str], context: Context) -> Group:
    """A list of folders does not miss a file, nor a list of modules a picture. At the top of a
    repository nobody lists every file."""

    def belongs(member: str) -> bool:
        if _entry_key(member) in listed:
            return True
        is_alike = _sort_of(member) in sorts and (bool(folder) or member.endswith("/"))
        return is_alike and not is_scaffolding(member) and is_ours(member)

    return Folders(context.repo).children(folder, "entries", belongs)


def _folders(claim: ListClaim, items: list[str], context: Context) -> list[str]:
    """The one that the note names, or else the one that has most of the names."""
    index, fields = context.repo.path_index, claim.fields
    if fields.shape is Shape.TREE:
        top = "" if "/" not in fields.owners[0] else None
        folder = locate(fields.owners[0], claim, context) or top
        return [] if folder is None else [folder]
    votes: Counter[str] = Counter()
    for item in items:
        name = base_name(item)
        found = {*index.named(name), *(() if "." in name else index.with_stem(name))}
        votes.update({parent(path) for path in found if index.exists(path)})
    likely = [folder for folder, count in votes.items() if count * 4 >= len(items) * 3]
    likely = [folder for folder in likely if f"/{folder}".endswith(parent(items[0]).lstrip("./"))]
    named = [locate(path, claim, context) for path in claim.near[:3] if not has_extension(path)]
    placed = [path for path in named if path is not None and path in index.folders]
    if fields.label:
        placed += Folders(context.repo).called(fields.label[-1])[:_MAX_FILES]
    is_prose = fields.shape is Shape.WORDS and not any(map(is_distinctive, items))
    return list(dict.fromkeys([*placed, *(likely if len(likely) == 1 and not is_prose else ())]))


def _names(items: tuple[str, ...]) -> list[str]:
    """Without what all share (`npm run`, `State.`) and what follows (arguments)."""
    split = [re.split(r"[ .]|::", item.strip("\"'./ ")) for item in items]
    if split[0][0] in RUNNER_OF:  # `npm test` stands among `npm run build`
        split = [[word for word in words if word != "run"] or words for words in split]
    skip = 0
    while all(len(words) > skip + 1 and words[skip] == split[0][skip] for words in split):
        skip += 1
    names = [_NAME.match(words[skip]) for words in split]
    return [name[0].strip(":") for name in names if name] if all(names) else []


def _in_files(claim: ListClaim, context: Context) -> Iterator[Reading]:
    names, repository = _names(claim.fields.items), context.repo
    if len(set(names)) < 3 or any(map(has_extension, claim.fields.items)):
        return
    listed = frozenset(map(folded, names))
    if _TABLES.search(claim.sentence.partition(claim.text)[0]):
        declarations = context.shared(Declarations)
        for group in (*declarations.tables(""), *declarations.models(dumps=True)):
            yield Reading(group, listed, folded)
    for owner, path in _owners(claim.fields, context):
        for holder in holders_called(owner, path):
            yield Reading(group_in(path, holder, repository), listed, folded)
    if runner := RUNNER_OF.get(claim.fields.items[0].partition(" ")[0]):
        for path in repository.programs.manifests(runner.manifests.split())[:_MAX_FILES]:
            yield Reading(group_in(path, Holder("", Part.TASKS), repository), listed, folded)
    if claim.fields.shape is Shape.WORDS:
        return
    named = {locate(path, claim, context) for path in claim.near[:3] if has_extension(path)}
    for path in _files_with(names, named, context):
        for holder in _holders(path, names, path in named, context):
            yield Reading(group_in(path, holder, repository), listed, folded)


def _owners(fields: ListFields, context: Context) -> Iterator[tuple[str, str]]:
    """The definitions that are named beside it or by its label, each with its file."""
    for owner in fields.owners:
        if owner.isidentifier() and not owner.islower():
            for found in islice(context.repo.names.definitions(owner), 1):
                yield owner, found.path
    for words in dict.fromkeys((fields.label, fields.label[-1:])) if fields.label else ():
        yield from enums_called(words, context.repo)


def _files_with(names: list[str], named: set[str | None], context: Context) -> list[str]:
    code = context.repo.code
    files = [p for p in context.repo.names.files_with(*names) if standing(p) <= Standing.CONFIG]
    if len(files) > _MAX_SHARING:
        files = [path for path in files if path in named]
    files.sort(key=lambda path: (path not in named, not code.may_define(names[0], path)))
    return files[:_MAX_FILES]


def _holders(path: str, names: list[str], is_named: bool, context: Context) -> list[Holder]:
    """What defines the first name, and the smallest definitions that quote the first and last."""
    code = context.repo.code
    parts = {Sort.FIELD: Part.FIELDS, Sort.KEY: Part.KEYS, Sort.FUNCTION: Part.METHODS}
    outline, found = code.outline(path), []
    for definition in outline.defining(names[0]):
        part = parts.get(definition.sort, Part.TYPES if definition.sort is Sort.TYPE else None)
        # Functions and types are listed for many reasons, unless the note names their file.
        if part and (is_named or part in (Part.FIELDS, Part.KEYS)):
            found.append(Holder(definition.owner, part))
    if outline.in_strings(names[0]):
        source, ends = code.source(path), (names[0].encode(), names[-1].encode())
        quoting = [
            definition
            for definition in outline.definitions
            if definition.sort in (Sort.VARIABLE, Sort.TYPE)
            and all(source.find(name, definition.start, definition.end) >= 0 for name in ends)
        ]
        found += (Holder(definition.name, Part.ENTRIES) for definition in quoting[:_MAX_FILES])
    if standing(path) is Standing.SOURCE:
        found.append(Holder("", Part.SUBCOMMANDS))
    return list(dict.fromkeys(found))
