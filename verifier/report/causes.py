"""Findings grouped by what made them wrong: a commit, or else the thing that they name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from verifier.audit.entries import BrokeAt
from verifier.identity import stable_id

if TYPE_CHECKING:
    from verifier.report.document import Document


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
