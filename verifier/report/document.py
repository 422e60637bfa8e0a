"""The result of a check: what every format renders and what `--format json` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple, TypedDict, cast

from verifier.audit.entries import (
    BrokeAt,
    Change,
    CheckedNote,
    ClaimEntry,
    Counts,
    Dismissal,
    ErrorEntry,
    LastRun,
    ProblemEntry,
    PublicClaim,
    TrendPoint,
    stamp,
)
from verifier.report.causes import Cause, causes_of
from verifier.report.passages import Coverage, PassageEntry, casts_doubt, coverage, judged_passages

__all__ = [
    "BrokeAt",
    "Change",
    "ClaimEntry",
    "Document",
    "ErrorEntry",
    "NoteEntry",
    "ProblemEntry",
    "ProjectEntry",
    "PublicDocument",
    "TrendPoint",
    "claims_by_note",
    "count",
    "public",
]

SCHEMA = 1
AGE_PROBLEMS = ("past-lifespan", "code-changed")  # they make a note suspect, until it is confirmed
_FOLLOWING = ("repeats-stale", "notes-disagree")  # from the verdict on a claim elsewhere
_FEWEST_STALE_TO_DELETE = 3


class PublicProject(TypedDict):
    repo: str
    commit: str | None
    dirty: bool
    branch: str | None  # the ref, when one was checked
    history_gap: str | None  # what missing history costs


class ProjectDetail(TypedDict):
    root: str | None  # None for user-level notes and orphaned memory
    ref: str | None
    folder: str | None  # its state folder; None when the run was not recorded
    checked_at: str
    trend: list[TrendPoint]  # oldest first: a point whenever a count moved


class ProjectEntry(PublicProject):
    detail: ProjectDetail


class PublicNote(TypedDict):
    project: str
    file: str
    type: str | None
    age_days: int
    freshness: str
    problems: list[ProblemEntry]
    coverage: Coverage  # how many of its passages are in each state
    passages: list[PassageEntry]
    advice: str | None  # proposes deleting the note, and says why


class NoteDetail(TypedDict):
    path: str  # absolute
    digest: str  # SHA-256 of the bytes that were checked
    written: str
    confirmed: str | None
    counts: Counts


class NoteEntry(PublicNote):
    detail: NoteDetail


class PublicDocument(TypedDict):
    schema: int
    checked_at: str
    projects: list[PublicProject]
    errors: list[ErrorEntry]
    notes: list[PublicNote]
    claims: list[PublicClaim]
    causes: list[Cause]


class Document(TypedDict):
    """Notes stand in review order, worst first, and claims in the order of their notes."""

    schema: int
    checked_at: str
    projects: list[ProjectEntry]
    errors: list[ErrorEntry]
    notes: list[NoteEntry]
    claims: list[ClaimEntry]


class Decisions(NamedTuple):
    """What people have said about a project's findings and notes."""

    dismissals: Mapping[str, Dismissal]
    confirmed: Mapping[str, datetime]


def public(document: Document) -> PublicDocument:
    def without_detail(entries: Iterable[Any]) -> list[Any]:
        copies = [entry.copy() for entry in entries]
        for copy in copies:
            del copy["detail"]
        return copies

    return {
        "schema": document["schema"],
        "checked_at": document["checked_at"],
        "projects": without_detail(document["projects"]),
        "errors": document["errors"],
        "notes": without_detail(document["notes"]),
        "claims": without_detail(document["claims"]),
        "causes": causes_of(document),
    }


def count(claims: Iterable[PublicClaim]) -> Counts:
    counts = dict.fromkeys(Counts.__annotations__, 0)
    for claim in claims:
        counts[claim["verdict"]] += 1
    return cast("Counts", counts)


def total(notes: Iterable[NoteEntry]) -> Counts:
    counts: Counter[str] = Counter(count(()))
    for note in notes:
        counts.update(note["detail"]["counts"])
    return cast("Counts", dict(counts))


def claims_by_note(document: Document) -> list[tuple[NoteEntry, list[ClaimEntry]]]:
    """Every note with its claims, worst note first."""
    groups: dict[tuple[str, str], list[ClaimEntry]] = {}
    for claim in document["claims"]:
        groups.setdefault((claim["project"], claim["file"]), []).append(claim)
    return [(note, groups.get((note["project"], note["file"]), [])) for note in document["notes"]]


def project_document(
    run: LastRun, notes: Iterable[CheckedNote], decisions: Decisions, now: datetime
) -> Document:
    notes = list(notes)
    settled = _dismissed_things(notes, decisions)
    judged = sorted((_judge(note, decisions, settled, now) for note in notes), key=_review_order)
    project: ProjectEntry = {
        "repo": run["project"],
        "commit": run["commit"],
        "dirty": run["dirty"],
        "branch": run["branch"],
        "history_gap": run["history_gap"],
        "detail": {
            "root": run["root"],
            "ref": run["ref"],
            "folder": None,
            "checked_at": run["at"],
            "trend": [],
        },
    }
    return _document(run["at"], [project], run["errors"], judged)


def merge(documents: list[Document], checked_at: str, errors: Iterable[ErrorEntry]) -> Document:
    errors = [*(error for part in documents for error in part["errors"]), *errors]
    if len(documents) == 1:
        return {**documents[0], "checked_at": checked_at, "errors": errors}
    projects = [project for part in documents for project in part["projects"]]
    judged = [pair for part in documents for pair in claims_by_note(part)]
    return _document(checked_at, projects, errors, sorted(judged, key=_review_order))


def _document(
    checked_at: str,
    projects: list[ProjectEntry],
    errors: list[ErrorEntry],
    judged: list[tuple[NoteEntry, list[ClaimEntry]]],
) -> Document:
    return {
        "schema": SCHEMA,
        "checked_at": checked_at,
        "projects": projects,
        "errors": errors,
        "notes": [note for note, _ in judged],
        "claims": [claim for _, claims in judged for claim in claims],
    }


def _dismissed_things(notes: list[CheckedNote], decisions: Decisions) -> set[str]:
    """What follows from a false alarm is one too."""
    dismissed: dict[str, bool] = {}
    for note in notes if decisions.dismissals else ():
        alarms = [c for c in note["claims"] if c["verdict"] in ("stale", "suspect")]
        changed = [p for p in note["problems"] if p["code"] == "code-changed" and "grounds" in p]
        things = [(claim["id"], claim["detail"]["target"]) for claim in alarms]
        for id, thing in things + [(p["id"], p["grounds"]["text"]) for p in changed]:
            dismissed[thing] = dismissed.get(thing, True) and id in decisions.dismissals
    return {thing for thing, everywhere in dismissed.items() if everywhere}


def _judge(
    note: CheckedNote, decisions: Decisions, settled: set[str], now: datetime
) -> tuple[NoteEntry, list[ClaimEntry]]:
    claims, problems, dismissals = note["claims"], note["problems"], decisions.dismissals
    if dismissals:
        claims = [
            _dismissed(c, dismissals[c["id"]]) if c["id"] in dismissals else c for c in claims
        ]
        problems = [
            problem
            for problem in problems
            if problem["id"] not in dismissals
            and not (problem["code"] in _FOLLOWING and problem["grounds"]["about"] in settled)
        ]
    counts = count(claims)
    written = datetime.fromisoformat(note["written"])
    confirmed = decisions.confirmed.get(note["file"])
    passages = judged_passages(note["passages"], claims, problems, confirmed, now)
    age = max(0, (now - max(written, confirmed or written)).days)
    entry: NoteEntry = {
        "project": note["project"],
        "file": note["file"],
        "type": note["type"],
        "age_days": max((passage["age_days"] for passage in passages), default=age),
        "freshness": _freshness(counts, problems),
        "problems": problems,
        "coverage": coverage(passages),
        "passages": passages,
        "advice": _advice(counts, claims),
        "detail": {
            "path": note["path"],
            "digest": note["digest"],
            "written": note["written"],
            "confirmed": stamp(confirmed) if confirmed else None,
            "counts": counts,
        },
    }
    return entry, claims


def _dismissed(claim: ClaimEntry, dismissal: Dismissal) -> ClaimEntry:
    if claim["verdict"] in ("fresh", "ignored"):
        return claim
    message = f"{dismissal_words(dismissal)}; otherwise {claim['verdict']}: {claim['message']}"
    return {
        **claim,
        "verdict": "ignored",
        "reason": "dismissed",
        "message": message,
        "confidence": None,
        "detail": {**claim["detail"], "replacement": None},
    }


def dismissal_words(dismissal: Dismissal) -> str:
    until = f" until {dismissal['until']}" if dismissal["until"] else ""
    reason = f" ({dismissal['reason']})" if dismissal["reason"] else ""
    return f"dismissed{until}{reason}"


def _freshness(counts: Counts, problems: list[ProblemEntry]) -> str:
    if counts["stale"]:
        return "stale"
    if counts["suspect"] or any(p["code"] in AGE_PROBLEMS or casts_doubt(p) for p in problems):
        return "suspect"
    return "fresh" if counts["fresh"] else "unknown"


def _advice(counts: Counts, claims: list[ClaimEntry]) -> str | None:
    """Things are counted once however often they are named, and a successor calls for an edit."""
    if counts["stale"] < _FEWEST_STALE_TO_DELETE:
        return None
    named = {claim["text"] for claim in claims if claim["verdict"] != "ignored"}
    gone = {c["text"] for c in claims if c["verdict"] == "stale" and not c["suggestion"]}
    if len(gone) < _FEWEST_STALE_TO_DELETE or 2 * len(gone) <= len(named):
        return None
    return (
        f"Consider deleting this note: {len(gone)} of the {len(named)} things it names are stale,"
        " and have no successor."
    )


def _review_order(pair: tuple[NoteEntry, list[ClaimEntry]]) -> tuple[int | str, ...]:
    note = pair[0]
    counts, codes = note["detail"]["counts"], [problem["code"] for problem in note["problems"]]
    stale = (claim for claim in pair[1] if claim["verdict"] == "stale")
    return (
        # In tenths, so that a trifle does not outweigh how many there are.
        -max((int(10 * (claim["confidence"] or 0)) for claim in stale), default=0),
        -counts["stale"],
        -codes.count("code-changed"),
        -counts["suspect"],
        -codes.count("past-lifespan"),
        -len(codes),
        note["project"],
        note["file"],
    )
