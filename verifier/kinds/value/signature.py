"""A quoted signature against the function's parameters."""

from __future__ import annotations

from itertools import islice

from verifier.filetypes import Standing, extension, standing, stem
from verifier.model import Claim, Evidence
from verifier.repo.code import Code
from verifier.repo.history.file_versions import edits
from verifier.repo.outline.parameters import Parameter, parameters, split, words_before_default
from verifier.repo.outline.shapes import Definition, Sort
from verifier.resolve.context import Context
from verifier.verdict import facts
from verifier.verdict.judgement import NO_REFERENCE

_MAX_NAMESAKES = 8
_MAX_VERSIONS = 25


def check_one(claim: Claim, context: Context) -> Evidence:
    """`f(a, b)` may as well be a call. It is a signature if its words ever were the parameters."""
    stated = [words_before_default(part) for part in split(claim.detail["parameters"])]
    if not (stated and all(stated)):
        return NO_REFERENCE
    code = context.repo.code
    functions = _functions(claim, context)
    today = [_parameters(code, path, None, definition) for path, definition in functions]
    for (path, definition), found in zip(functions, today, strict=True):
        if found is not None and _fits(stated, found):
            place = f"{path}:{definition.line}"
            return facts.agrees(place, f"takes {_listed(found)} in {place}")
    if len(functions) != 1 or today[0] is None:
        return NO_REFERENCE
    (path, definition), listed = functions[0], _listed(today[0])
    place, suggestion = f"{path}:{definition.line}", definition.name + listed
    for change in islice(edits(context.repo.history, path), _MAX_VERSIONS):
        if code.content(path)[definition.start : definition.end] in code.content(path, change.old):
            continue
        before = code.outline(path, change.old).defining(definition.name)
        same = [d for d in before if (d.sort, d.owner) == (definition.sort, definition.owner)]
        if not same:
            break
        old = _parameters(code, path, change.old, same[0])
        if old is not None and _fits(stated, old):
            # With parameters that were only renamed, a call still reads right.
            sure = "declared" in claim.detail or not _only_renamed(old, today[0])
            message = f"became {suggestion} ({place})"
            return facts.outdated(
                claim,
                "signature",
                message,
                change.revision,
                sure=sure,
                suggestion=suggestion,
                place=place,
            )
    if "declared" not in claim.detail:
        return NO_REFERENCE
    return facts.undecided(claim, "differs", f"is {suggestion} in {place}")


def _functions(claim: Claim, context: Context) -> list[tuple[str, Definition]]:
    *owners, name = claim.target.split(".")
    names = context.repo.names
    files = [path for path in names.files_with(name) if standing(path) is Standing.SOURCE]
    if len(files) > _MAX_NAMESAKES:
        files = list(dict.fromkeys(each.path for each in names.definitions(name, files)))
    found = (
        (path, definition)
        for path in files
        for definition in names.code.outline(path).defining(name)
        if definition.sort is Sort.FUNCTION
    )
    owner = owners[-1].lower().replace("_", "") if owners and owners[-1] != "self" else ""
    owned = (
        (path, definition)
        for path, definition in found
        if not owner or owner in (definition.owner.lower(), stem(path).lower().replace("_", ""))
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
