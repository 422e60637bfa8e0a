"""The tools that change nothing. Their docstrings are what the model reads."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from verifier.agent import answers
from verifier.agent.answers import Explanation, Page
from verifier.agent.findings import findings_in
from verifier.agent.workspace import Workspace, entry_of, whole_id
from verifier.model import NoteRefusedError
from verifier.report import explanation
from verifier.report.formats.text import PLAIN

File = Annotated[str, Field(min_length=1, description="A note's `file`, or its path")]
Id = Annotated[str, Field(min_length=1, description="A finding's `id`")]
Offset = Annotated[int, Field(ge=0, description="The last answer's `next_offset`")]
Limit = Annotated[int, Field(ge=1, le=50)]
_PAGE = 20
_LINES_AROUND = 3


def check_text(
    workspace: Workspace,
    text: Annotated[str, Field(pattern=r"\S", description="Markdown; put names in backticks")],
    offset: Offset = 0,
) -> Page:
    """Check the paths, names, flags, commands and values in a text against the repository as it
    is now. Use it before you recommend something from memory, and before you save a note. What is
    not there is reported, whether or not it ever was. Prose itself is not judged."""
    with workspace.look() as live:
        try:
            draft = live.draft(text.encode("utf-8", "replace"))
        except NoteRefusedError as refusal:
            raise NoteRefusedError(f"`text` {refusal}") from refusal
        document = live.check([draft])
    return answers.page(document, findings_in(document, [draft]), offset, _PAGE)


def check_note(workspace: Workspace, file: File, offset: Offset = 0) -> Page:
    """Check one memory note or instruction file against the repository as it is now. Use it before
    you rely on the note. No findings means that its references hold, not that its prose is true."""
    note = workspace.note(file, workspace.notes())
    document = workspace.check([note])
    entry_of(note, document)
    return answers.page(document, findings_in(document, [note]), offset, _PAGE)


def list_findings(
    workspace: Workspace,
    verdict: Literal["stale", "suspect", "problem"] | None = None,
    offset: Offset = 0,
    limit: Limit = _PAGE,
) -> Page:
    """List what is wrong in this project's memory, with the evidence: stale claims, then suspect
    ones, then problems (doubtful passages before age and form); the surest and most often loaded
    first. After edits, start again from offset 0."""
    document = workspace.check()
    found = findings_in(document, workspace.notes())
    wanted = [finding for finding in found if verdict in (None, finding.severity)]
    return answers.page(document, wanted, offset, limit)


def explain(workspace: Workspace, id: Id) -> Explanation:
    """Show how a finding was read, where it was looked for, which commit broke it, and the lines
    around it in its note."""
    document = workspace.check()
    id = whole_id(id, document)
    [(file, line, text), *_] = [
        (claim["file"], claim["line"], explanation.of_claim(claim, document["projects"][0], PLAIN))
        for claim in document["claims"]
        if claim["id"] == id
    ] + [
        (entry["file"], problem["line"], explanation.of_problem(entry, problem, PLAIN))
        for entry in document["notes"]
        for problem in entry["problems"]
        if problem["id"] == id
    ]
    lines = answers.masked_lines(workspace.note(file, workspace.notes()))
    around = lines[max(0, line - 1 - _LINES_AROUND) : line + _LINES_AROUND]
    quoted = {
        "explanation": [answers.quote(row.strip()) for row in text.splitlines()],
        "lines_around": [answers.quote(each) for each in around],
    }
    return {"notice": answers.NOTICE, "quoted": quoted}
