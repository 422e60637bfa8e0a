"""What a commit only moved into a new file is still what the program does."""

from __future__ import annotations

from posixpath import commonpath

from verifier.engine.changed import terms
from verifier.engine.changed.subjects import Subject
from verifier.filetypes import Standing, standing
from verifier.repo.code import Code

_MOST_COMMITS = 30
_MOST_FILES = 30


def extracted(subject: Subject, keys: set[str], code: Code) -> set[str]:
    """Those of the terms that stand today in a file which a commit to the subject created."""
    created = [
        change.path
        for edit in subject.commits[:_MOST_COMMITS]
        for change in edit.revision.changes
        if not change.old and standing(change.path) is Standing.SOURCE
    ]
    created.sort(key=lambda path: -len(commonpath([path, subject.path])))  # nearest first
    found: set[str] = set()
    for content in map(code.content, created[:_MOST_FILES]):
        found |= keys & (terms.of_code(content) | terms.numbers_in(content))
    return found
