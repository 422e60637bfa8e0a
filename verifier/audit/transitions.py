"""Decides what a run adds to the audit log: each change once, and no flapping."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import PurePath
from typing import TypedDict

from verifier.audit.entries import Action, Change, CheckedNote, ClaimEntry, LastRun, change
from verifier.audit.snapshot import Scope
from verifier.audit.store import Store
from verifier.identity import stable_id


class Finding(TypedDict):
    """A claim that the log calls stale and has not yet called resolved."""

    logged_id: str  # the id under which the log first had it
    file: str
    line: int
    text: str
    branch: str | None


class _Branches(TypedDict):
    home: str | None  # the last branch that stayed checked out for the grace period
    current: str | None
    since: str


@dataclass(frozen=True, slots=True)
class Pass:
    """One run, as far as the log cares."""

    run: LastRun
    notes: Sequence[CheckedNote]
    scope: Scope
    scheduled: bool
    grace: timedelta

    def has_lasted(self, since: str) -> bool:
        elapsed = datetime.fromisoformat(self.run["at"]) - datetime.fromisoformat(since)
        return elapsed >= self.grace


class _Patience:
    """Holds a change back until every run for a grace period has seen it."""

    def __init__(self, store: Store, this: Pass) -> None:
        self._store, self._this = store, this
        self._before: dict[str, list[str]] = store.get("facts", "waiting", {})  # id: file, since
        self._after = {id: e for id, e in self._before.items() if not this.scope.covers(e[0])}

    def has_lasted(self, id: str, file: str) -> bool:
        entry = self._before.get(id, [file, self._this.run["at"]])
        if self._this.has_lasted(entry[1]):
            return True
        self._after[id] = entry
        return False

    def save(self) -> None:
        self._store.put("facts", "waiting", self._after)


def finding_changes(store: Store, this: Pass, dismissed: Collection[str]) -> list[Change]:
    claims = {claim["id"]: claim for note in this.notes for claim in note["claims"]}
    checked = {note["file"] for note in this.notes}
    findings: dict[str, Finding] = store.items("findings")
    unlogged = [
        claim
        for id, claim in claims.items()
        if claim["verdict"] == "stale" and id not in findings and id not in dismissed
    ]
    unlogged = _follow_edited_lines(store, findings, claims, unlogged)
    visiting, patience = _is_visiting(store, this), _Patience(store, this)
    changes = []

    for claim in unlogged:
        fleeting = this.scheduled and (visiting or claim["detail"]["uncommitted"])
        if not fleeting or patience.has_lasted(claim["id"], claim["file"]):
            finding: Finding = {
                "logged_id": claim["id"],
                "file": claim["file"],
                "line": claim["line"],
                "text": claim["text"],
                "branch": this.run["branch"],
            }
            store.put("findings", claim["id"], finding)
            entry = _about(finding, "stale", this.run, claim["message"])
            changes.append(entry | {"broke_at": claim["broke_at"]})

    for id, finding in findings.items():
        today = claims.get(id)
        if today and today["file"] != finding["file"]:
            finding["file"] = today["file"]
            store.put("findings", id, finding)
        file = finding["file"]
        why = _resolution(today) if file in checked else _deletion(file, this.scope)
        # Another branch has other code and other tracked notes, but the same notes outside it.
        edited_outside = today is None and PurePath(file).is_absolute()
        fleeting = finding["branch"] != this.run["branch"] and not edited_outside
        if why and (not fleeting or patience.has_lasted(id, file)):
            finding["line"] = today["line"] if today else finding["line"]
            store.delete("findings", id)
            changes.append(_about(finding, "resolved", this.run, why))
    patience.save()
    return changes


def _resolution(today: ClaimEntry | None) -> str | None:
    """Unknown and suspect resolve nothing."""
    if today is None:
        return "no longer in the note"
    if today["verdict"] == "fresh":
        return f"holds again ({today['message']})"
    return today["message"] if today["verdict"] == "ignored" else None


def _deletion(file: str, scope: Scope) -> str | None:
    return "the note was deleted" if scope.covers(file) and scope.is_gone(file) else None


def _follow_edited_lines(
    store: Store,
    findings: dict[str, Finding],
    claims: dict[str, ClaimEntry],
    unlogged: list[ClaimEntry],
) -> list[ClaimEntry]:
    """A note that names the same stale thing in a new place is no news. Returns the rest."""
    vanished: dict[tuple[str, str], list[str]] = {}
    for id, finding in findings.items():
        if id not in claims:
            vanished.setdefault((finding["file"], finding["text"]), []).append(id)
    if not vanished:
        return unlogged
    for claim in claims.values():
        ids = vanished.get((claim["file"], claim["text"]))
        if ids and claim["id"] not in findings and claim["verdict"] not in ("fresh", "ignored"):
            old_id = ids.pop(0)
            findings[claim["id"]] = findings.pop(old_id)
            store.delete("findings", old_id)
            store.put("findings", claim["id"], findings[claim["id"]])
    return [claim for claim in unlogged if claim["id"] not in findings]


def _is_visiting(store: Store, this: Pass) -> bool:
    if this.run["ref"]:
        return False
    branch, at = this.run["branch"], this.run["at"]
    first: _Branches = {"home": branch, "current": branch, "since": at}
    branches: _Branches = store.get("facts", "branches", first)
    if branches["current"] != branch:
        branches["current"], branches["since"] = branch, at
    if this.has_lasted(branches["since"]):
        branches["home"] = branch
    store.put("facts", "branches", branches)
    return branches["home"] != branch


def failure_changes(store: Store, this: Pass) -> list[Change]:
    """Log a failure once and its end once."""
    run = this.run
    open_failures: dict[str, Change] = store.get("facts", "failures", {})
    errors = {stable_id(e["project"], e["file"] or "", e["message"]): e for e in run["errors"]}
    changes = []
    for id, failure in list(open_failures.items()):
        if id not in errors and this.scope.covers(failure["file"]):
            del open_failures[id]
            message = f"no longer fails ({failure['message']})"
            changes.append(change("recovered", run, message, id=id, file=failure["file"]))
    for id, error in errors.items():
        if id not in open_failures:
            open_failures[id] = change("failed", run, error["message"], id=id, file=error["file"])
            changes.append(open_failures[id])
    store.put("facts", "failures", open_failures)
    return changes


def close_findings(
    store: Store, run: LastRun, action: Action, claims: Iterable[tuple[ClaimEntry, str]]
) -> Iterator[Change]:
    """A person dealt with these claims, each as its message says."""
    for claim, message in claims:
        finding: Finding | None = store.get("findings", claim["id"])
        store.delete("findings", claim["id"])
        id = finding["logged_id"] if finding else claim["id"]
        yield change(
            action, run, message, id=id, file=claim["file"], line=claim["line"], text=claim["text"]
        )


def _about(finding: Finding, action: Action, run: LastRun, message: str) -> Change:
    return change(
        action,
        run,
        message,
        id=finding["logged_id"],
        file=finding["file"],
        line=finding["line"],
        text=finding["text"],
    )
