"""`missing-note`: an index that sends the agent to a note which is not there.

A link is a `path` claim. This is about names that stand bare or in backticks.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import PurePosixPath

from verifier.health.survey import Finding, Survey
from verifier.lazy_regex import lazy
from verifier.memory.projects import is_orphan
from verifier.memory.prose import prose_lines
from verifier.model import Note, Role, Stance, Verdict

_NAME = lazy(
    r"(?<![A-Za-z0-9_./\\~<>{}$@-])(?<![^*]\*)((?:\./)?(?:[A-Za-z0-9_-]++[./])+?md)(?![A-Za-z0-9_/])"
)
# What stands before a name that is an entry, rather than a word in a sentence about some file.
_LEADS_TO_ENTRY = lazy(
    r"(?i)(?:^[\s>*+\d.-]*|[:：|(（→>—–,、]|\s-|\b(?:see|read|details(?: are)? in|more in|notes in"
    r"|siehe|voir|ver|см\.)|[见見]|参照|참고)[\s*_`]*$"
)


def find(survey: Survey) -> Iterator[Finding]:
    if is_orphan(survey.project):  # any name may be a file of the lost repository
        return
    for index in survey.notes:
        if index.role is Role.INDEX and index.folder:
            absent = [(n, name) for n, name in _entries(index) if _is_absent(name, index, survey)]
            for line, name in _said_to_exist(absent, index, survey) if absent else ():
                message = f"names {name}, and there is no such note"
                yield Finding(index, "missing-note", line, message, name)


def _entries(index: Note) -> Iterator[tuple[int, str]]:
    for number, line in prose_lines(index):
        if ".md" in line and "](" not in line and "[[" not in line:  # else it describes an entry
            for match in _NAME.finditer(line):
                before = line[max(0, match.start() - 40) : match.start()]
                if match[1].endswith(".md") and _LEADS_TO_ENTRY.search(before):
                    yield number, match[1]


def _is_absent(name: str, index: Note, survey: Survey) -> bool:
    path, root = PurePosixPath(name), survey.project.root
    beside = index.path.parent / path
    if path.stem.isupper() or "YYYY" in name or not os.path.isdir(beside.parent):
        return False  # README.md, a pattern, or a path into some other tree
    on_disk = os.path.lexists(beside) or (root is not None and os.path.lexists(root / path))
    return not on_disk and path.name not in survey.file_names


def _said_to_exist(
    names: list[tuple[int, str]], index: Note, survey: Survey
) -> list[tuple[int, str]]:
    """Without those that have a verdict of their own, or that the line tells as past or plan."""
    from verifier.reading.claims import claims_of

    report = survey.reports.get(index.file)
    if report is None:
        return []
    judged = [r.claim for r in report.results if r.evidence.verdict is not Verdict.UNKNOWN]
    excused = [claim for claim in claims_of(index, ()) if claim.stance is not Stance.CURRENT]
    settled = {(claim.line, claim.text) for claim in (*judged, *excused)}
    return [entry for entry in names if entry not in settled]
