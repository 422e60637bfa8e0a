"""A quoted signature against the function's parameters."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import msgspec

from verifier.filetypes import Standing, extension, standing, stem
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Claim, Kind
from verifier.reading.mention import Mention
from verifier.reading.mentions.shapes import DOTTED_NAME
from verifier.repo.code import Code
from verifier.repo.history.file_versions import edits
from verifier.repo.lookups import capped
from verifier.repo.outline.parameters import Parameter, parameters, split, words_before_default
from verifier.repo.outline.shapes import Definition, Sort
from verifier.repo.timeline import last_break
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    NO_REFERENCE,
    Observation,
    broken,
    present,
    uncertain,
)

_MAX_FILES = 400
_MAX_NAMESAKES = 8
_MAX_VERSIONS = 25
_LONGEST = 300  # characters of a code span
_SIGNATURE = lazy(
    r"(?:(?:export|pub|async|public|private|static) ){0,3}"
    r"(?P<keyword>(?:def|fn|func|fun|function) )?"
    rf"(?P<name>{DOTTED_NAME})\((?P<parameters>.+?)\)(?P<result> ?(?:->|:|=>) ?[^()]+)?[:;]?",
    re.ASCII,
)


class SignatureFields(msgspec.Struct, frozen=True):
    parameters: str
    declared: bool  # it has a keyword or a result, so it is no call


def find(passage: Passage) -> Iterator[Mention]:
    for span in passage.code if passage.style is not Style.FENCE else ():
        code = passage.text[span.start : span.end]
        match = _SIGNATURE.fullmatch(code) if len(code) <= _LONGEST else None
        if match and not re.search(r"\.\.\.(?!\w)|…|\n", code):
            fields = SignatureFields(match["parameters"], bool(match["keyword"] or match["result"]))
            yield Mention(Kind.VALUE, *span, match["name"].replace("::", "."), fields)


def observe(claims: Sequence[Claim[SignatureFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[SignatureFields], context: Context) -> Observation:
    """`f(a, b)` may as well be a call. It is a signature if its words ever were the parameters."""
    stated = [words_before_default(part) for part in split(claim.fields.parameters)]
    if not (stated and all(stated)):
        return NO_REFERENCE
    code = context.repo.code
    functions = _functions(claim, context)
    today = [_parameters(code, path, None, definition) for path, definition in functions]
    for (path, definition), found in zip(functions, today, strict=True):
        if found is not None and _fits(stated, found):
            place = f"{path}:{definition.line}"
            return present(place, f"takes {_listed(found)} in {place}")
    if len(functions) != 1 or today[0] is None:
        return NO_REFERENCE
    (path, definition), listed = functions[0], _listed(today[0])
    place, suggestion = f"{path}:{definition.line}", definition.name + listed
    body = code.content(path)[definition.start : definition.end]

    def holds(file: str, blob: str) -> list[Parameter] | None:
        if body in code.content(file, blob):
            return None  # as today, so it need not be parsed
        same = (
            _parameters(code, file, blob, each)
            for each in code.outline(file, blob).defining(definition.name)
            if (each.sort, each.owner) == (definition.sort, definition.owner)
        )
        old = next(same, None)
        return old if old and _fits(stated, old) else None

    if ended := last_break(islice(edits(context.repo.history, path), _MAX_VERSIONS), holds):
        # With parameters that were only renamed, a call still reads right.
        firm = claim.fields.declared or not _only_renamed(ended.before, today[0])
        message, end = f"became {suggestion} ({place})", ended.change.revision
        return broken("signature", message, end, firm=firm, suggestion=suggestion, looked=(place,))
    if not claim.fields.declared:
        return NO_REFERENCE
    return uncertain("differs", f"is {suggestion} in {place}")


def _functions(claim: Claim[SignatureFields], context: Context) -> list[tuple[str, Definition]]:
    *owners, name = claim.target.split(".")
    names = context.repo.names
    files = [path for path in names.files_with(name) if standing(path) is Standing.SOURCE]
    if len(files) > _MAX_NAMESAKES:
        files = [path for path in capped(files, _MAX_FILES) if names.code.may_define(name, path)]
    owner = owners[-1].lower().replace("_", "") if owners and owners[-1] != "self" else ""

    def is_module(path: str) -> bool:
        return not owner or owner == stem(path).lower().replace("_", "")

    owned = (
        (path, definition)
        for path in files
        if is_module(path) or owner.encode() in names.code.content(path).lower()  # spares parsing
        for definition in names.code.outline(path).defining(name)
        if definition.sort is Sort.FUNCTION
        if is_module(path) or owner == definition.owner.lower()
    )
    return list(islice(owned, _MAX_NAMESAKES))


def _parameters(
    code: Code, path: str, blob: str | None, definition: Definition
) -> list[Parameter] | None:
    return parameters(code.source(path, blob, definition), definition.name, extension(path))


def _fits(stated: list[list[str]], actual: list[Parameter]) -> bool:
    """The same names in the same order; optional parameters may be left out."""
    waiting = list(stated)
    for parameter in actual:
        if waiting and parameter.name.lstrip("_") in (word.lstrip("_") for word in waiting[0]):
            del waiting[0]
        elif not parameter.optional:
            return False
    return not waiting


def _only_renamed(old: list[Parameter], new: list[Parameter]) -> bool:
    moved = any(a.name != b.name and a in new for a, b in zip(old, new, strict=False))
    return len(old) == len(new) and not moved


def _listed(found: list[Parameter]) -> str:
    return f"({', '.join(parameter.name for parameter in found)})"
