"""Records what a person decided or did. It lives in the record, never in a note.

Each function takes entries of `document`, a recorded result, and raises `RecordError`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TypeVar

from verifier.audit.entries import Action, Change, CheckedNote, Dismissal, LastRun, change, stamp
from verifier.audit.errors import RecordError
from verifier.audit.files import LOCK
from verifier.audit.ids import move_dismissals
from verifier.audit.lock import locked
from verifier.audit.recall import Past
from verifier.audit.snapshot import forget_note, load_snapshot
from verifier.audit.store import Store, open_store
from verifier.audit.transitions import close_findings
from verifier.audit.worktrees import decisions_of
from verifier.masking import mask
from verifier.report.document import (
    AGE_PROBLEMS,
    ClaimEntry,
    Document,
    NoteEntry,
    dismissal_words,
    total,
)
from verifier.report.words import plural
from verifier.run.publish import publish
from verifier.run.recorded import stored_document
from verifier.settings import Settings

_Entry = TypeVar("_Entry", ClaimEntry, NoteEntry, Dismissal)
_MOST_LOGGED_SINGLY = 10  # a baseline of problems becomes one line of the log


def dismiss(
    settings: Settings,
    document: Document,
    ids: Iterable[str],
    reason: str | None = None,
    until: date | None = None,
) -> list[Dismissal]:
    """`ids` are whole ids of claims and problems."""
    wanted, at = set(ids), stamp(datetime.now(UTC))
    claims = {claim["id"]: claim for claim in document["claims"] if claim["id"] in wanted}
    found = [(c["id"], c["project"], c["file"], c["line"], c["text"]) for c in claims.values()]
    found += [
        (problem["id"], note["project"], note["file"], problem["line"], problem["code"])
        for note in document["notes"]
        for problem in note["problems"]
        if problem["id"] in wanted
    ]
    done: list[Dismissal] = [
        {
            "id": id,
            "project": project,
            "file": file,
            "line": line,
            "text": text,
            "reason": reason and mask(reason),
            "at": at,
            "until": until.isoformat() if until else None,
        }
        for id, project, file, line, text in found
    ]
    for store, run, own in _by_project(settings, document, done):
        with decisions_of(store, write=True) as shared:
            for dismissal in own:
                shared.put("dismissals", dismissal["id"], dismissal)
            move_dismissals(shared, load_snapshot(store).notes, Past(store))
        why = dismissal_words(own[0]).removeprefix("dismissed").strip() or "with no reason given"
        said = [(claims[d["id"]], why) for d in own if d["id"] in claims]
        store.add_changes(close_findings(store, run, "dismissed", said))
        store.add_changes(
            _entries("dismissed", run, [d for d in own if d["id"] not in claims], why)
        )
    return done


def _entries(action: Action, run: LastRun, found: list[Dismissal], why: str) -> list[Change]:
    if len(found) > _MOST_LOGGED_SINGLY:
        return [change(action, run, f"{plural(len(found), 'finding')}, {why}")]
    return [
        change(action, run, why, id=d["id"], file=d["file"], line=d["line"], text=d["text"])
        for d in found
    ]


def dismissals(document: Document) -> list[Dismissal]:
    """Those in force, oldest first. One whose finding left the notes rests until it is back."""
    found: list[Dismissal] = []
    for project, folder in _folders(document).items():
        with open_store(folder) as store, decisions_of(store) as shared:
            notes = load_snapshot(store).notes
            in_force = shared.dismissals(datetime.now(UTC))
        ids = {claim["id"] for note in notes for claim in note["claims"]}
        ids.update(problem["id"] for note in notes for problem in note["problems"])
        found += (d | {"project": project} for id, d in in_force.items() if id in ids)
    return sorted(found, key=lambda d: (d["at"], d["project"], d["file"], d["line"]))


def restore(settings: Settings, document: Document, undone: Sequence[Dismissal]) -> None:
    """Undo dismissals. The next run logs again those claims that are still stale."""
    for store, run, own in _by_project(settings, document, undone):
        with decisions_of(store, write=True) as shared:
            for d in own:
                shared.delete("dismissals", d["id"])
        store.add_changes(_entries("restored", run, own, "no longer dismissed"))


def confirm(
    settings: Settings, document: Document, notes: Sequence[NoteEntry], by: str = "a person"
) -> None:
    """These notes were re-read: their age and drift start again."""
    for store, run, own in _by_project(settings, document, notes):
        for file in (note["file"] for note in own):
            with decisions_of(store, write=True) as shared:
                shared.put("confirmations", file, run["at"])
            stored: CheckedNote | None = store.get("notes", file)
            if stored:
                stored["problems"] = [
                    p for p in stored["problems"] if p["code"] not in AGE_PROBLEMS
                ]
                store.put("notes", file, stored)
            store.add_changes([change("confirmed", run, f"re-read by {by}", file=file)])


def unconfirm(settings: Settings, document: Document, note: NoteEntry) -> None:
    """Back to the confirmation that `note`, an earlier result, had. Check again afterwards."""
    with _deciding(settings, _folders(document)[note["project"]]) as (store, run):
        with decisions_of(store, write=True) as shared:
            if earlier := note["detail"]["confirmed"]:
                shared.put("confirmations", note["file"], earlier)
            else:
                shared.delete("confirmations", note["file"])
        store.add_changes([change("restored", run, "no longer confirmed", file=note["file"])])


def record_mending(
    settings: Settings,
    document: Document,
    project: str,
    fixed: Sequence[tuple[ClaimEntry, str]],
    edited: Iterable[tuple[str, int, str]],
) -> None:
    """What a review wrote: stale claims that were put right, and other lines by file and number,
    each with what was done. Check again afterwards."""
    with _deciding(settings, _folders(document)[project]) as (store, run):
        masked = [(claim, mask(how)) for claim, how in fixed]
        store.add_changes(list(close_findings(store, run, "fixed", masked)))
        store.add_changes(
            change("edited", run, mask(how), file=file, line=line) for file, line, how in edited
        )


def record_fixes(settings: Settings, document: Document, claims: Sequence[ClaimEntry]) -> None:
    """These claims were rewritten to their `replacement`. Check again afterwards."""
    for store, run, own in _by_project(settings, document, claims):
        said = [(claim, f"rewritten to {claim['detail']['replacement']}") for claim in own]
        store.add_changes(list(close_findings(store, run, "fixed", said)))


def record_edit(settings: Settings, document: Document, file: str, line: int, by: str) -> None:
    """In a document of one project. Check again afterwards, which logs what the edit resolved."""
    [folder] = _folders(document).values()
    with _deciding(settings, folder) as (store, run):
        store.add_changes([change("edited", run, f"by {by}", file=file, line=line)])


def record_archive(
    settings: Settings, document: Document, note: NoteEntry, place: Path, by: str = ""
) -> None:
    """The note was moved to `place`."""
    claims = _of(note["project"], document["claims"])
    stale = [c for c in claims if c["file"] == note["file"] and c["verdict"] == "stale"]
    with _deciding(settings, _folders(document)[note["project"]]) as (store, run):
        said = [(claim, "with its note") for claim in stale if store.get("findings", claim["id"])]
        message = f"moved to {place}" + f" by {by}" * bool(by)
        store.add_changes([change("archived", run, message, file=note["file"])])
        store.add_changes(list(close_findings(store, run, "archived", said)))
        forget_note(store, note["file"])


def _folders(document: Document) -> dict[str, Path]:
    return {p["repo"]: Path(f) for p in document["projects"] if (f := p["detail"]["folder"])}


def _of(project: str, entries: Iterable[_Entry]) -> list[_Entry]:
    return [entry for entry in entries if entry["project"] == project]


def _by_project(
    settings: Settings, document: Document, entries: Sequence[_Entry]
) -> Iterator[tuple[Store, LastRun, list[_Entry]]]:
    for project, folder in _folders(document).items():
        if own := _of(project, entries):
            with _deciding(settings, folder) as (store, run):
                yield store, run, own


@contextmanager
def _deciding(settings: Settings, folder: Path) -> Iterator[tuple[Store, LastRun]]:
    """One transaction, given the last run as of now. The reports follow it."""
    with locked(folder / LOCK, settings.lock_wait_seconds), open_store(folder) as store:
        with store.transaction():
            run = store.last_run()
            if run is None:
                raise RecordError(f"{folder} holds no finished run")
            yield store, {**run, "at": stamp(datetime.now(UTC))}
            snapshot = load_snapshot(store)
            document = stored_document(store, run, snapshot.notes)
            notes = document["notes"]
            store.save_run({**run, "notes": len(notes), "counts": total(notes)})
        publish(store, document, snapshot.sightings)
