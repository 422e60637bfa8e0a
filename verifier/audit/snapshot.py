"""The latest result for each note. A run replaces only what it really checked."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

import msgspec

from verifier.audit.entries import CheckedNote, ClaimEntry
from verifier.audit.errors import DamagedRecordError
from verifier.audit.files import RECORD, to_json
from verifier.audit.store import Store

# Reasons that say "this run did not look", as opposed to "it looked and could not tell".
NOT_LOOKED = frozenset({"offline", "no-host-checks", "too-many-urls", "deadline"})


class Sighting(TypedDict):
    """When a note and its claims were seen. It stands still while nothing changes."""

    discovered: bool  # False for a note that only --memory names
    checked_at: str | None  # None: in the last run
    first_seen: dict[str, str]  # by claim id
    last_held: dict[str, str]  # by claim id, for those that were fresh once and are not now


@dataclass(frozen=True, slots=True)
class Scope:
    """What a run has a say about. By default nothing, as when it failed."""

    discovery: bool = False  # it looked for notes, rather than being given some
    complete: bool = False  # it read all that it found
    covers: Callable[[str | None], bool] = lambda _: False  # a file; None is the project itself
    is_gone: Callable[[str], bool] = lambda _: False


@dataclass(frozen=True, slots=True)
class Snapshot:
    notes: list[CheckedNote]
    sightings: dict[str, Sighting]


def load_snapshot(store: Store) -> Snapshot:
    return Snapshot(list(store.items("notes").values()), store.items("sightings"))


def update_snapshot(
    store: Store, checked: Sequence[CheckedNote], scope: Scope, at: str, renamed: Mapping[str, str]
) -> Snapshot:
    last_run = store.last_run()
    previous_at = last_run["at"] if last_run else at
    rows = store.raw_items("notes")
    sightings: dict[str, Sighting] = store.items("sightings")
    if rows.keys() != sightings.keys():
        raise DamagedRecordError(store.folder / RECORD, "its tables disagree")
    notes = []

    for note in checked:
        file = note["file"]
        former = file if file in rows else renamed.get(file, file)
        row, before = rows.pop(former, None), sightings.get(former)
        if former != file:
            forget_note(store, former)
        if before is None or row != to_json(note):
            earlier: list[ClaimEntry] = msgspec.json.decode(row)["claims"] if row else []
            earlier_at = (before and before["checked_at"]) or previous_at
            note = _with_earlier_answers(note, earlier, earlier_at)
            store.put("notes", file, note)
            after = _sighting(note, before, earlier, earlier_at, at)
        else:
            after = {**before, "checked_at": None}
        after["discovered"] |= scope.discovery
        if after != before or former != file:
            store.put("sightings", file, after)
        sightings[file] = after
        notes.append(note)

    for file, row in rows.items():
        sighting = sightings[file]
        no_longer_found = scope.discovery and scope.complete and sighting["discovered"]
        if no_longer_found or (scope.covers(file) and scope.is_gone(file)):
            forget_note(store, file)
            continue
        if sighting["checked_at"] is None:
            sighting["checked_at"] = previous_at
            store.put("sightings", file, sighting)
        notes.append(msgspec.json.decode(row))
    return Snapshot(notes, sightings)


def forget_note(store: Store, file: str) -> None:
    """Its lines and confirmation stay: a note comes back with its branch."""
    store.delete("notes", file)
    store.delete("sightings", file)


def _with_earlier_answers(
    note: CheckedNote, earlier: list[ClaimEntry], earlier_at: str
) -> CheckedNote:
    answers = {old["id"]: old for old in earlier if old["verdict"] != "unknown"}
    claims = list(note["claims"])
    for index, claim in enumerate(claims):
        if claim["reason"] in NOT_LOOKED and (old := answers.get(claim["id"])):
            detail = old["detail"].copy()
            detail["sentence"] = claim["detail"]["sentence"]
            detail["reused_from"] = detail["reused_from"] or earlier_at
            claims[index] = {
                **old,
                "line": claim["line"],
                "column": claim["column"],
                "detail": detail,
            }
    return {**note, "claims": claims}


def _sighting(
    note: CheckedNote, before: Sighting | None, earlier: list[ClaimEntry], earlier_at: str, at: str
) -> Sighting:
    first_seen = before["first_seen"] if before else {}
    held = dict(before["last_held"]) if before else {}
    for old in earlier:
        if old["verdict"] == "fresh":
            held[old["id"]] = old["detail"]["reused_from"] or earlier_at
    return {
        "discovered": before["discovered"] if before else False,
        "checked_at": None,
        "first_seen": {c["id"]: first_seen.get(c["id"], at) for c in note["claims"]},
        "last_held": {
            c["id"]: held[c["id"]]
            for c in note["claims"]
            if c["verdict"] != "fresh" and c["id"] in held
        },
    }
