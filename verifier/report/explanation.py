"""Why a claim got its verdict."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.report import words
from verifier.report.document import ClaimEntry, NoteEntry, ProblemEntry, ProjectEntry
from verifier.report.escape import plain
from verifier.report.formats.text import Look, claim_rows, note_heading, problem_rows

_STANCES = {
    "current": "presented as current",
    "doubtful": "perhaps presented as current",
    "ending": "presented as current, in a note about taking things away",
    "history": "told as history",
    "example": "given as an example",
    "plan": "part of a plan",
    "prohibition": "named as something to avoid",
    "foreign": "that belongs to another repository, machine or vendor",
}
_SOURCES = {
    "blame": "git blame",
    "heading": "the dated heading above it",
    "frontmatter": "the frontmatter's `modified`",
    "mtime": "the file's modification time",
    "earlier run": "an earlier run that saw it",
    "correction": "the edit that corrected it",
}
_WHY = {
    "fresh": "it holds now. Whether the note describes it rightly is not checked",
    "stale": "the note presents it as current, and the evidence shows that it does not hold",
    "suspect": "it may not hold, but the evidence is too weak to call it stale",
    "unknown": "it cannot be checked from here, so it is neither fresh nor stale",
    "ignored": "the note makes no claim about the present here",
}


def of_claim(claim: ClaimEntry, project: ProjectEntry, look: Look) -> str:
    place = f"{words.short_path(claim['file'])}:{claim['line']}:{claim['column']}"
    head = [look.paint(place, "bold"), plain(claim["text"])]
    head += [look.paint(claim["verdict"], claim["verdict"]), look.paint(claim["id"], "dim")]
    rows = (f"  {look.paint(f'{k:10}', 'dim')} {plain(v)}" for k, v in _facts(claim, project))
    return "\n".join(["   ".join(head), *rows, ""])


def _facts(claim: ClaimEntry, project: ProjectEntry) -> Iterator[tuple[str, str]]:
    detail, today = claim["detail"], project["detail"]["checked_at"]
    yield "Sentence", " ".join(detail["sentence"].split()) or claim["text"]
    target = f" ({detail['target']})" if detail["target"] != claim["text"] else ""
    cue = f": {detail['cue']}" if detail["cue"] else ""
    yield "Read as", f"{claim['kind']}{target} {_STANCES[detail['stance']]}{cue}"
    source = _SOURCES.get(detail["written_source"], detail["written_source"])
    yield "Written", f"by {detail['written'][:10]}, going by {source}"
    yield "Checked", f"{words.minute(today)}, {_against(project)}"
    for index, place in enumerate(detail["looked"]):
        yield "" if index else "Looked", place
    if detail["found_at"]:
        yield "Found at", detail["found_at"]
    reused = f" (as of {words.minute(detail['reused_from'])})" if detail["reused_from"] else ""
    yield "Evidence", f"{claim['message']}{reused}"
    if claim["broke_at"]:
        yield "Broke", words.in_commit(claim["broke_at"], today)
    if claim["suggestion"]:
        yield "Suggestion", claim["suggestion"]
    for index, reason in enumerate(detail["weighed"]):
        yield "" if index else "Weighed", reason
    if claim["confidence"] is not None:
        yield "Confidence", f"{claim['confidence']:.0%} that it misleads"
    why = "it was dismissed" if claim["reason"] == "dismissed" else _WHY[claim["verdict"]]
    yield "Verdict", f"{claim['verdict']} ({claim['reason']}): {why}"
    if step := _next_step(claim):
        yield "Next", step


def _against(project: ProjectEntry) -> str:
    if project["detail"]["root"] is None:
        return "without a repository"
    what = project["detail"]["ref"] or "the working tree"
    at = f" at {project['commit'][: words.SHORT_ID]}" if project["commit"] else ""
    return f"against {what} of {words.short_path(project['repo'])}{at}"


def _next_step(claim: ClaimEntry) -> str | None:
    id = claim["id"][: words.SHORT_ID]
    if claim["reason"] == "dismissed":
        return f"`verify-memory dismiss --undo {id}` brings it back"
    if claim["verdict"] == "stale" and claim["detail"]["replacement"]:
        return f"`verify-memory fix` offers to write {claim['detail']['replacement']}"
    if claim["verdict"] in ("stale", "suspect"):
        return f"edit the note, or `verify-memory dismiss {id}` if it is right as it stands"
    return None


def of_problem(note: NoteEntry, problem: ProblemEntry, look: Look) -> str:
    place = look.paint(f"{words.short_path(note['file'])}:{problem['line']}", "bold")
    return (
        f"{place}   {problem['code']}   {look.paint(problem['id'], 'dim')}\n"
        f"  {plain(problem['message'])}\n{''.join(_hunks(problem, look))}"
        f"  `verify-memory dismiss {problem['id'][: words.SHORT_ID]}` sets this one aside;"
        f' ignore_problems = ["{problem["code"]}"] switches the kind off.\n'
    )


def _hunks(problem: ProblemEntry, look: Look) -> Iterator[str]:
    for hunk in problem["grounds"]["hunks"] if "grounds" in problem else ():
        yield f"    {look.paint('{path}:{line}'.format_map(hunk), 'dim')}\n"
        for row in hunk["diff"].expandtabs(4).split("\n"):
            yield f"    {look.paint(row, {'-': 'stale', '+': 'fresh'}.get(row[:1], ''))}\n"


def of_note(note: NoteEntry, claims: list[ClaimEntry], look: Look, today: str) -> str:
    """One line a claim, as a note can hold hundreds."""
    lines = [note_heading(note, look), *claim_rows(claims, look, today, label_stale=True)]
    lines += [] if claims else ["  Nothing in it was read as a reference."]
    lines += problem_rows(note["problems"], look)
    lines += [f"  {words.coverage([note])}"] if note["passages"] else []
    lines += [f"  {note['advice']}"] if note["advice"] else []
    if claims:
        lines += ["", look.paint("`verify-memory explain ID` or NOTE:LINE tells more.", "dim")]
    return "\n".join([*lines, ""])
