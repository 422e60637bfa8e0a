"""GitHub Actions workflow commands, which become annotations on the notes' lines."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from verifier.report import words
from verifier.report.document import Document, NoteEntry, claims_by_note
from verifier.report.escape import plain

_COMMANDS = {"stale": "error", "suspect": "warning"}


def render(document: Document) -> str:
    return "".join(f"{line}\n" for line in _lines(document))


def _lines(document: Document) -> Iterator[str]:
    for error in document["errors"]:
        where = error["file"] or error["project"]
        yield _command("error", f"{where}: {error['message']}", title="Not checked")
    for note, claims in claims_by_note(document):
        for claim in claims:
            if command := _COMMANDS.get(claim["verdict"]):
                finding = words.finding(claim, document["checked_at"])
                yield _command(
                    command,
                    f"{claim['text']}: {finding} [{claim['id']}]",
                    file=_workspace_path(note),
                    line=claim["line"],
                    col=claim["column"],
                    endColumn=claim["column"] + len(claim["text"]) - 1,
                    title=f"{claim['verdict'].capitalize()} {claim['kind']} in a note",
                )
    for gap in dict.fromkeys(project["history_gap"] for project in document["projects"]):
        if gap:
            yield _command("notice", gap, title="Missing history")
    for code, phrase in words.problem_summary(document["notes"]):
        yield _command("notice", phrase, title=code)
    yield " · ".join(words.summary(document["notes"]))


def _workspace_path(note: NoteEntry) -> str:
    """GitHub counts from the workspace, and the project may be a folder inside it."""
    workspace, path = os.environ.get("GITHUB_WORKSPACE"), Path(note["detail"]["path"])
    if workspace and path.is_relative_to(root := Path(workspace).resolve()):
        return path.relative_to(root).as_posix()
    return note["file"]


def _command(name: str, message: str, **properties: object) -> str:
    fields = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{name} {fields}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return plain(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
