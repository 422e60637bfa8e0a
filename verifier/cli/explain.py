"""`verify-memory explain`."""

from __future__ import annotations

import argparse
import re
from typing import TYPE_CHECKING

from verifier.cli import options

if TYPE_CHECKING:
    from verifier.report.document import Document, NoteEntry
    from verifier.report.formats.text import Look

_ID = re.compile(r"\[?[0-9a-fA-F]{1,12}\]?")
_PLACE = re.compile(r"(?P<note>.*?)(?::(?P<line>\d+)(?::\d+)?)?", re.DOTALL)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "what", metavar="ID|NOTE[:LINE]", help="a claim or problem, a line, or a whole note"
    )
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    from verifier.cli import terminal
    from verifier.model import UsageError
    from verifier.report.formats.text import Look
    from verifier.run import run as check
    from verifier.run.recorded import last_result

    settings, look = options.load_settings(args), Look(terminal.wants_colour())
    try:
        note, text = _explain(args.what, last_result(settings), look)
        current = bool(_ID.fullmatch(args.what)) or _is_unchanged(note)
    except UsageError:
        current = False
    if not current:  # never checked or edited since: look now, and record nothing
        with terminal.progress() as progress:
            outcome = check(settings, record=False, progress=progress)
        _, text = _explain(args.what, outcome.document, look)
    terminal.show(text)
    return 0


def _explain(what: str, document: Document, look: Look) -> tuple[NoteEntry, str]:
    from verifier.report import explanation
    from verifier.report.document import claims_by_note
    from verifier.run import lookup

    today, pairs = document["checked_at"], claims_by_note(document)
    projects = {project["repo"]: project for project in document["projects"]}
    id = line = named = None
    if _ID.fullmatch(what) and not lookup.notes_named(what, document):
        id = lookup.whole_id(what, lookup.every_id(document))
    elif place := _PLACE.fullmatch(what):
        named, line = lookup.one_note(place["note"], document), place["line"] and int(place["line"])

    for note, claims in pairs:
        if named is not None and note is not named:
            continue
        if id is None and line is None:
            return note, explanation.of_note(note, claims, look, today)
        parts = [
            explanation.of_claim(claim, projects[claim["project"]], look)
            for claim in claims
            if claim["id"] == id or claim["line"] == line
        ] + [
            explanation.of_problem(note, problem, look)
            for problem in note["problems"]
            if problem["id"] == id or problem["line"] == line
        ]
        if parts or named:
            return note, "\n".join(parts) or f"Nothing on line {line} was read as a reference.\n"
    raise AssertionError(f"{what} was found, but in no note")


def _is_unchanged(note: NoteEntry) -> bool:
    import hashlib
    from pathlib import Path

    path = Path(note["detail"]["path"])
    try:
        content = path.read_bytes() if path.is_file() else b""
    except OSError:
        return False
    return hashlib.sha256(content).hexdigest() == note["detail"]["digest"]
