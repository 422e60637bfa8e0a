"""What a removed name is called today."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from verifier.filetypes import extension, stem
from verifier.lazy_regex import lazy
from verifier.repo.history.log import Change, Revision
from verifier.repo.history.substitutions import substitute_for
from verifier.repo.index.paths import PathIndex
from verifier.repo.names import Hold, Names, Removal
from verifier.repo.outline.shapes import Definition, Sort

_MAX_NEW_FILES = 6
_MAX_EDITS = 6  # files of one commit whose lines are compared
_MAX_RENAMES = 4
_MAX_COMMITS = 3
_TOKEN = lazy(rb"\w+|\S")
_PART = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_RENAMED_TO = lazy(rb"""(?i)\A[^;]{0,200}?\brename\b[^;,]{0,80}?\bto\s+["`]?(\w+)""")
_ENOUGH_BODY = 12  # tokens; shorter definitions all look alike
_LIKELY = 0.62
_CLEAR_LEAD = 0.1
_SAME_BODY = 0.95
_NEAR_BODY = 0.8
_MOVED_BODY = 0.4
_CALLABLE = {Sort.FUNCTION, Sort.VARIABLE}


class Successor(NamedTuple):
    name: str
    path: str
    certain: bool


class _Rename(NamedTuple):
    name: str
    certain: bool = False


class _Candidate(NamedTuple):
    score: float
    same_body: float
    spelling: float
    name: str
    path: str


@lru_cache(maxsize=4096)  # each name of a deleted file compares the same paths
def _likeness(a: str, b: str) -> float:
    return SequenceMatcher(None, a.lower(), b.lower()).ratio()


def _parts(name: str) -> list[str]:
    return [part.lower().removesuffix("s") for part in _PART.findall(name)]


def _share_a_word(old: str, new: str) -> bool:
    return not set(_parts(old)).isdisjoint(_parts(new))


def is_respelling(old: str, new: str) -> bool:
    """Words were added or dropped, or the case changed. With one word for another, as in
    `send_mail` and `send_text`, it may as well be a sibling."""
    shorter, longer = sorted((set(_parts(old)), set(_parts(new))), key=len)
    return bool(shorter) and shorter <= longer and len(longer) <= 2 * len(shorter) + 1


def successor_of(name: str, removal: Removal, names: Names, paths: PathIndex) -> Successor | None:
    """Through a chain of renames, to a name that the code has today."""
    certain, seen = True, {name}
    for _ in range(_MAX_RENAMES):
        step = _rename(name, removal, names, paths)
        if step is None or step.name in seen:
            return None
        name, certain = step.name, certain and step.certain
        seen.add(name)
        now, dropped = names.sighting(name), names.dropping_migration(name)
        if now and not dropped and (now.definition or now.hold <= max(removal.hold, Hold.USED)):
            return Successor(name, now.path, certain and now.definition is not None)
        later = dropped or names.removal(name)
        if later is None or later.change.revision.age >= removal.change.revision.age:
            return Successor(name, now.path, False) if now and now.hold < Hold.TESTED else None
        removal = later
    return None


def new_home(name: str, removal: Removal, names: Names) -> str | None:
    """The file to which a definition moved under its name. A namesake is of another sort, or was
    there before and reads differently."""
    old, change, code = removal.definition, removal.change, names.code
    if old is None:
        return None
    before, homes = _body(names, change.path, change.old, old), {}
    for _, path, new in names.definitions(name):
        if new and (new.sort is old.sort or {new.sort, old.sort} <= _CALLABLE):
            after = _body(names, path, code.files[path], new)
            alike = len(before & after) / (len(before | after) or 1)
            came_then = any(
                c.revision is change.revision and not code.defining(name, path, c.old)
                for c in code.history.by_path.get(path, ())
            )
            if came_then or alike >= _MOVED_BODY:
                homes[path] = alike + came_then
    best = max(homes, key=homes.__getitem__, default=None)
    return best if best and (len(homes) == 1 or homes[best] >= _NEAR_BODY) else None


def _rename(name: str, removal: Removal, names: Names, paths: PathIndex) -> _Rename | None:
    old, change = removal.definition, removal.change
    if old and old.sort is Sort.DROPPED:
        found = _RENAMED_TO.match(names.code.source(change.path, change.new)[old.start :])
        return _Rename(found[1].decode()) if found else None
    in_place = substituted(name, change.revision, names, paths)
    if in_place is None and name.isupper():
        # The last trace of a variable often goes some time after its renaming.
        earlier = dict.fromkeys(c.revision for c in names.changes_removing(name))
        renames = (substituted(name, r, names, paths) for r in islice(earlier, _MAX_COMMITS))
        in_place = next(filter(None, renames), None)
    ranked = sorted(_candidates(old, change, names), reverse=True) if old else []
    alike = _redefined(name, ranked, change, names)
    if alike:
        return alike if in_place in (None, alike.name) else None
    return _Rename(in_place) if in_place and not _is_split(name, in_place, ranked) else None


def substituted(name: str, revision: Revision, names: Names, paths: PathIndex) -> str | None:
    """The word that a commit put in the name's place, in the lines that had it."""
    found = substitute_for(name, _versions(name, revision, names, paths))
    if found is None:
        return None
    related = found.is_repeated and _share_a_word(name, found.name)
    if not (found.is_telling or related or is_respelling(name, found.name)):
        return None
    # What was here before is an alternative that the code switched to, not a new name.
    earlier = names.files_with(found.name)[:_MAX_EDITS]
    touched = {change.path for change in revision.changes}
    history, word = names.code.history, found.name
    for path in (path for path in earlier if path not in touched):
        then = history.version_at(path, revision.time - 1)
        if then and word.encode() in names.code.content(path, then):
            return word if is_respelling(name, word) else None
    return word


def _versions(
    name: str, revision: Revision, names: Names, paths: PathIndex
) -> Iterator[tuple[bytes, bytes]]:
    changes = [change for change in names.changes_removing(name) if change.revision is revision]
    for change in sorted(changes, key=lambda change: not change.new)[:_MAX_EDITS]:
        new = change.new
        if not new and (moved := paths.next_place(change.path)):
            new = next((other.new for other in revision.changes if other.path == moved), "")
        if new:
            yield names.code.content(change.path, change.old), names.code.content(change.path, new)


def _redefined(name: str, ranked: list[_Candidate], change: Change, names: Names) -> _Rename | None:
    """The one definition of the same sort that the commit added, alike in name or in body."""
    if not ranked or ranked[0].score < _LIKELY:
        return None
    best = ranked[0]
    rivals = [each for each in ranked if each.name != best.name]
    if best.same_body < _SAME_BODY:
        close = rivals and rivals[0].score > best.score - _CLEAR_LEAD
        split = _is_split(name, best.name, rivals)
        unrelated = not _share_a_word(name, best.name) and best.same_body < _NEAR_BODY
        return None if close or split or unrelated else _Rename(best.name)
    twins = [each for each in rivals if each.same_body >= _SAME_BODY - _CLEAR_LEAD]
    if (
        twins
        and twins[0].same_body == best.same_body
        and twins[0].spelling > best.spelling - _CLEAR_LEAD
    ):
        return None
    # A name that two languages shared may have gone another way in the other.
    languages = {extension(change.path) for change in names.changes_removing(name)}
    alone = languages <= {extension(change.path)} or best.spelling >= _LIKELY
    all_compared = bool(change.new) or len(_new_files(change)) <= _MAX_NEW_FILES
    alone = alone and (all_compared or stem(best.path) == stem(change.path))
    return _Rename(best.name, alone and not twins)


def _candidates(old: Definition, change: Change, names: Names) -> Iterator[_Candidate]:
    if old.sort is Sort.LOCAL:
        return
    code = names.code
    before = _body(names, change.path, change.old, old)
    had = {definition.name for definition in code.outline(change.path, change.old).definitions}
    for place in _heirs(change):
        for new in code.outline(place.path, place.new).definitions:
            if new.sort is not old.sort or new.name in had:
                continue
            respelt, spelling = is_respelling(old.name, new.name), _likeness(old.name, new.name)
            if len(before) >= _ENOUGH_BODY:
                after = _body(names, place.path, place.new, new)
                same_body = len(before & after) / len(before | after)
                score = max(same_body, (max(spelling, respelt) + same_body) / 2)
                yield _Candidate(score, same_body, spelling, new.name, place.path)
            elif respelt and new.owner == old.owner:
                yield _Candidate(_LIKELY, 0.0, spelling, new.name, place.path)


def _is_split(old: str, new: str, candidates: list[_Candidate]) -> bool:
    """`on_save_error` and `on_load_error` share the work of `on_sync_error`."""
    parts = set(_parts(old))
    kept = parts.intersection(_parts(new))
    others = (parts.intersection(_parts(each.name)) for each in candidates if each.name != new)
    return len(kept) >= max(2, len(parts) - 1) and kept in others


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
