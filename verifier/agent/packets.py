"""`review_packet`: what a model needs to judge whether a passage's prose still holds."""

from __future__ import annotations

import json
from typing import Annotated, NotRequired, cast

from pydantic import Field
from typing_extensions import TypedDict

from verifier.agent import answers
from verifier.agent.queries import File, Offset
from verifier.agent.workspace import Workspace, entry_of
from verifier.report.document import NoteEntry, ProblemEntry
from verifier.report.escape import plain
from verifier.report.passages import passage_at
from verifier.report.words import SHORT_ID

_SMALLEST, _USUAL, _LARGEST = 4_000, 12_000, 40_000
_PASSAGE_LINES = 12


class Quoted(TypedDict):
    passage: list[str]
    evidence: str
    commits: list[str]
    hunks: list[list[str]]  # each starts with its place in today's code


class Changed(TypedDict):
    id: str
    line: int
    age_days: int
    score: float
    quoted: Quoted


class Packet(TypedDict):
    notice: str
    file: str
    coverage: dict[str, int]
    passages: list[Changed]
    next_offset: NotRequired[int]


def review_packet(
    workspace: Workspace,
    file: File,
    offset: Offset = 0,
    max_characters: Annotated[int, Field(ge=_SMALLEST, le=_LARGEST)] = _USUAL,
) -> Packet:
    """Get the passages of a note whose code changed after they were written, the likeliest to be
    wrong first, each with its commits and hunks. Their references hold, so judge the prose: rewrite
    it with edit_note, or dismiss its id. `coverage` counts the note's passages by state. The answer
    has at most `max_characters` as compact JSON."""
    note = workspace.note(file, workspace.notes())
    entry = entry_of(note, workspace.check([note]))
    changed = [problem for problem in entry["problems"] if problem["code"] == "code-changed"]
    changed.sort(key=lambda problem: -problem["grounds"]["score"])
    lines = answers.masked_lines(note)
    packet: Packet = {
        "notice": answers.NOTICE,
        "file": plain(note.file),
        "coverage": cast("dict[str, int]", entry["coverage"]),
        "passages": [],
        "next_offset": len(changed),
    }
    for index, problem in enumerate(changed[offset:], offset):
        item = _changed(problem, entry, lines)
        shown = [hunk for each in packet["passages"] for hunk in each["quoted"]["hunks"]]
        hunks = item["quoted"]["hunks"]
        hunks[:] = [[hunk[0], "(as above)"] if hunk in shown else hunk for hunk in hunks]
        packet["passages"].append(item)
        if _size(packet) > max_characters and index > offset:
            return {**packet, "passages": packet["passages"][:-1], "next_offset": index}
        quoted = item["quoted"]
        for part in (quoted["hunks"], quoted["commits"], quoted["passage"]):  # too large alone
            while part and _size(packet) > max_characters:
                part.pop()
    del packet["next_offset"]
    return packet


def _size(packet: Packet) -> int:
    return len(json.dumps(packet, ensure_ascii=False, separators=(",", ":")))


def _changed(problem: ProblemEntry, note: NoteEntry, lines: list[str]) -> Changed:
    grounds, line = problem["grounds"], problem["line"]
    passage = passage_at(note["passages"], line)
    first, last = (passage["line"], passage["end_line"]) if passage else (line, line)
    first = max(first, line - _PASSAGE_LINES // 2)
    return {
        "id": problem["id"],
        "line": line,
        "age_days": (passage or note)["age_days"],
        "score": grounds["score"],
        "quoted": {
            "passage": [answers.quote(text) for text in lines[first - 1 : last][:_PASSAGE_LINES]],
            "evidence": answers.quote(problem["message"]),
            "commits": [
                answers.quote(f"{c['commit'][:SHORT_ID]} {c['date']} {c['subject']}")
                for c in grounds["commits"]
            ],
            "hunks": [
                [answers.quote(row) for row in (f"{h['path']}:{h['line']}", *h["diff"].split("\n"))]
                for h in grounds["hunks"]
            ],
        },
    }
