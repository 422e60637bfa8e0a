"""A name that still exists, though not as the thing that the note meant."""

from __future__ import annotations

from dataclasses import replace

from verifier.filetypes import Standing, base_name, standing, stem
from verifier.kinds.symbol import members
from verifier.kinds.symbol.file_names import file_called
from verifier.kinds.symbol.homes import homes_of
from verifier.kinds.symbol.removed import removed
from verifier.reading.fields import SymbolClaim
from verifier.reading.mentions.shapes import is_distinctive
from verifier.repo.lookups import PAST, capped
from verifier.repo.names import Hold, Removal, Sighting
from verifier.repo.outline.shapes import Definition, Sort
from verifier.repo.timeline import SAME_WORK, last_break
from verifier.repo.usage import Usage
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.observation import (
    Observation,
)

_MAX_HOLDERS = 40
_FEW_HOLDERS = 3
_MAX_CHANGES = 25
_MEMBERS = (Sort.FIELD, Sort.FUNCTION)
_COLUMN = Usage(rb"""(?im:^|[,(.]|column|exists|add|to)[ \t]*["`']?""", rb"""["`']?[\s,)]""")
_NOT_IN_PROSE = Usage(rb"""["'`./:$={?&]|^[ \t]*|(?i:select|where|from|into|set|and|,) """)


def left_its_company(claim: SymbolClaim, context: Context) -> Observation | None:
    """A file or type beside the name defined it at the time, and none holds it now."""
    names, name = context.repo.names, claim.target
    company = claim.fields.company
    homes = {home for neighbour in company for home in homes_of(neighbour, context)}
    holders = names.files_with(name, tests=True) if homes and is_distinctive(name) else []
    if not holders or any(p in homes or _is_named(p, claim.sentence) for p in holders):
        return None
    removal = _lost_since_written(claim, context, homes)
    if removal and removal.definition and removal.definition.sort is Sort.FIELD:
        return None  # several types pass a field of one name along
    return _if_broken(removal and members.left(claim, context, name, removal))


def outlived_by_stranger(claim: SymbolClaim, context: Context) -> Observation | None:
    """The note, or the sentence, names the file that lost the definition, and no file that holds
    the word."""
    names, name = context.repo.names, claim.target
    holders = names.files_with(name, tests=True)
    texts = (context.notes[claim.file].text, claim.sentence) if len(holders) <= _MAX_HOLDERS else ()
    text = next((t for t in texts if not any(_is_named(path, t) for path in holders)), None)
    if text is None:
        return None
    homes = {c.path for c in names.changes_removing(name) if _is_named(c.path, text)}
    removal = _lost_since_written(claim, context, homes)
    if removal is None or any(_gained(name, path, removal, context) for path in holders):
        return None
    found = _if_broken(removed(claim, context, name, removal, names.sighting(name), scoped=True))
    return found and replace(found, firm=len(holders) <= _FEW_HOLDERS)


def left_its_siblings(
    claim: SymbolClaim, neighbours: set[str], context: Context
) -> Observation | None:
    """A name beside it was a member of the same type, and no type has both now. This is what
    tells the `title` that a line meant from every other."""
    names, code, name = context.repo.names, context.repo.code, claim.target
    sighting = names.sighting(name)
    # Where a neighbour is defined today: a type that has gone altogether leaves nothing to go by.
    homes = {seen.path for seen in map(names.sighting, neighbours) if seen and seen.definition}
    if sighting is None or not homes or sighting.path in homes:
        return None

    def siblings(path: str, blob: str | None) -> list[Definition]:
        if not code.may_define(name, path, blob):
            return []
        outlines = (code.outline_around(word, path, blob) for word in neighbours)
        defined = next((each.definitions for each in outlines if each.definitions), ())
        defined = tuple(d for d in defined if d.sort in _MEMBERS)
        owners = {d.owner for d in defined if d.name in neighbours} - {""}
        return [d for d in defined if d.name == name and d.owner in owners]

    # The homes are parsed already, so most lines are settled without reading old versions.
    shared = {path for word in neighbours for path in names.files_with(name, word)}
    if any(siblings(path, None) for path in shared & homes):
        return None
    changes = (
        change
        for change in names.changes_removing(name)
        if change.path in homes and held_when_written(claim, context, 0, change.revision)
        if not code.keeps_declarations(name, change)
    )
    ended = last_break(capped(changes, _MAX_CHANGES, PAST), siblings)
    if ended is None:
        return None
    lost = ended.before[0]
    if any(siblings(path, None) for path in capped(sorted(shared - homes), _MAX_HOLDERS)):
        return None
    if members.is_member(names, lost.owner, name):
        return None
    return _doubtful(claim, context, Removal(Hold.DEFINED, ended.change, lost), sighting)


def left_the_program(claim: SymbolClaim, context: Context) -> Observation | None:
    """The program had the name when the line was written. Now it is only in what does not run: a
    setting that nothing reads, a migration's data, the text of a message."""
    names, name = context.repo.names, claim.target
    sighting = names.sighting(name) if is_distinctive(name) else None
    is_key = sighting and sighting.definition and sighting.definition.sort is Sort.KEY
    if sighting is None or not (is_key or sighting.hold in (Hold.QUOTED, Hold.MIGRATED)):
        return None
    if (sighting.definition and not is_key) or file_called(name, context):
        return None
    changes = [c for c in names.changes_removing(name) if standing(c.path) is Standing.SOURCE]
    holders = names.files_with(name) if changes else []
    if not holders or any(_runs(name, path, context) for path in capped(holders, _MAX_HOLDERS)):
        return None
    changes = [c for c in changes if held_when_written(claim, context, 0, c.revision)]
    ended = last_break(
        capped(changes, _MAX_CHANGES, PAST),
        lambda path, blob: (seen := names.in_file(name, path, blob)) and seen.hold <= Hold.USED,
    )
    if ended is None:
        return None
    removal = names.undefined_by(name, changes=changes) or Removal(Hold.USED, ended.change)
    if any(_gained(name, path, removal, context) for path in holders) or (
        is_key and not removal.definition
    ):
        return None
    return _doubtful(claim, context, removal, sighting)


def _runs(name: str, path: str, context: Context) -> bool:
    """As code, as a string that code may look up, or as a column."""
    code = context.repo.code
    if standing(path) is Standing.MIGRATION:
        return _COLUMN.occurs(name, code.source(path))
    if standing(path) is not Standing.SOURCE:
        return False
    return code.outline(path).in_code(name) or _NOT_IN_PROSE.occurs(name, code.source(path))


def _doubtful(
    claim: SymbolClaim, context: Context, removal: Removal, survivor: Sighting
) -> Observation | None:
    found = _if_broken(removed(claim, context, claim.target, removal, survivor, scoped=True))
    return found and replace(found, firm=False)


def _is_named(path: str, text: str) -> bool:
    return (stem(path) if is_distinctive(stem(path)) else base_name(path)) in text


def _lost_since_written(claim: SymbolClaim, context: Context, homes: set[str]) -> Removal | None:
    names = context.repo.names
    changes = [
        change
        for change in (names.changes_removing(claim.target) if homes else ())
        if change.path in homes and held_when_written(claim, context, 0, change.revision)
    ]
    removal = names.undefined_by(claim.target, changes=changes)
    sort = removal.definition.sort if removal and removal.definition else None
    return removal if sort in (Sort.TYPE, Sort.FUNCTION, Sort.VARIABLE, Sort.FIELD) else None


def _gained(name: str, path: str, removal: Removal, context: Context) -> bool:
    """The word came into this file around the removal or later, so the thing may have moved."""
    code = context.repo.code
    then = code.history.version_at(path, removal.change.revision.time - SAME_WORK)
    return name.encode() not in code.content(path, then)


def _if_broken(found: Observation | None) -> Observation | None:
    return replace(found, replacement=None) if found and found.is_broken else None
