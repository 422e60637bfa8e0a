"""What is stored and printed, converted explicitly from the model so that the model may change.

The `Public…` types are the JSON contract. `detail` is kept in the record for `explain`, `fix`,
`review` and the reports, and is left out of the JSON. Times look like `2026-12-25T09:00:00Z`.
"""

from __future__ import annotations

from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal, NotRequired, TypedDict

from verifier.masking import mask
from verifier.masking.bare import bare_reference, without_query_values
from verifier.model import Commit, Failure, NoteReport, Problem, Result

_UNCOMMITTED = " (not committed yet)"


class BrokeAt(TypedDict):
    commit: str
    date: str  # YYYY-MM-DD
    subject: str


class PublicClaim(TypedDict):
    id: str
    project: str
    file: str
    line: int
    column: int
    kind: str
    text: str
    verdict: str
    reason: str
    message: str  # reads on from `text`; does not repeat `broke_at`
    broke_at: BrokeAt | None
    suggestion: str | None
    confidence: float | None  # of a stale or suspect claim


class ClaimDetail(TypedDict):
    sentence: str
    target: str
    stance: str
    cue: str
    written: str
    written_source: str
    found_at: str | None
    looked: list[str]
    weighed: list[str]
    replacement: str | None  # what `fix` writes instead of `text`
    uncommitted: bool
    reused_from: str | None  # when an earlier run gave this answer


class ClaimEntry(PublicClaim):
    detail: ClaimDetail


class HunkEntry(TypedDict):
    path: str
    line: int  # in today's file
    diff: str  # lines that start with " ", "-" or "+"


class GroundsEntry(TypedDict):
    about: str  # the file, definition or stale reference
    text: str  # the note's words that are in doubt, as they stand on the problem's line; or ""
    suggestion: str | None  # instead of `text`
    score: float
    commits: list[BrokeAt]
    hunks: list[HunkEntry]


class ProblemEntry(TypedDict):
    id: str
    code: str
    line: int
    message: str
    grounds: NotRequired[GroundsEntry]  # of a problem about the code


class ErrorEntry(TypedDict):
    project: str
    file: str | None
    message: str


class CheckedNote(TypedDict):
    """One note as a run found it, before any dismissal."""

    project: str
    file: str
    path: str
    type: str | None
    digest: str
    written: str
    problems: list[ProblemEntry]
    claims: list[ClaimEntry]
    passages: list[tuple[int, int, int]]  # first line, last line, and when it was written


class Counts(TypedDict):
    stale: int
    suspect: int
    fresh: int
    unknown: int
    ignored: int


class TrendPoint(Counts):
    at: str


class LastRun(TypedDict):
    project: str
    root: str | None
    at: str
    commit: str | None
    branch: str | None  # the ref, when one was checked
    ref: str | None
    dirty: bool
    history_gap: str | None
    errors: list[ErrorEntry]
    notes: int
    counts: Counts


class Dismissal(TypedDict):
    id: str
    project: str
    file: str
    line: int
    text: str  # a claim's text or a problem's code
    reason: str | None
    at: str
    until: str | None  # YYYY-MM-DD: the day on which the finding comes back
    block: NotRequired[str]  # the key of the note's block in which the finding last stood


Action = Literal[
    "stale",
    "resolved",
    "fixed",
    "edited",
    "archived",
    "dismissed",
    "restored",
    "confirmed",
    "failed",
    "recovered",
    "set-aside",
]


class Change(TypedDict):
    """One entry of the audit log."""

    at: str
    action: Action
    id: str | None
    project: str
    branch: str | None
    commit: str | None
    file: str | None
    line: int | None
    text: str | None
    message: str
    broke_at: BrokeAt | None


@lru_cache(maxsize=4096)
def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def encodable(text: str) -> str:
    """Spell out the bytes of a name that is not UTF-8, which JSON and SQLite cannot hold."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def error_entry(failure: Failure) -> ErrorEntry:
    return {
        "project": encodable(failure.project),
        "file": failure.file and encodable(failure.file),
        "message": encodable(mask(failure.message)),
    }


def checked_note(project: str, path: Path, report: NoteReport) -> CheckedNote:
    file = encodable(report.file)
    return {
        "project": project,
        "file": file,
        "path": str(path),
        "type": report.type,
        "digest": report.digest,
        "written": stamp(report.written),
        "problems": [_problem_entry(problem) for problem in report.problems],
        "passages": [(p.line, p.end_line, p.written) for p in report.passages],
        "claims": [_claim_entry(project, file, result) for result in report.results],
    }


def _commit_entry(commit: Commit) -> BrokeAt:
    return {"commit": commit.id, "date": commit.date.date().isoformat(), "subject": commit.subject}


def _problem_entry(problem: Problem) -> ProblemEntry:
    entry = ProblemEntry(
        id=problem.id, code=problem.code, line=problem.line, message=problem.message
    )
    if grounds := problem.grounds:
        entry["grounds"] = {
            "about": grounds.about,
            "text": grounds.text,
            "suggestion": grounds.suggestion,
            "score": grounds.score,
            "commits": [_commit_entry(commit) for commit in grounds.commits],
            "hunks": [{"path": h.path, "line": h.line, "diff": h.diff} for h in grounds.hunks],
        }
    return entry


def _claim_entry(project: str, file: str, result: Result) -> ClaimEntry:
    claim, evidence, commit = result.claim, result.evidence, result.evidence.broke_at
    return {
        "id": result.id,
        "project": project,
        "file": file,
        "line": claim.line,
        "column": claim.column,
        "kind": str(claim.kind),
        "text": claim.text,
        "verdict": str(evidence.verdict),
        "reason": evidence.reason,
        "message": evidence.message + (_UNCOMMITTED if evidence.uncommitted else ""),
        "broke_at": _commit_entry(commit) if commit else None,
        "suggestion": evidence.suggestion,
        "confidence": evidence.confidence,
        "detail": {
            "sentence": claim.sentence,
            "target": claim.target,
            "stance": str(claim.stance),
            "cue": claim.cue,
            "written": stamp(result.written.date),
            "written_source": result.written.source,
            "found_at": evidence.found_at,
            "looked": list(evidence.looked),
            "weighed": list(evidence.weighed),
            "replacement": evidence.replacement,
            "uncommitted": evidence.uncommitted,
            "reused_from": stamp(evidence.checked_at) if evidence.checked_at else None,
        },
    }


def change(
    action: Action,
    run: LastRun,
    message: str,
    *,
    id: str | None = None,
    file: str | None = None,
    line: int | None = None,
    text: str | None = None,
    broke_at: BrokeAt | None = None,
) -> Change:
    return {
        "at": run["at"],
        "action": action,
        "id": id,
        "project": run["project"],
        "branch": run["branch"],
        "commit": run["commit"],
        "file": file,
        "line": line,
        "text": text and bare_reference(text),
        "message": without_query_values(message),
        "broke_at": broke_at,
    }
