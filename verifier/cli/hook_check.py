"""The hook's second process: checks one note live, and prints what the agent should know."""

from __future__ import annotations

import argparse
import gc
import sys
from dataclasses import replace
from pathlib import Path

from verifier.cli import options
from verifier.memory.projects import USER_LEVEL, find_projects
from verifier.model import Project, UsageError
from verifier.report import words
from verifier.report.document import ClaimEntry
from verifier.report.escape import plain
from verifier.run import run
from verifier.settings import Settings

_MOST_REFERENCES = 4  # five lines with the heading
_LONGEST_LINE = 300


def stale_claims(note: Path, cwd: Path, settings: Settings) -> list[ClaimEntry]:
    """Empty for a file that `now` would not take for a note."""
    for project in _projects_that_may_hold(note, cwd, settings):
        try:
            document = run(settings, record=False, only_notes=[note], projects=[project]).document
        except UsageError:  # not among this project's notes
            continue
        if document["notes"]:
            return [claim for claim in document["claims"] if claim["verdict"] == "stale"]
    return []


def _projects_that_may_hold(note: Path, cwd: Path, settings: Settings) -> list[Project]:
    """Memory outside any repository is checked against the work tree that the agent is in."""
    around_agent = find_projects(replace(settings, all=False), cwd)
    if USER_LEVEL in around_agent:  # the agent works outside any project
        around_agent = []
    if settings.repo or settings.memory:
        return around_agent
    [owner] = find_projects(replace(settings, all=False, memory=(note,)), Path(note.anchor))
    if owner.root is None:
        return [*around_agent, USER_LEVEL]
    around_note = find_projects(replace(settings, all=False, repo=owner.root), cwd)
    if note.is_relative_to(owner.root):
        return list(dict.fromkeys(around_note + around_agent))
    return list(dict.fromkeys(around_agent + around_note))


def briefing(note: Path, claims: list[ClaimEntry]) -> str:
    """Commit subjects stay out: they are other people's words, and this goes to a model."""
    by_reference: dict[tuple[str, str], list[ClaimEntry]] = {}
    for claim in claims:
        by_reference.setdefault((claim["text"], claim["message"]), []).append(claim)
    count = len(by_reference)
    cut = f" (the first {_MOST_REFERENCES} follow)" if count > _MOST_REFERENCES else ""
    lines = [
        f"verify-memory checked {note.name} against the repository just now"
        f" and found {words.plural(count, 'stale reference')}{cut}:"
    ]
    for same in list(by_reference.values())[:_MOST_REFERENCES]:
        claim, numbers = same[0], sorted({each["line"] for each in same})
        line = f"- line {', '.join(map(str, numbers[:5]))}: `{claim['text']}` {claim['message']}"
        if claim["broke_at"]:
            line += f" in {claim['broke_at']['commit'][: words.SHORT_ID]}"
        if claim["suggestion"] and claim["suggestion"] not in claim["message"]:
            line += f"; perhaps {claim['suggestion']}"
        lines.append(line)
    return "\n".join(plain(line)[:_LONGEST_LINE] for line in lines)


def main() -> None:
    gc.disable()  # the process is short-lived
    parser = argparse.ArgumentParser()
    parser.add_argument("note", type=Path)
    parser.add_argument("cwd", type=Path)
    options.add_common(parser)
    args = parser.parse_args()
    note = args.note.resolve()
    if claims := stale_claims(note, args.cwd, options.load_settings(args, offline=True)):
        sys.stdout.buffer.write(briefing(note, claims).encode())


if __name__ == "__main__":
    main()
