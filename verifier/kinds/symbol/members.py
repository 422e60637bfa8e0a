"""A name in the place that the note gives it: `Owner.member`, or "`f` in `a.py`"."""

from __future__ import annotations

import re

from verifier.filetypes import Standing, base_name, parent, standing, stem
from verifier.kinds.symbol.removed import kind_of, removed
from verifier.lazy_regex import lazy
from verifier.reading.fields import SymbolClaim
from verifier.repo.history.successors import new_home
from verifier.repo.lookups import PAST, capped
from verifier.repo.names import Hold, Names, Removal, Sighting, any_symbol
from verifier.repo.outline.shapes import Definition, Sort
from verifier.repo.usage import Usage
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.observation import (
    Observation,
    broken,
    present,
)

_MAX_FILES = 60  # that are parsed
_MAX_GUESSED = 400
_HEADER_BYTES = 300
_TYPE_NAME = lazy(rb"\b[A-Z]\w+")
_PASSES_ON = lazy(rb"import \*|export \*|::\*")
# A bare "in" may say where to call it.
_PLACED = lazy(r"(?:\([^()]*\))?[`*]* (?:\w+ )?(?:lives|is|is defined|defined) in ")
_WHOLE = Usage()
_UNQUALIFIED = Usage(rb"(?<![\w.])")
_MOVABLE = (Sort.TYPE, Sort.FUNCTION)
_OWNING = (Sort.TYPE, Sort.SCOPE, Sort.VARIABLE, Sort.FUNCTION)


def _belongs(definition: Definition, path: str, owner: str) -> bool:
    in_module = not definition.owner and owner in (stem(path), base_name(parent(path)))
    return any_symbol(definition, path) and (definition.owner == owner or in_module)


def observe_member(
    claim: SymbolClaim, context: Context, owner: str, member: str
) -> Observation | None:
    """None when neither the tree nor history ties the member to this owner."""
    names = context.repo.names
    place = _member_now(names, owner, member)
    found = place and present(place.place, kind=kind_of(place.definition, place.path))
    if place and (place.hold is Hold.DEFINED or not _is_closed_set(names, owner)):
        return found
    homes = set(names.files_with(owner)) | {change.path for change in names.changes_removing(owner)}
    changes = [c for c in names.changes_removing(member) if c.path in homes or owner in c.path]
    changes = [
        change
        for change in capped(changes, _MAX_GUESSED, PAST)
        if owner in change.path or names.code.may_define(owner, change.path, change.old)
    ]
    removal = names.undefined_by(member, lambda d, path: _belongs(d, path, owner), changes)
    removal = removal or _removed_beside_twin(names, owner, member)
    if removal is None or removal.definition is None or removal.definition.sort is Sort.LOCAL:
        return found
    if base := inherited(names, owner, member):
        return present(base.place, f"is inherited from {base.place}")
    if not removal.definition.owner and names.sighting(member):
        # A package re-exports, and a variable may only share a module's name.
        path = removal.change.path
        closed = stem(path) == owner and path in names.code.files
        closed = closed and not _PASSES_ON.search(names.code.source(path))
        return left(claim, context, member, removal) if closed else None
    return removed(claim, context, member, removal, scoped=True)


def is_member(names: Names, owner: str, member: str) -> bool:
    return bool(_member_now(names, owner, member) or inherited(names, owner, member))


def _member_now(names: Names, owner: str, member: str) -> Sighting | None:
    code = names.code
    in_module = [p for p in names.files_with(member) if owner in (stem(p), base_name(parent(p)))]
    for path in capped(in_module, _MAX_FILES) if owner[:1].islower() else ():
        found = names.in_file(member, path)
        if found and (found.definition or standing(path) is Standing.SOURCE):
            return found._replace(hold=Hold.DEFINED)
    used = None
    files = names.files_with(owner, member)
    files.sort(key=lambda path: not code.is_named_after(owner, path))
    guesses = {
        path: (code.may_define(owner, path), code.may_define(member, path))
        for path in capped(files, _MAX_GUESSED)
    }
    likely = (
        path
        for path in sorted(guesses, key=guesses.__getitem__, reverse=True)
        if any(guesses[path]) or (not used and _is_accessed(owner, member, code.content(path)))
    )
    for path in capped(likely, _MAX_FILES):
        outline, seen = code.outline(path), names.in_file(member, path)
        for definition in outline.defining(member):
            if definition.owner == owner:
                return Sighting(Hold.DEFINED, path, definition)
        if seen and _in_body(names, path, owner, member):
            return Sighting(Hold.DEFINED, path)
        if (
            seen
            and not used
            and standing(path) is Standing.SOURCE
            and _is_accessed(owner, member, code.source(path))
        ):
            used = Sighting(Hold.USED, path)
    return used


def _removed_beside_twin(names: Names, owner: str, member: str) -> Removal | None:
    """When another type in the file has the very same line, no line seems to have been lost."""
    code, word = names.code, member.encode()
    for path in capped(names.files_with(owner, member), _MAX_GUESSED, PAST):
        if not (code.may_define(owner, path) and code.may_define(member, path)):
            continue
        if code.defining(owner, path) and any(d.owner for d in code.defining(member, path)):
            fewer = [
                change
                for change in capped(code.history.by_path.get(path, []), _MAX_GUESSED, PAST)
                if code.content(path, change.old).count(word)
                > code.content(path, change.new).count(word)
            ]
            if found := names.undefined_by(member, lambda d, _: d.owner == owner, fewer):
                return found
    return None


def _is_closed_set(names: Names, owner: str) -> bool:
    """An enum has no other way of gaining a member, so a use that is left is dead code."""
    found = names.sighting(owner)
    if not (found and found.definition):
        return False
    return b"enum " in names.code.source(found.path, within=found.definition)[:60]


def _is_accessed(owner: str, member: str, source: bytes) -> bool:
    return any(_WHOLE.occurs(owner + joint + member, source) for joint in (".", "::", "->", "#"))


def _in_body(names: Names, path: str, owner: str, member: str) -> bool:
    """For members that no query captures: parameters, macros, generated accessors."""
    bodies = [d for d in names.code.outline(path).defining(owner) if d.sort in _OWNING]
    return any(_UNQUALIFIED.occurs(member, names.code.source(path, within=body)) for body in bodies)


def inherited(names: Names, owner: str, member: str) -> Sighting | None:
    """A member that moved to a type which the owner's declaration names."""
    for found in names.definitions(owner):
        declaration = names.code.source(found.path, within=found.definition)
        header = re.split(rb"\{|:\s*\n", declaration[:_HEADER_BYTES])[0]
        for base in sorted({name.decode() for name in _TYPE_NAME.findall(header)} - {owner}):
            if place := _member_now(names, base, member):
                return place
    return None


def observe_in_file(
    claim: SymbolClaim, context: Context, file: str, name: str
) -> Observation | None:
    """None when the file does not hold the name and never defined it."""
    names = context.repo.names
    files = list(capped(context.locator.ending_in(file).live, _MAX_FILES))
    seen = next(filter(None, (names.in_file(name, path) for path in files)), None)
    found = seen and present(seen.place, kind=kind_of(seen.definition, seen.path))
    if not files or (seen and not is_only_borrowed(name, seen, names)):
        return found
    changes = [change for change in names.changes_removing(name) if change.path in files]
    removal = names.undefined_by(name, changes=changes)
    if removal is None or (
        seen and not held_when_written(claim, context, 0, removal.change.revision)
    ):
        return found
    return left(claim, context, name, removal)


def misplaced(claim: SymbolClaim, context: Context) -> Sighting | None:
    """The definition, when the note says that another file has it, and that file does not."""
    names, name = context.repo.names, claim.target.rpartition(".")[2]
    if not (claim.fields.file and _PLACED.match(claim.sentence.partition(claim.text)[2])):
        return None
    home, files = names.sighting(name), context.locator.ending_in(claim.fields.file).live
    if not (files and home and home.definition):
        return None
    for path in files:
        seen = names.in_file(name, path)
        if standing(path) is not Standing.SOURCE or _PASSES_ON.search(names.code.source(path)):
            return None
        if seen and not is_only_borrowed(name, seen, names):
            return None
    return home


def is_only_borrowed(name: str, seen: Sighting, names: Names) -> bool:
    """The file still uses the name, but another defines it and this one does not pass it on."""
    elsewhere = None if seen.definition else names.sighting(name)
    if not (elsewhere and elsewhere.definition and elsewhere.definition.sort in _MOVABLE):
        return False
    exports = (
        rb"(?:export \{|pub(?:\(\w+\))? use |__all__)[^;}\]]{0,2000}\b%b\b"
        % re.escape(name).encode()
    )
    return stem(seen.path) != "__init__" and not re.search(exports, names.code.source(seen.path))


def left(claim: SymbolClaim, context: Context, name: str, removal: Removal) -> Observation:
    """For a name that is no longer in its place, whether or not it is in another."""
    names, change = context.repo.names, removal.change
    home = new_home(name, removal, names)
    if home is None:
        return removed(claim, context, name, removal, names.sighting(name), scoped=True)
    message = f"is defined in {home}, but was removed from {change.path}"
    was = removal.definition.sort.value if removal.definition else ""
    return broken("moved", message, change.revision, suggestion=home, was=was, leftover=True)
