"""`duplicate`: notes that share a name, or nearly all of their text."""

from __future__ import annotations

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator

from verifier.health.survey import Finding, Survey, body_of
from verifier.lazy_regex import lazy
from verifier.model import Note, Role
from verifier.repo.cache import Cache

_SHARED = 0.8  # of the longer note's three-word phrases
_MIN_PHRASES = 8
_SKETCH = 16  # lowest hashes kept of a note; a duplicate shares about 13
_VOTES = 4
# These two keep the work linear when many notes are filled in from one template.
_BUCKET = 8
_COMPARED = 3
_CJK = lazy("[\u3040-\u30ff\u4e00-\u9fff]")


def find(survey: Survey) -> Iterator[Finding]:
    # Each agent reads only its own folder, so a copy in another folder is no duplicate.
    for members in survey.folders.values():
        by_name: dict[str, Note] = {}
        texts = _Texts(survey.cache)
        for note in members:
            if note.role is not Role.NOTE:
                continue
            name = (note.frontmatter.name or "").casefold().replace("-", "_")
            first = by_name.setdefault(name, note) if name else note
            if first is not note:
                message = f'has the same name, "{note.frontmatter.name}", as {_name(first)}'
                yield Finding(note, "duplicate", 1, message, first.file)
            elif original := texts.add(note):
                message = f"has nearly the same text as {_name(original)}"
                yield Finding(note, "duplicate", 1, message, original.file)


class _Texts:
    """Compares a note only with earlier ones that share several of its lowest hashes."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._notes: list[Note] = []
        self._buckets: defaultdict[int, list[int]] = defaultdict(list)

    def add(self, note: Note) -> Note | None:
        """The earlier note that this one repeats."""
        sketch = self._cache.remember(
            f"sketch {note.digest}", list[int], lambda: self._sketch(note)
        )
        buckets = [self._buckets[value] for value in sketch]
        votes = Counter(number for bucket in buckets for number in bucket)
        for number, shared in votes.most_common(_COMPARED):
            other = self._notes[number]
            if shared >= _VOTES and self._are_alike(note, other):
                return other
        for bucket in buckets:
            if len(bucket) < _BUCKET:
                bucket.append(len(self._notes))
        self._notes.append(note)
        return None

    def _sketch(self, note: Note) -> list[int]:
        phrases = _phrases(body_of(note))
        return sorted(phrases)[:_SKETCH] if len(phrases) >= _MIN_PHRASES else []

    def _are_alike(self, *pair: Note) -> bool:
        def compare() -> bool:
            one, other = (_phrases(body_of(note)) for note in pair)
            return len(one & other) >= _SHARED * max(len(one), len(other))

        return self._cache.remember(f"alike {pair[0].digest} {pair[1].digest}", bool, compare)


def _phrases(text: str) -> set[int]:
    spaced = text if text.isascii() else _CJK.sub(r" \g<0> ", text)
    words = list(map(zlib.crc32, spaced.lower().encode().split()))
    # Unlike that of strings, the hash of integers is the same in every run.
    return set(map(hash, zip(words, words[1:], words[2:], strict=False)))


def _name(note: Note) -> str:
    inside = note.folder and note.path.is_relative_to(note.folder)
    return note.path.relative_to(note.folder).as_posix() if inside and note.folder else note.file
