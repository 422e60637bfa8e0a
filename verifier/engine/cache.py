"""What is known of a note before the network, the clock or the machine is asked, and its cache."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import msgspec

from verifier.identity import stable_id
from verifier.masking.results import masked_result, secrets_of
from verifier.model import (
    Claim,
    DatedPassage,
    Evidence,
    Note,
    Problem,
    Result,
    Written,
)
from verifier.repo.changed import State, StoredKeys, state_of, touched_between
from verifier.repo.lookups import EVERYTHING, Key
from verifier.repo.repository import Repository
from verifier.resolve.context import Context


class Open(msgspec.Struct, frozen=True):
    """A claim that still needs its answer."""

    id: str
    claim: Claim
    written: Written


class Settled(msgspec.Struct, frozen=True):
    last_edit: datetime
    results: list[Result]
    open: list[Open]
    problems: list[Problem]
    passages: list[DatedPassage]
    # Files outside git's view that an answer rests on, and whether each existed.
    witnesses: dict[str, bool]


def finished(question: Open, answer: Evidence, note: Note) -> Result:
    # The fields may quote the note.
    claim: Claim = replace(question.claim, fields=None, kind=answer.kind or question.claim.kind)
    return masked_result(Result(question.id, claim, answer, question.written), note.text)


def _would_leak(note: Note, found: Settled, stored: bytes) -> bool:
    """Results are masked already. Open claims are as the note has them."""
    secrets = secrets_of(note.text)
    claims = [question.claim for question in found.open] if secrets.lines else []
    return any(
        claim.line in secrets.lines or secrets.mask(claim.sentence, claim.line) != claim.sentence
        for claim in claims
    ) or _holds_any(stored, secrets.distinctive)


def _holds_any(stored: bytes, values: Iterable[str]) -> bool:
    return any(value.encode(errors="replace") in stored for value in values)


class _Entry(msgspec.Struct, array_like=True):
    stamp: str  # of all that the result rests on, the repository aside
    token: bytes  # that its result starts with, since another run may have stored its own
    keys: StoredKeys


class _Index(msgspec.Struct, array_like=True):
    """The results that hold in one state of the repository."""

    state: State
    entries: dict[str, _Entry]


class NoteCache:
    def __init__(self, context: Context, repository: Repository) -> None:
        self._context = context
        self._secrets: set[str] = set()  # of the notes so far, whose keys a later one may inherit
        settings = context.settings
        repository.review_damage()
        self._cache = repository.caches[f"notes {context.project.key} {repository.ref}"]
        self._setting = repr((settings.path_map, settings.ignore_claims, os.path.expanduser("~")))
        earlier = self._cache.load("index", _Index)
        self._index = _Index(state_of(repository, earlier.state if earlier else None), {})
        self._changed = earlier is None or earlier.state != self._index.state
        if earlier and not self._changed:
            self._index = earlier
        elif earlier and (touched := touched_between(earlier.state, self._index.state, repository)):
            entries = earlier.entries.items()
            self._index.entries = {name: e for name, e in entries if not touched.any_of(e.keys)}

    def _stamp(self, note: Note) -> str:
        recall = self._context.recall
        facts = (note.digest, note.mtime, note.role, note.folder, recall.confirmed.get(note.file))
        return stable_id(self._setting, repr(facts), recall.dates_stamp.get(note.file, ""))

    def get(self, notes: Sequence[Note]) -> Iterator[tuple[str, Settled]]:
        """The results that still hold, by file."""
        named = {stable_id(note.file): note for note in notes}
        entries = {
            name: entry
            for name, note in named.items()
            if (entry := self._index.entries.get(name)) and entry.stamp == self._stamp(note)
        }
        for name, stored in zip(entries, self._cache.get_all(list(entries)), strict=True):
            token = entries[name].token
            if stored and stored.startswith(token):
                found = msgspec.msgpack.decode(memoryview(stored)[len(token) :], type=Settled)
                if all(os.path.lexists(path) == seen for path, seen in found.witnesses.items()):
                    yield named[name].file, found

    def put(self, note: Note, found: Settled, keys: set[Key]) -> None:
        name, entry = (
            stable_id(note.file),
            _Entry(self._stamp(note), os.urandom(8), StoredKeys.of(keys)),
        )
        self._secrets.update(secrets_of(note.text).distinctive)
        if self._secrets and _holds_any(
            msgspec.msgpack.encode(entry.keys.wildcards), self._secrets
        ):
            entry.keys = StoredKeys.of({EVERYTHING})
        with suppress(UnicodeEncodeError):  # a file name that is not UTF-8
            encoded = msgspec.msgpack.encode(found)
            if not _would_leak(note, found, encoded):
                self._cache.put(name, entry.token + encoded)
                self._index.entries[name] = entry
                self._changed = True

    def save(self) -> None:
        if self._changed:
            self._cache.put("index", msgspec.msgpack.encode(self._index))
