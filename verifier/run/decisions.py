"""Records what a person decided or did. It lives in the record, never in a note.

Each function takes entries of `document`, a recorded result, and raises `RecordError`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TypeVar

from verifier.audit.entries import CheckedNote, Dismissal, LastRun, change, stamp
from verifier.audit.errors import RecordError
from verifier.audit.lock import locked
from verifier.audit.snapshot import forget_note, load_snapshot
from verifier.audit.store import Store, open_store
from verifier.audit.transitions import close_findings
from verifier.report.document import (
    AGE_PROBLEMS,
    ClaimEntry,
    Document,
    NoteEntry,
    ProblemEntry,
    dismissal_words,
    total,
)
from verifier.report.words import plural
from verifier.run.publish import LOCK, publish
from verifier.run.recorded import stored_document
from verifier.settings import Settings

_Entry = TypeVar("_Entry", ClaimEntry, NoteEntry, Dismissal)
_MOST_PROBLEMS_LOGGED = 10  # more than these become one line


def dismiss(
    settings: Settings,
    document: Document,
    ids: Iterable[str],
    reason: str | None = None,
    until: date | None = None,
) -> list[Dismissal]:
    """`ids` are whole ids of claims and problems."""
    wanted, done = set(ids), []

    def add(
        store: Store, run: LastRun, file: str, entry: ClaimEntry | ProblemEntry, text: str
    ) -> str:
        dismissal: Dismissal = {
            "id": entry["id"],
            "project": run["project"],
            "file": file,
            "line": entry["line"],
            "text": text,
            "reason": reason,
            "at": run["at"],
            "until": until.isoformat() if until else None,
        }
        store.put("dismissals", entry["id"], dismissal)
        done.append(dismissal)
        return dismissal_words(dismissal).removeprefix("dismissed").strip() or "(no reason given)"

    for project, folder in _folders(document).items():
        claims = [c for c in _of(project, document["claims"]) if c["id"] in wanted]
        notes = _of(project, document["notes"])
        problems = [(n["file"], p) for n in notes for p in n["problems"] if p["id"] in wanted]
        if not claims and not problems:
            continue
        with _deciding(settings, folder) as (store, run):
            said = [
                (claim, add(store, run, claim["file"], claim, claim["text"])) for claim in claims
            ]
            store.add_changes(list(close_findings(store, run, "dismissed", said)))
            entries = []
            for file, p in problems:
                why = add(store, run, file, p, p["code"])
                entries.append(
                    change(
                        "dismissed", run, why, id=p["id"], file=file, line=p["line"], text=p["code"]
                    )
                )
            if len(entries) > _MOST_PROBLEMS_LOGGED:
                entries = [change("dismissed", run, f"{plural(len(entries), 'problem')} {why}")]
            store.add_changes(entries)
    return done


def dismissals(document: Document) -> list[Dismissal]:
    """Those in force, oldest first."""
    found: list[Dismissal] = []
    for project, folder in _folders(document).items():
        with open_store(folder) as store:
            found += (
                d | {"project": project} for d in store.dismissals(datetime.now(UTC)).values()
            )
    return sorted(found, key=lambda d: (d["at"], d["project"], d["file"], d["line"]))


def restore(settings: Settings, document: Document, undone: Sequence[Dismissal]) -> None:
    """Undo dismissals. The next run logs again those claims that are still stale."""
    for store, run, own in _by_project(settings, document, undone):
        for d in own:
            store.delete("dismissals", d["id"])
        why = "no longer dismissed"
        store.add_changes(
            change("restored", run, why, id=d["id"], file=d["file"], line=d["line"], text=d["text"])
            for d in own
        )


def confirm(settings: Settings, document: Document, notes: Sequence[NoteEntry]) -> None:
    """A person re-read these notes: their age and drift start again."""
    for store, run, own in _by_project(settings, document, notes):
        for file in (note["file"] for note in own):
            store.put("confirmations", file, run["at"])
            stored: CheckedNote | None = store.get("notes", file)
            if stored:
                stored["problems"] = [
                    p for p in stored["problems"] if p["code"] not in AGE_PROBLEMS
                ]
                store.put("notes", file, stored)
            store.add_changes([change("confirmed", run, "re-read by a person", file=file)])


def record_fixes(settings: Settings, document: Document, claims: Sequence[ClaimEntry]) -> None:
    """These claims were rewritten to their `replacement`. Check again afterwards."""
    for store, run, own in _by_project(settings, document, claims):
        said = [(claim, f"rewritten to {claim['detail']['replacement']}") for claim in own]
        store.add_changes(list(close_findings(store, run, "fixed", said)))


def record_archive(settings: Settings, document: Document, note: NoteEntry, place: Path) -> None:
    """The note was moved to `place`."""
    claims = _of(note["project"], document["claims"])
    stale = [c for c in claims if c["file"] == note["file"] and c["verdict"] == "stale"]
    with _deciding(settings, _folders(document)[note["project"]]) as (store, run):
        said = [(claim, "with its note") for claim in stale if store.get("findings", claim["id"])]
        store.add_changes([change("archived", run, f"moved to {place}", file=note["file"])])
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
