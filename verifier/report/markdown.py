"""The staleness report, and the short one over all projects."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from urllib.parse import quote

from verifier.audit.entries import LastRun
from verifier.audit.files import REPORT
from verifier.report import words
from verifier.report.document import ClaimEntry, Document, NoteEntry, claims_by_note
from verifier.report.escape import code, markdown

BANNER = "Generated for people. Do not load or import this file into an agent's memory."


def render(document: Document) -> str:
    several = len(document["projects"]) > 1
    lines = ["# verify-memory report", "", BANNER, "", *_projects(document), ""]
    lines += [f"**{' · '.join(words.summary(document['notes']))}**", ""]
    if document["errors"]:
        lines += ["## Errors", ""]
        for error in document["errors"]:
            where = code(error["file"] or error["project"])
            lines.append(f"- {where}: {markdown(error['message'])}")
        lines.append("")
    pairs = claims_by_note(document)
    if to_review := [pair for pair in pairs if _needs_review(pair[0])]:
        lines += ["## Notes to review, worst first", ""]
        for note, claims in to_review:
            lines += _note(note, claims, document["checked_at"], several)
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


def _needs_review(note: NoteEntry) -> bool:
    """Age alone is left to the summary of problems."""
    counts = note["detail"]["counts"]
    drifted = any(problem["code"] == "code-changed" for problem in note["problems"])
    return bool(counts["stale"] or counts["suspect"] or drifted)


def _note(note: NoteEntry, claims: list[ClaimEntry], today: str, several: bool) -> Iterator[str]:
    project = f", in {code(note['project'])}" if several else ""
    yield f"### {code(note['file'])}"
    yield ""
    yield f"**{note['freshness']}**: {markdown(words.kind_and_age(note))}{project}"
    yield ""
    if note["advice"]:
        yield from (note["advice"], "")
    for verdict in ("stale", "suspect"):
        for claim in claims:
            if claim["verdict"] == verdict:
                said = f"{code(claim['text'])} {markdown(words.finding(claim, today))}"
                yield f"- {verdict}, line {claim['line']}: {said} ({code(claim['id'])})"
    for problem in note["problems"]:
        if problem["code"] == "code-changed":
            said = markdown(problem["message"])
            yield f"- code-changed, line {problem['line']}: {said} ({code(problem['id'])})"
    yield ""


def _problems(notes: list[NoteEntry]) -> Iterator[str]:
    summary = [entry for entry in words.problem_summary(notes) if entry[0] != "code-changed"]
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
