"""One self-contained page. Its script draws the notes from JSON, a page of them at a time."""

from __future__ import annotations

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from pathlib import PurePath
from string import Template

from verifier.audit.entries import HunkEntry
from verifier.report import diffs, words
from verifier.report.causes import Cause
from verifier.report.document import (
    BrokeAt,
    ClaimEntry,
    Document,
    NoteEntry,
    ProblemEntry,
    claims_by_note,
    total,
)
from verifier.report.escape import plain
from verifier.report.quotes import quotes_by_problem
from verifier.report.ranking import confidence, surest_first
from verifier.report.sentence import in_sentences

_Json = dict[str, object]
_CAUSES_WITH_DIFFS = 50  # of their commits: each costs a call of git


def render(document: Document) -> str:
    style, script = _asset("report.css"), _asset("report.js")
    data = json.dumps(_page_data(document), ensure_ascii=False, separators=(",", ":"))
    return Template(_asset("report.html")).substitute(
        # Should a note ever become markup, it still could not run or load anything.
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
        headline=_headline(document["notes"]),
        findings="".join(_findings_without_script(document)),
        data=data.replace("<", "\\u003c"),
        style=style,
        script=script,
    )


def _asset(name: str) -> str:
    return files("verifier.report").joinpath("assets", name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _headline(notes: list[NoteEntry]) -> str:
    stale, where = total(notes)["stale"], words.plural(len(notes), "note")
    if not notes:
        return "No note was checked"
    if not stale:
        return f"Nothing stale in {where}"
    affected = sum(note["freshness"] == "stale" for note in notes)
    return f"{words.plural(stale, 'stale claim')} in {affected:,} of {where}"


def _findings_without_script(document: Document) -> Iterator[str]:
    for claim in document["claims"]:
        if claim["verdict"] == "stale":
            place = f"{words.short_path(claim['file'])}:{claim['line']}"
            finding = plain(f"{place} {claim['text']}: {words.finding(claim)}")
            yield f"<li>{escape(finding)}</li>\n"
    for note in document["notes"]:
        for problem in note["problems"]:
            if "grounds" in problem:
                place = f"{words.short_path(note['file'])}:{problem['line']}"
                yield f"<li>{escape(plain(f'{place} ' + problem['message']))}</li>\n"


def _page_data(document: Document) -> _Json:
    projects = document["projects"]
    numbers = {project["repo"]: number for number, project in enumerate(projects)}
    names = _project_names(list(numbers))
    return {
        "checked_at": document["checked_at"],
        "projects": [
            {"name": names[p["repo"]], "revision": _revision(p["branch"], p["commit"], p["dirty"])}
            for p in projects
        ],
        "notices": [
            f"{names[p['repo']]}: {p['history_gap']}" for p in projects if p["history_gap"]
        ],
        "errors": [
            plain(f"{words.short_path(error['file'] or error['project'])}: {error['message']}")
            for error in document["errors"]
        ],
        "trend": _trend(document),
        "causes": list(_causes(document)),
        "notes": [
            _note(note, claims, numbers[note["project"]])
            for note, claims in claims_by_note(document)
        ],
    }


def _causes(document: Document) -> Iterator[_Json]:
    causes = surest_first(document)
    leading = {id for cause in causes[:_CAUSES_WITH_DIFFS] for id in cause["findings"]}
    hunks: dict[str, list[HunkEntry]] = {}
    for project in document["projects"]:
        own = (c for c in document["claims"] if c["project"] == project["repo"])
        hunks |= diffs.hunks_by_claim(project, (c for c in own if c["id"] in leading))
    return (_cause(cause, hunks) for cause in causes)


def _cause(cause: Cause, hunks: dict[str, list[HunkEntry]]) -> _Json:
    return {
        "commit": cause["commit"] and _commit(cause["commit"]),
        "about": list(map(plain, cause["about"])),
        "findings": cause["findings"],
        "hunks": _hunks(hunk for id in cause["findings"] for hunk in hunks.get(id, ())),
    }


def _commit(commit: BrokeAt) -> _Json:
    return {**commit, "subject": plain(commit["subject"])}


def _hunks(hunks: Iterable[HunkEntry]) -> list[_Json]:
    return [
        {
            "place": plain(f"{hunk['path']}:{hunk['line']}") if hunk["path"] else "Files",
            "lines": [plain(line.expandtabs(4)) for line in hunk["diff"].split("\n")],
        }
        for hunk in diffs.distinct(hunks)
    ]


def _project_names(labels: list[str]) -> dict[str, str]:
    """The folder's name, unless two projects share it."""
    uses = Counter(PurePath(label).name for label in labels)
    return {
        label: plain(name if uses[name := PurePath(label).name] == 1 else words.short_path(label))
        for label in labels
    }


def _revision(branch: str | None, commit: str | None, dirty: bool) -> str:
    at = " at ".join(filter(None, (branch, commit and commit[: words.SHORT_ID])))
    return plain(at + (", with uncommitted changes" if at and dirty else ""))


def _trend(document: Document) -> list[_Json]:
    """The sum over all projects, each at its latest counts, up to the last run."""
    moves = sorted(
        (point["at"], number, order, point["stale"], point["suspect"])
        for number, project in enumerate(document["projects"])
        for order, point in enumerate(project["detail"]["trend"])
    )
    latest: dict[int, list[int]] = {}
    sums: dict[str, list[int]] = {}
    for at, number, _, *counts in moves:
        latest[number] = counts
        sums[at] = [sum(column) for column in zip(*latest.values(), strict=True)]
    if sums and document["checked_at"] > max(sums):
        sums[document["checked_at"]] = sums[max(sums)]
    return [
        {"date": at, "stale": stale, "suspect": suspect} for at, (stale, suspect) in sums.items()
    ]


def _note(note: NoteEntry, claims: list[ClaimEntry], project: int) -> _Json:
    path, quotes = PurePath(note["file"]), quotes_by_problem(note)
    return {
        "project": project,
        "file": plain(words.short_path(note["file"])),
        "name": plain(path.name if path.is_absolute() else note["file"]),
        "about": plain(words.kind_and_age(note)),
        "freshness": note["freshness"],
        "advice": note["advice"],
        "problems": [_problem(each, quotes.get(each["id"], "")) for each in note["problems"]],
        "passages": [
            [each["line"], each["end_line"], each["state"], each["age_days"]]
            for each in note["passages"]
        ],
        "claims": [_claim(*parts) for parts in in_sentences(claims)],
    }


def _problem(problem: ProblemEntry, quote: str) -> _Json:
    entry: _Json = {
        "id": problem["id"],
        "code": problem["code"],
        "line": problem["line"],
        "message": plain(problem["message"]),
    }
    if grounds := problem.get("grounds"):
        parts = quote.partition(grounds["text"]) if grounds["text"] else (quote, "", "")
        entry.update(zip(("before", "text", "after"), map(plain, parts), strict=True))
        entry["commits"] = list(map(_commit, grounds["commits"]))
        entry["hunks"] = _hunks(grounds["hunks"])
        if grounds["suggestion"] and grounds["suggestion"] not in problem["message"]:
            entry["suggestion"] = plain(grounds["suggestion"])
    return entry


def _claim(before: str, claim: ClaimEntry, after: str) -> _Json:
    entry: _Json = {
        "id": claim["id"],
        "line": claim["line"],
        "kind": claim["kind"],
        "verdict": claim["verdict"],
        "before": plain(before),
        "text": plain(claim["text"]),
        "after": plain(after),
        "message": plain(claim["message"]),
    }
    if broke_at := claim["broke_at"]:
        entry["broke_at"] = _commit(broke_at)
    if claim["verdict"] in ("stale", "suspect") and (sure := confidence(claim)):
        entry["confidence"] = sure
    if claim["suggestion"] and claim["suggestion"] not in claim["message"]:
        entry["suggestion"] = plain(claim["suggestion"])
    if (found_at := claim["detail"]["found_at"]) and found_at not in claim["message"]:
        entry["found_at"] = plain(found_at)
    return entry
