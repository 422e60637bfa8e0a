"""GitHub Actions workflow commands, which become annotations on the notes' lines."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from verifier.report import words
from verifier.report.document import Document, NoteEntry, claims_by_note
from verifier.report.escape import plain
from verifier.report.formats.checkout_paths import place_of
from verifier.report.passages import casts_doubt

_LEVELS = {"stale": "error", "suspect": "warning"}
_SHOWN_PER_LEVEL = 10  # in one step


class _Annotation(NamedTuple):
    level: str
    message: str
    properties: Mapping[str, object]


def render(document: Document) -> str:
    return "".join(f"{line}\n" for line in _lines(document))


def _lines(document: Document) -> Iterator[str]:
    annotations = list(_annotations(document))
    counts = Counter(annotation.level for annotation in annotations)
    if max(counts.values(), default=0) > _SHOWN_PER_LEVEL:
        counts["notice"] += 1  # this one, which comes first so that it is shown
        hidden = " and ".join(
            words.plural(count - _SHOWN_PER_LEVEL, f"more {level}")
            for level, count in counts.items()
            if count > _SHOWN_PER_LEVEL
        )
        message = f"GitHub shows {_SHOWN_PER_LEVEL} of each level. This step's log has {hidden}."
        annotations.insert(0, _Annotation("notice", message, {"title": "More findings"}))
    seen = Counter[str]()
    for level, message, properties in annotations:
        seen[level] += 1
        if seen[level] > _SHOWN_PER_LEVEL and "file" in properties:  # the log omits the properties
            message = f"{properties['file']}:{properties['line']}: {message}"
        yield _command(level, message, properties)
    yield " · ".join(words.summary(document["notes"]))
    if coverage := words.coverage(document["notes"]):
        yield coverage


def _annotations(document: Document) -> Iterator[_Annotation]:
    for error in document["errors"]:
        where = error["file"] or error["project"]
        yield _Annotation("error", f"{where}: {error['message']}", {"title": "Not checked"})
    roots = {project["repo"]: project["detail"]["root"] for project in document["projects"]}
    for note, claims in claims_by_note(document):
        file = _workspace_path(note) or place_of(note, roots.get(note["project"])).file
        for claim in claims:
            if level := _LEVELS.get(claim["verdict"]):
                finding = words.finding(claim, document["checked_at"])
                properties = {
                    "file": file,
                    "line": claim["line"],
                    "col": claim["column"],
                    "endColumn": claim["column"] + len(claim["text"]) - 1,
                    "title": f"{claim['verdict'].capitalize()} {claim['kind']} in a note",
                }
                yield _Annotation(level, f"{claim['text']}: {finding} [{claim['id']}]", properties)
        for problem in filter(casts_doubt, note["problems"]):
            place = {"file": file, "line": problem["line"], "title": problem["code"]}
            yield _Annotation("warning", f"{problem['message']} [{problem['id']}]", place)
    for gap in dict.fromkeys(project["history_gap"] for project in document["projects"]):
        if gap:
            yield _Annotation("notice", gap, {"title": "Missing history"})
    for code, phrase in words.problem_summary(document["notes"]):
        yield _Annotation("notice", phrase, {"title": code})


def _workspace_path(note: NoteEntry) -> str | None:
    """GitHub counts from the workspace, and the project may be a folder inside it."""
    workspace, path = os.environ.get("GITHUB_WORKSPACE"), Path(note["detail"]["path"])
    if workspace and path.is_relative_to(root := Path(workspace).resolve()):
        return path.relative_to(root).as_posix()
    return None


def _command(name: str, message: str, properties: Mapping[str, object]) -> str:
    fields = ",".join(
        f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{name} {fields}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return plain(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))
