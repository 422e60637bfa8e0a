"""The staleness report, and the short one over all projects."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote

from verifier.audit.entries import LastRun
from verifier.audit.files import REPORT
from verifier.report import words
from verifier.report.causes import causes_of, shared_causes
from verifier.report.document import ClaimEntry, Document, NoteEntry, ProblemEntry, claims_by_note
from verifier.report.escape import code, markdown, plain

BANNER = "Generated for people. Do not load or import this file into an agent's memory."


def render(document: Document) -> str:
    lines = ["# verify-memory report", "", BANNER, "", *_projects(document), ""]
    lines += [f"**{' · '.join(words.summary(document['notes']))}**", ""]
    if coverage := words.coverage(document["notes"]):
        lines += [f"{coverage}.", ""]
    if document["errors"]:
        lines += ["## Errors", ""]
        for error in document["errors"]:
            where = code(error["file"] or error["project"])
            lines.append(f"- {where}: {markdown(error['message'])}")
        lines.append("")
    lines += _findings(document)
    lines += _problems(document["notes"])
    return "\n".join(lines)


def _projects(document: Document) -> Iterator[str]:
    for project in document["projects"]:
        line = f"- {code(project['repo'])}"
        if project["branch"]:
            line += f" on {code(project['branch'])}"
        if project["commit"]:
            line += f" at {project['commit'][: words.SHORT_ID]}"
        if project["dirty"]:
            line += " with uncommitted changes"
        line += f", checked {words.minute(project['detail']['checked_at'])}"
        yield f"{line}: {markdown(project['history_gap'])}" if project["history_gap"] else line


def _findings(document: Document) -> Iterator[str]:
    """Those with a common cause first, then the rest note by note."""
    today, several = document["checked_at"], len(document["projects"]) > 1
    left = {id for cause in causes_of(document) for id in cause["findings"]}
    to_review = [
        (note, claims)
        for note, claims in claims_by_note(document)
        if any(claim["id"] in left for claim in claims)
        or any("grounds" in problem for problem in note["problems"])
    ]
    if shared := shared_causes(document, left):
        yield from ("## Findings with a common cause", "")
    for cause, members in shared:
        left.difference_update(cause["findings"])
        yield from (f"### {markdown(words.cause(cause, len(members), today))}", "")
        for note, claims, problems in members:
            yield from (_name(note, several), "")
            yield from _rows([{**c, "broke_at": None} for c in claims], problems, today)
    if to_review:
        yield from ("## Notes to review, worst first", "")
    for note, claims in to_review:
        yield from _heading(note, several)
        problems = [problem for problem in note["problems"] if problem["id"] in left]
        yield from _rows([claim for claim in claims if claim["id"] in left], problems, today)


def _name(note: NoteEntry, several: bool) -> str:
    return code(note["file"]) + (f", in {code(note['project'])}" if several else "")


def _heading(note: NoteEntry, several: bool) -> Iterator[str]:
    facts = filter(None, (words.kind_and_age(note), words.coverage([note])))
    yield from (f"### {_name(note, several)}", "")
    yield from (f"**{note['freshness']}**: {markdown('; '.join(facts))}", "")
    if note["advice"]:
        yield from (note["advice"], "")


def _rows(claims: list[ClaimEntry], problems: list[ProblemEntry], today: str) -> Iterator[str]:
    for claim in sorted(claims, key=lambda claim: claim["verdict"] != "stale"):
        said = f"{code(claim['text'])} {markdown(words.finding(claim, today))}"
        yield f"- {claim['verdict']}, line {claim['line']}: {said} ({code(claim['id'])})"
    for problem in sorted(problems, key=lambda problem: -problem["grounds"]["score"]):
        said = markdown(problem["message"])
        yield f"- {problem['code']}, line {problem['line']}: {said} ({code(problem['id'])})"
        for hunk in problem["grounds"]["hunks"]:
            rows = [f"@@ {hunk['path']}:{hunk['line']}", *hunk["diff"].expandtabs(4).split("\n")]
            rows = [plain(row) for row in rows]
            fence = "`" * max(3, 1 + max(map(len, re.findall("`*", "".join(rows)))))
            yield from (f"  {row}" for row in (f"{fence}diff", *rows, fence))
    if claims or problems:
        yield ""


def _problems(notes: list[NoteEntry]) -> Iterator[str]:
    """Those of the notes themselves."""
    notes = [{**n, "problems": [p for p in n["problems"] if "grounds" not in p]} for n in notes]
    summary = words.problem_summary(notes)
    if summary:
        yield from ("## Problems", "")
    for kind, phrase in summary:
        yield from (f"### {phrase} ({code(kind)})", "")
        for note in notes:
            for problem in note["problems"]:
                if problem["code"] == kind:
                    place = code(f"{note['file']}:{problem['line']}")
                    yield f"- {place}: {markdown(problem['message'])} ({code(problem['id'])})"
        yield ""


def render_overview(runs: Mapping[str, LastRun]) -> str:
    """`runs` is by the name of the project's state folder."""
    lines = ["# verify-memory report: all projects", "", BANNER, ""]
    lines += ["| Project | Stale | Suspect | Fresh | Unknown | Notes | Errors | Checked |"]
    lines += ["|---|--:|--:|--:|--:|--:|--:|---|"]
    for name, run in sorted(runs.items(), key=lambda item: -item[1]["counts"]["stale"]):
        counts = run["counts"]
        cells = [
            f"[{markdown(run['project'])}]({quote(name, errors='replace')}/{REPORT})",
            *(counts["stale"], counts["suspect"], counts["fresh"], counts["unknown"]),
            *(run["notes"], len(run["errors"]), words.minute(run["at"])),
        ]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join([*lines, ""])
