"""What a removed definition was most likely renamed to."""

from __future__ import annotations

import re
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from verifier.filetypes import extension, stem
from verifier.repo.history.log import Change
from verifier.repo.names import Names, Removal
from verifier.repo.outline.shapes import Definition, Sort

_MAX_NEW_FILES = 6
_TOKEN = re.compile(rb"\w+|\S")
_ENOUGH_BODY = 12  # tokens; shorter definitions all look alike
_LIKELY = 0.62
_SAME_BODY = 0.95


class Successor(NamedTuple):
    name: str
    path: str
    certain: bool


def _likeness(a: str, b: str) -> float:
    return SequenceMatcher(None, a.lower(), b.lower()).ratio()


def successor_of(removal: Removal, names: Names) -> Successor | None:
    """A definition of the same sort that the same commit added, alike in name or in body."""
    old, change, code = removal.definition, removal.change, names.code
    if old is None or old.sort is Sort.LOCAL:
        return None
    before = _body(names, change.path, change.old, old)
    had = {definition.name for definition in code.outline(change.path, change.old).definitions}
    scored = []
    for place in _heirs(change):
        for new in code.outline(place.path, place.new).definitions:
            if new.sort is not old.sort or new.name in had:
                continue
            same_body = 0.0
            if len(before) >= _ENOUGH_BODY:
                after = _body(names, place.path, place.new, new)
                same_body = len(before & after) / len(before | after)
            spelling = _likeness(old.name, new.name)
            score = max(same_body, (spelling + same_body) / 2) if same_body else spelling - 0.1
            scored.append((score, same_body, new.name, place.path))
    likely = sorted((entry for entry in scored if entry[0] >= _LIKELY), reverse=True)
    now = names.sighting(likely[0][2]) if likely else None
    if now is None or now.definition is None:
        return None
    _, same_body, name, _ = likely[0]
    same_name = stem(likely[0][3]) == stem(change.path)
    rivals = [entry for entry in likely[1:] if entry[2] != name and entry[1] >= _SAME_BODY - 0.1]
    # A name that two languages shared may have gone another way in the other.
    languages = {extension(change.path) for change in names.changes_removing(old.name)}
    alone = languages <= {extension(change.path)} or _likeness(old.name, name) >= _LIKELY
    alone = alone and (bool(change.new) or len(_new_files(change)) <= _MAX_NEW_FILES or same_name)
    return Successor(name, now.path, alone and same_body >= _SAME_BODY and not rivals)


def _heirs(change: Change) -> list[Change]:
    """The file itself, or, if it was deleted, the new files with the most similar paths."""
    if change.new:
        return [change]
    added = sorted(_new_files(change), key=lambda c: stem(c.path) != stem(change.path))[:300]
    return sorted(added, key=lambda c: -_likeness(change.path, c.path))[:_MAX_NEW_FILES]


def _new_files(change: Change) -> list[Change]:
    kind = extension(change.path)
    return [c for c in change.revision.changes if not c.old and extension(c.path) == kind]


def _body(names: Names, path: str, blob: str, definition: Definition) -> set[tuple[bytes, bytes]]:
    """Pairs of neighbouring tokens, without the definition's own name."""
    own = definition.name.encode()
    tokens = [t for t in _TOKEN.findall(names.code.source(path, blob, definition)) if t != own]
    return set(pairwise(tokens))
