"""Which findings an agent hears of, and in what order."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from verifier.model import Note, NoteRefusedError, Role
from verifier.report.document import ClaimEntry, Document, ProblemEntry
from verifier.run.live import Live

_SEVERITY = ("stale", "suspect", "problem")


class Finding(NamedTuple):
    note: Note
    entry: ClaimEntry | ProblemEntry
    severity: str  # a claim's verdict, or "problem"


def findings_in(document: Document, notes: Iterable[Note]) -> list[Finding]:
    """Those of these notes: the surest first, then the most often loaded, then note by note."""
    by_file = {note.file: note for note in notes}
    found = [
        Finding(by_file[claim["file"]], claim, claim["verdict"])
        for claim in document["claims"]
        if claim["verdict"] in _SEVERITY and claim["file"] in by_file
    ] + [
        Finding(by_file[entry["file"]], problem, "problem")
        for entry in document["notes"]
        for problem in entry["problems"]
        if entry["file"] in by_file
    ]
    return sorted(found, key=_rank)


def _rank(finding: Finding) -> tuple[object, ...]:
    note, entry, severity = finding
    # In tenths, so that a trifle does not outweigh how often a note is loaded.
    sureness = round(confidence(entry) or 0, 1)
    loaded = 0 if note.always_loaded else 1 if note.role is Role.INSTRUCTIONS else 2
    return _SEVERITY.index(severity), -sureness, loaded, note.file, entry["line"]


def confidence(entry: Mapping[str, object]) -> float | None:
    value = entry.get("confidence")
    return value if isinstance(value, float) else None


def stale_claims(document: Document, notes: Iterable[Note]) -> list[ClaimEntry]:
    claims = {claim["id"]: claim for claim in document["claims"]}
    found = findings_in(document, notes)
    return [claims[each.entry["id"]] for each in found if each.severity == "stale"]


def stale_in_draft(live: Live, draft: Note, earlier_text: str) -> list[ClaimEntry]:
    """What a note's new text names that is not there. Raises NoteRefusedError.

    A name that the repository never had, but that the note had before, is let be: it may be a
    library's, and rewording its sentence must not cost a true statement. So is a dismissed one.
    """
    document = live.check([replace(draft, mtime=live.ledger.now, is_draft=True)])
    for error in document["errors"]:
        raise NoteRefusedError(error["message"])
    dismissed = {(d["file"], d["text"]) for d in live.ledger.decisions.dismissals.values()}
    return [
        claim
        for claim in stale_claims(document, [draft])
        if (claim["file"], claim["text"]) not in dismissed
        and not (claim["reason"] == "never-seen" and claim["text"] in earlier_text)
    ]
