"""`duplicate`: notes that share a name, or nearly all of their text."""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from heapq import nsmallest

from verifier.health.survey import Finding, Survey, body_of
from verifier.model import Note, Role

_SHARED = 0.8  # of the longer note's three-word phrases
_MIN_PHRASES = 12
_SKETCH = 6  # two notes that share 80% miss each other's six lowest hashes once in 100,000 times
_BUCKET = 8  # a phrase in more notes than this is boilerplate; it keeps the work linear
_CJK = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")


def find(survey: Survey) -> Iterator[Finding]:
    notes = [note for note in survey.notes if note.role is Role.NOTE and note.folder]
    by_name: dict[object, Note] = {}
    # Each agent reads only its own folder, so a copy in another folder is no duplicate.
    buckets: defaultdict[object, list[tuple[Note, set[int]]]] = defaultdict(list)
    for note in notes:
        name = (note.frontmatter.name or "").casefold().replace("-", "_")
        first = by_name.setdefault((note.folder, name), note) if name else note
        if first is not note:
            message = f'has the same name, "{note.frontmatter.name}", as {_name(first)}'
            yield Finding(note, "duplicate", 1, message, first.file)
        elif original := _original(note, buckets):
            message = f"has nearly the same text as {_name(original)}"
            yield Finding(note, "duplicate", 1, message, original.file)


def _original(note: Note, buckets: defaultdict[object, list[tuple[Note, set[int]]]]) -> Note | None:
    """Compares only with earlier notes that share one of this note's lowest hashes."""
    phrases = _phrases(body_of(note))
    if len(phrases) < _MIN_PHRASES:
        return None
    mine = [buckets[note.folder, value] for value in nsmallest(_SKETCH, phrases)]
    candidates = {other.file: (other, theirs) for bucket in mine for other, theirs in bucket}
    for other, theirs in candidates.values():
        if len(phrases & theirs) >= _SHARED * max(len(phrases), len(theirs)):
            return other
    for bucket in mine:
        if len(bucket) < _BUCKET:
            bucket.append((note, phrases))
    return None


def _phrases(text: str) -> set[int]:
    spaced = text if text.isascii() else _CJK.sub(r" \g<0> ", text)
    words = list(map(zlib.crc32, spaced.lower().encode().split()))
    # Unlike that of strings, the hash of integers is the same in every run.
    return set(map(hash, zip(words, words[1:], words[2:], strict=False)))


def _name(note: Note) -> str:
    inside = note.folder and note.path.is_relative_to(note.folder)
    return note.path.relative_to(note.folder).as_posix() if inside and note.folder else note.file
