"""What a person sees in the terminal."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from verifier.audit.files import REPORT
from verifier.report import words
from verifier.report.causes import shared_causes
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
from verifier.report.passages import casts_doubt

_STYLES = {"bold": "1", "dim": "2", "stale": "31", "fresh": "32", "suspect": "33"}
_LONGEST_SUBJECT = 60
_MOST_NAMES = 3
_MOST_PROBLEMS = 10  # about the code, unless all are asked for
_WIDEST_REFERENCE = 36  # longer ones push their own message aside, not everyone's


@dataclass(frozen=True, slots=True)
class Look:
    colour: bool = False
    verbose: bool = False  # also list suspect claims and each problem
    footer: bool = True  # where the report is, and what to do next

    def paint(self, text: str, style: str) -> str:
        text = plain(text)
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.colour and style in _STYLES else text


PLAIN = Look()


def render(
    document: Document,
    look: Look = PLAIN,
    new: Collection[str] = (),
    closing: str = "",
    since: str | None = None,
) -> str:
    """`new` holds the ids that this run logged as stale; `closing` ends the summary line."""
    blocks = [*_findings(document, look, new), list(_remarks(document, look))]
    parts = words.summary(document["notes"], len(new))
    if since is not None:  # the other claims were left out, so their counts would mislead
        parts = [f"{parts[0]} from the changes since {since}", parts[1]]
    stale = any(note["freshness"] == "stale" for note in document["notes"])
    head = look.paint(parts[0], "stale" if stale else "fresh")
    summary = [
        " · ".join(filter(None, [head, *parts[1:], closing])),
        words.coverage(document["notes"]),
    ]
    blocks.append([*filter(None, summary), *_footer(document, look)])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def of_draft(document: Document, look: Look) -> str:
    """A text is short, so what is only suspect is listed too; with `verbose`, every claim."""
    shown = [c for c in document["claims"] if look.verbose or c["verdict"] in ("stale", "suspect")]
    rows = claim_rows(shown, look, document["checked_at"], label_stale=look.verbose, ids=False)
    counts = total(document["notes"])
    head = look.paint(f"{counts['stale']:,} stale", "stale" if counts["stale"] else "fresh")
    rest = " · ".join(words.summary(document["notes"])[1:])
    summary = f"{head} · {rest}" if document["claims"] else "Nothing in it was read as a reference."
    return "\n".join([*rows, *_remarks(document, look), summary, ""])


def note_heading(note: NoteEntry, look: Look) -> str:
    return "   ".join(
        [
            look.paint(words.short_path(note["file"]), "bold"),
            look.paint(note["freshness"], note["freshness"]),
            look.paint(words.kind_and_age(note), "dim"),
        ]
    )


def claim_rows(
    claims: list[ClaimEntry], look: Look, today: str, *, label_stale: bool = False, ids: bool = True
) -> Iterator[str]:
    places = [f"{claim['line']}:{claim['column']}" for claim in claims]
    lengths = [len(claim["text"]) for claim in claims]
    place_width = max(map(len, places), default=0)
    width = max((length for length in lengths if length <= _WIDEST_REFERENCE), default=0)
    told: set[str] = set()
    for claim, place in zip(claims, places, strict=True):
        verdict = claim["verdict"]
        reference = look.paint(claim["text"].ljust(width), verdict)
        label = "" if verdict == "stale" and not label_stale else f"{verdict}: "
        message = plain(label + words.finding(_briefly(claim, told), today))
        handle = f"  {_handle(claim['id'], look)}" * ids
        yield f"  {place:{place_width}}   {reference}   {message}{handle}"


def _briefly(claim: ClaimEntry, told: set[str]) -> ClaimEntry:
    """A commit's date and subject stand once a note, and a long subject is cut."""
    broke_at = claim["broke_at"]
    if broke_at is None:
        return claim
    commit = broke_at["commit"]
    if commit in told:
        message = f"{claim['message']} in {commit[: words.SHORT_ID]}"
        return {**claim, "message": message, "broke_at": None}
    told.add(commit)
    return {**claim, "broke_at": _shortened(broke_at)}


def _shortened(commit: BrokeAt) -> BrokeAt:
    if len(commit["subject"]) <= _LONGEST_SUBJECT:
        return commit
    return {**commit, "subject": f"{commit['subject'][: _LONGEST_SUBJECT - 3].rstrip()}..."}


def problem_rows(problems: list[ProblemEntry], look: Look) -> Iterator[str]:
    for problem in problems:
        what = plain(f"{problem['code']}: {problem['message']}")
        yield f"  line {problem['line']}   {what}  {_handle(problem['id'], look)}"


def _handle(id: str, look: Look) -> str:
    return look.paint(f"[{id[: words.SHORT_ID]}]", "dim")


def _shown(document: Document, look: Look) -> set[str]:
    """The ids of the findings that get a row."""
    listed = ("stale", "suspect") if look.verbose else ("stale",)
    problems = [problem for note in document["notes"] for problem in note["problems"]]
    if not look.verbose:
        problems = sorted(filter(casts_doubt, problems), key=lambda p: -p["grounds"]["score"])
        problems = problems[:_MOST_PROBLEMS]
    claims = (claim for claim in document["claims"] if claim["verdict"] in listed)
    return {claim["id"] for claim in claims} | {problem["id"] for problem in problems}


def _findings(document: Document, look: Look, new: Collection[str]) -> Iterator[list[str]]:
    """Those with a common cause first, then the rest note by note."""
    today, left = document["checked_at"], _shown(document, look)
    some_are_new = 0 < len(new) < total(document["notes"])["stale"]
    mark = look.paint(" new", "bold") * some_are_new

    def rows(claims: list[ClaimEntry], problems: list[ProblemEntry]) -> list[str]:
        own = zip(claim_rows(claims, look, today), claims, strict=True)
        return [row + mark * (c["id"] in new) for row, c in own] + [*problem_rows(problems, look)]

    by_project: dict[str, list[list[str]]] = {}
    for cause, members in shared_causes(document, left):
        left.difference_update(cause["findings"])
        commit = cause["commit"] and _shortened(cause["commit"])
        block = [look.paint(words.cause({**cause, "commit": commit}, len(members), today), "bold")]
        for note, claims, problems in members:
            own = rows([{**claim, "broke_at": None} for claim in claims], problems)
            block += (f"  {row}" for row in (note_heading(note, look), *own))
        by_project.setdefault(cause["project"], []).append(block)
    for note, claims in claims_by_note(document):
        problems = [problem for problem in note["problems"] if problem["id"] in left]
        block = rows([claim for claim in claims if claim["id"] in left], problems)
        if note["advice"]:
            block.append(f"  {note['advice']}")
        if block:
            by_project.setdefault(note["project"], []).append([note_heading(note, look), *block])
    several = len(document["projects"]) > 1
    for project, blocks in by_project.items():
        if several:
            yield [look.paint(f"== {words.short_path(project)}", "bold")]
        yield from blocks


def _remarks(document: Document, look: Look) -> Iterator[str]:
    if not look.verbose:
        for code, phrase in words.problem_summary(document["notes"]):
            names = plain(_few_names(code, document["notes"]))
            yield f"{phrase}{names} {look.paint(f'({code})', 'dim')}"
    gaps: dict[str, list[str]] = {}
    for project in document["projects"]:
        if project["history_gap"]:
            gaps.setdefault(project["history_gap"], []).append(words.short_path(project["repo"]))
    for gap, projects in gaps.items():
        yield plain(f"{', '.join(projects)}: {gap}")
    for error in document["errors"]:
        where = plain(words.short_path(error["file"] or error["project"]))
        yield f"{look.paint('Error:', 'stale')} {where}: {plain(error['message'])}"


def _few_names(code: str, notes: list[NoteEntry]) -> str:
    having = [note for note in notes if any(p["code"] == code for p in note["problems"])]
    if code == "orphaned":  # nothing else in the output would say which repositories
        return f": {', '.join(dict.fromkeys(words.short_path(n['project']) for n in having))}"
    names = [note["file"].rpartition("/")[2] for note in having]
    return f": {', '.join(names)}" if len(names) <= _MOST_NAMES else ""


def _footer(document: Document, look: Look) -> Iterator[str]:
    folders = [Path(folder) for p in document["projects"] if (folder := p["detail"]["folder"])]
    if not folders or not look.footer:
        return
    report = (folders[0] if len(folders) == 1 else folders[0].parent) / REPORT
    yield plain(f"Report: {words.short_path(report)}")
    notes = document["notes"]
    hints = []
    if any(note["freshness"] == "stale" for note in notes):
        hints.append("verify-memory explain ID, fix, review or dismiss ID")
    if not look.verbose and any(n["problems"] or n["detail"]["counts"]["suspect"] for n in notes):
        hints.append("--verbose lists suspect claims and problems")
    if hints:
        yield look.paint(f"Next: {'; '.join(hints)}", "dim")
