"""`annotations.json`: today's freshness of every note and claim, kept apart from the notes."""

from __future__ import annotations

from collections.abc import Mapping

from verifier.audit.files import to_json
from verifier.audit.snapshot import Sighting
from verifier.report.document import SCHEMA, ClaimEntry, Document, claims_by_note


def render(document: Document, sightings: Mapping[str, Sighting]) -> bytes:
    """`document` holds one project."""
    project, notes = document["projects"][0], []
    for note, claims in claims_by_note(document):
        sighting = sightings[note["file"]]
        checked_at = sighting["checked_at"] or document["checked_at"]
        notes.append(
            {
                "file": note["file"],
                "type": note["type"],
                "age_days": note["age_days"],
                "freshness": note["freshness"],
                "checked_at": checked_at,
                "last_confirmed": note["detail"]["confirmed"],
                "coverage": note["coverage"],
                "passages": note["passages"],
                "problems": note["problems"],
                "claims": [_claim(claim, sighting, checked_at) for claim in claims],
            }
        )
    annotations = {
        "schema": SCHEMA,
        "checked_at": document["checked_at"],
        "project": project["repo"],
        "commit": project["commit"],
        "branch": project["branch"],
        "notes": notes,
    }
    return to_json(annotations) + b"\n"


def _claim(claim: ClaimEntry, sighting: Sighting, checked_at: str) -> dict[str, object]:
    id, detail = claim["id"], claim["detail"]
    holds = claim["verdict"] == "fresh"
    return {
        "id": id,
        "line": claim["line"],
        "column": claim["column"],
        "kind": claim["kind"],
        "text": claim["text"],
        "verdict": claim["verdict"],
        "reason": claim["reason"],
        "message": claim["message"],
        "found_at": detail["found_at"],
        "broke_at": claim["broke_at"],
        "suggestion": claim["suggestion"],
        "first_seen": sighting["first_seen"].get(id, checked_at),
        "last_confirmed": (
            detail["reused_from"] or checked_at if holds else sighting["last_held"].get(id)
        ),
    }
