"""Groups inside one file: the members of a type, the entries of a literal, the keys of a table."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from verifier.filetypes import base_name, extension
from verifier.lazy_regex import lazy
from verifier.reading.nouns import plural
from verifier.repo.code import Code
from verifier.repo.history.past import Past
from verifier.repo.manifests.tasks import TASKS_IN
from verifier.repo.outline.shapes import Definition, Sort
from verifier.repo.repository import Repository
from verifier.repo.timeline import Files
from verifier.resolve.groups.group import Group

_MAX_PARSERS = 5
_LONGEST_LITERAL = 60_000  # bytes
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`"""
_TOKEN = lazy(rf"{_STRING}|[][(){{}},]")
_ASSIGNED = lazy(r"[^=\n]{0,200}=(?![=>])\s*(?:&|\[\w*\][\w.*]+(?=\{)|map\[\w+\][\w.*]+)?")
_OPENS = lazy(r"(?:new )?[\w.:<>!]{0,40}[\[({]")
_UNION = lazy(rf"\|?\s*(?:{_STRING}|\w+)(?:\s*\|\s*(?:{_STRING}|\w+))+\s*;?\s*$")
_ENTRY_NAME = lazy(r"""(?:[{(]\s*(?:\w+\s*[:=]\s*)?)?(?:["'`]([^"'`\n]*)|:?([\w.]+))""")
_TYPED_CONSTANT = lazy(r'\w+\s+(\w+)\s*=\s*"([^"\n]*)"')
_TASK = lazy(r"(?!pre(?!view)|post)[a-z][\w:-]*")  # no hook, file or pattern
_HOLDS_LITERAL = (Sort.VARIABLE, Sort.TYPE, Sort.FIELD, Sort.LOCAL)


class Part(StrEnum):
    FIELDS = "members"
    METHODS = "functions"
    TYPES = "types"
    KEYS = "keys"
    ENTRIES = "entries"
    CONSTANTS = "constants"  # Go's way to an enum
    SUBCOMMANDS = "subcommands"
    TASKS = "tasks"  # the scripts of a package, the targets of a Makefile


class Holder(NamedTuple):
    owner: str  # empty for the top of the file
    part: Part


_PARTS = {
    Sort.FIELD: Part.FIELDS,
    Sort.FUNCTION: Part.METHODS,
    Sort.TYPE: Part.TYPES,
    Sort.KEY: Part.KEYS,
}


def members_of(holder: Holder, code: Code, path: str, blob: str | None = None) -> list[str]:
    if holder.part is Part.SUBCOMMANDS:
        return list({d.name: 0 for d in code.command_line(path, blob) if d.sort is Sort.SUBCOMMAND})
    if holder.part is Part.TASKS:
        tasks = TASKS_IN[base_name(path)](code.content(path, blob).decode("utf-8-sig", "replace"))
        return sorted(task for task in tasks or () if _TASK.fullmatch(task))
    definitions = code.outline(path, blob).definitions

    def text(definition: Definition) -> str:
        return code.source(path, blob, definition)[:_LONGEST_LITERAL].decode(errors="replace")

    if holder.part is Part.ENTRIES:
        named = [d for d in definitions if d.name == holder.owner and d.sort in _HOLDS_LITERAL]
        return next(filter(None, (_entries(text(d)) for d in named)), [])
    if holder.part is Part.CONSTANTS:
        typed = (_TYPED_CONSTANT.match(text(d)) for d in definitions if d.sort is Sort.VARIABLE)
        return [match[2] for match in typed if match and match[1] == holder.owner]
    own = [d for d in definitions if d.owner == holder.owner and _PARTS.get(d.sort) is holder.part]
    if holder.part is Part.FIELDS:
        own = _outermost(own, definitions)
    elif holder.part is not Part.KEYS:
        own = [d for d in _outermost(own, definitions) if _is_public(d, code, path, blob)]
    return list({d.name: 0 for d in own if not d.name.startswith("_")})


def _outermost(own: list[Definition], definitions: tuple[Definition, ...]) -> list[Definition]:
    """Not the keys of a nested literal, nor what a method defines."""
    if not own:
        return own
    start, end = own[0].start, own[-1].end
    near = (d for d in definitions if d.end > start and d.start < end)
    around = [d for d in near if d.sort in (Sort.FUNCTION, Sort.FIELD)]
    hidden, reach = set(), 0
    for each in sorted({*own, *around}, key=lambda d: (d.start, -d.end)):
        if each.end < reach:
            hidden.add(each)
        elif each.sort is not Sort.TYPE:
            reach = each.end
    return [d for d in own if d not in hidden]


def _is_public(definition: Definition, code: Code, path: str, blob: str | None) -> bool:
    kind, source = extension(path), code.source(path, blob)
    start = source.rfind(b"\n", 0, definition.start) + 1
    words = source[start : source.find(definition.name.encode(), definition.start)].split()
    if kind == "go":
        return definition.name[:1].isupper()
    if kind == "rs":
        return any(word.startswith(b"pub") for word in words)
    if kind in ("ts", "tsx", "mts", "mjs", "jsx") and not definition.owner:
        return b"export" in words
    is_constructor = definition.name in ("constructor", "init", "initialize", definition.owner)
    return not (is_constructor or b"private" in words or b"protected" in words)


def _entries(definition: str) -> list[str]:
    """Of `X = [a, b]`, `X = enum(["a", "b"])`, `X = {a: 1}` and `type X = "a" | "b"`."""
    assigned = _ASSIGNED.match(definition)
    value = definition[assigned.end() :] if assigned else ""
    if _UNION.match(value):
        parts = value.split("|")
    else:
        parts = [value]
        while len(parts) == 1 and (opening := _OPENS.match(parts[0].strip())):
            parts = _split(parts[0].strip()[opening.end() :])
        if len(parts) == 1 or any(part.strip().startswith(("...", "*")) for part in parts):
            return []  # no literal, or one that takes in another
    names = (_ENTRY_NAME.match(part.strip()) for part in parts if part.strip())
    return [(name[1] or (name[2] or "").rpartition(".")[2]) if name else "" for name in names]


def _split(inside: str) -> list[str]:
    """At the commas, up to the bracket that closes it; nothing if none does."""
    parts, start, depth = [], 0, 0
    for token in _TOKEN.finditer(inside):
        if not depth and token[0] in (",", ")", "]", "}"):
            parts.append(inside[start : token.start()])
            start = token.end()
            if token[0] != ",":
                return [part for part in parts if part.strip()]
        depth += (token[0] in ("(", "[", "{")) - (token[0] in (")", "]", "}"))
    return []


def holders_called(name: str, path: str) -> Iterator[Holder]:
    for part in (Part.FIELDS, Part.ENTRIES, Part.KEYS, Part.METHODS, Part.CONSTANTS):
        if part is not Part.CONSTANTS or extension(path) == "go":
            yield Holder(name, part)


def enums_called(words: tuple[str, ...], repository: Repository) -> Iterator[tuple[str, str]]:
    """The name and the file of an `OrderState` or `ORDER_STATES`, for "order states"."""
    for name in (
        "".join(map(str.title, words)),
        "_".join([*words[:-1], plural(words[-1])]).upper(),
    ):
        for found in islice(repository.names.definitions(name), 1):
            if name.isupper() or _is_enum(name, found.path, repository.code):
                yield name, found.path


def _is_enum(name: str, path: str, code: Code) -> bool:
    openings = (code.source(path, within=d).partition(b"\n")[0] for d in code.defining(name, path))
    return any(b"enum" in line.lower() or (b"=" in line and b"{" not in line) for line in openings)


def subcommands(repository: Repository) -> list[Group]:
    """Of each file that declares some, where few do."""
    words = ("add_parser", "Subcommand", "commander", "typer", "click")
    paths = {path for word in words for path in repository.names.files_with(word)}
    paths = {path for path in paths if extension(path) in ("py", "rs", "js", "mjs", "ts")}
    few = sorted(paths) if len(paths) <= _MAX_PARSERS else []
    return [group_in(path, Holder("", Part.SUBCOMMANDS), repository) for path in few]


def group_in(path: str, holder: Holder, repository: Repository) -> Group:
    code, history = repository.code, repository.history
    paths = [path, *(change.path for change in history.lineage(path))]

    def members(files: Files) -> list[str]:
        name = next((each for each in dict.fromkeys(paths) if each in files), None)
        return members_of(holder, code, name, files[name]) if name else []

    what = f"{holder.part} of {holder.owner}" if holder.owner else str(holder.part)
    return Group(path, what, Past(history, code.files, paths, edits=True), members)
