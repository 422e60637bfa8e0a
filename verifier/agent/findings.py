"""Which findings an agent hears of, and in what order."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from verifier.model import Note, Role
from verifier.report.document import ClaimEntry, Document, ProblemEntry
from verifier.report.ranking import confidence

_SEVERITY = ("stale", "suspect", "problem")
# These say that a line is wrong or dangerous. Those of age and form are many, and can wait.
_PRESSING = ("secret", "repeats-stale", "notes-disagree", "code-changed")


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
    can_wait = severity == "problem" and entry.get("code") not in _PRESSING
    return _SEVERITY.index(severity), can_wait, -sureness, loaded, note.file, entry["line"]


def stale_claims(document: Document, notes: Iterable[Note]) -> list[ClaimEntry]:
    claims = {claim["id"]: claim for claim in document["claims"]}
    found = findings_in(document, notes)
    return [claims[each.entry["id"]] for each in found if each.severity == "stale"]
