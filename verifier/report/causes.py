"""Findings grouped by what made them wrong: a commit, or else the thing that they name."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from verifier.audit.entries import BrokeAt, ClaimEntry, ProblemEntry
from verifier.identity import stable_id

if TYPE_CHECKING:
    from verifier.report.document import Document, NoteEntry

_MANY = 4


class Cause(TypedDict):
    id: str
    project: str
    commit: BrokeAt | None
    about: list[str]  # the things that its findings name
    stale: int  # how many of its findings are stale claims
    findings: list[str]  # ids of claims, then of problems


class _Finding(NamedTuple):
    id: str
    project: str
    commit: BrokeAt | None
    about: str
    is_stale: bool = False


def causes_of(document: Document) -> list[Cause]:
    """Each stale or suspect claim, and each problem with `grounds`, is in exactly one.
    Those with the most stale claims come first."""
    causes: dict[tuple[str, str], Cause] = {}
    for id, project, commit, about, is_stale in _findings(document):
        key = (project, f"commit {commit['commit']}" if commit else f"about {about}")
        if key not in causes:
            causes[key] = Cause(
                id=stable_id(*key), project=project, commit=commit, about=[], stale=0, findings=[]
            )
        causes[key]["about"].append(about)
        causes[key]["findings"].append(id)
        causes[key]["stale"] += is_stale
    for cause in causes.values():
        cause["about"] = list(dict.fromkeys(cause["about"]))
    return sorted(causes.values(), key=lambda cause: (-cause["stale"], -len(cause["findings"])))


class Shared(NamedTuple):
    """A cause with its findings, note by note."""

    cause: Cause
    notes: list[tuple[NoteEntry, list[ClaimEntry], list[ProblemEntry]]]


def shared_causes(document: Document, shown: Collection[str]) -> list[Shared]:
    """Those that tie some of the `shown` findings together: across notes, or many in one."""
    notes = {(note["project"], note["file"]): note for note in document["notes"]}
    claims = {claim["id"]: claim for claim in document["claims"] if claim["id"] in shown}
    problems = {p["id"]: (key, p) for key, note in notes.items() for p in note["problems"]}
    found = []
    for cause in causes_of(document):
        ids = [id for id in cause["findings"] if id in shown]
        own: dict[tuple[str, str], tuple[NoteEntry, list[ClaimEntry], list[ProblemEntry]]] = {}
        for id in ids:
            if claim := claims.get(id):
                key = claim["project"], claim["file"]
                own.setdefault(key, (notes[key], [], []))[1].append(claim)
            else:
                key, problem = problems[id]
                own.setdefault(key, (notes[key], [], []))[2].append(problem)
        if len(own) > 1 or len(ids) >= _MANY:
            found.append(Shared({**cause, "findings": ids}, list(own.values())))
    return found


def _findings(document: Document) -> Iterator[_Finding]:
    for claim in document["claims"]:
        if claim["verdict"] in ("stale", "suspect"):
            about, is_stale = claim["detail"]["target"], claim["verdict"] == "stale"
            yield _Finding(claim["id"], claim["project"], claim["broke_at"], about, is_stale)
    for note in document["notes"]:
        for problem in note["problems"]:
            if grounds := problem.get("grounds"):
                commit = next(iter(grounds["commits"]), None)
                yield _Finding(problem["id"], note["project"], commit, grounds["about"])
