"""What is known of a note before the network, the clock or the machine is asked, and its cache."""

from __future__ import annotations

import os
import unicodedata
from dataclasses import replace
from datetime import datetime

import msgspec

from verifier.filetypes import extension, stem
from verifier.identity import stable_id
from verifier.masking.results import masked_result, secrets_of
from verifier.model import (
    Claim,
    Evidence,
    Kind,
    Note,
    NoteRefusedError,
    Problem,
    Result,
    Verdict,
    Written,
)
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
    # Files outside git's view that an answer rests on, and whether each existed.
    witnesses: dict[str, bool]


def finished(question: Open, answer: Evidence, note: Note) -> Result:
    # The fields may quote the note.
    claim: Claim = replace(question.claim, fields=None, kind=answer.kind or question.claim.kind)
    return masked_result(Result(question.id, claim, answer, question.written), note.text)


def may_be_cached(note: Note) -> bool:
    return not secrets_of(note.text).lines  # a secret is not copied to disk


class _Entry(msgspec.Struct, array_like=True):
    settled: Settled
    prose_edits: dict[str, str]  # as they were then


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _may_rest_on(paths: set[str], note: Note, found: Settled) -> bool:
    """Markdown proves no name, so its content counts only for a note that names the file, or that
    names a vanished file or folder whose successor it may be."""
    results = [result for result in found.results if result.claim.kind is Kind.PATH]
    said = _folded(" ".join([note.file, note.text, *(result.claim.target for result in results)]))
    return any(_folded(stem(path)) in said for path in paths) or any(
        result.evidence.verdict is not Verdict.FRESH
        and extension(result.claim.target) in ("", "md", "mdc")
        for result in results
    )


class SettledNotes:
    def __init__(self, context: Context) -> None:
        self._context = context
        repository, settings = context.repository, context.settings
        self._cache = repository.caches["verdicts"] if repository else None
        self._edits = repository.prose_edits if repository else {}
        self._world = stable_id(
            repository.fingerprint if repository else "",
            context.project.key,
            repr((settings.path_map, settings.ignore_claims, os.path.expanduser("~"))),
        )

    def _stamp(self, note: Note) -> bytes:
        recall = self._context.recall
        facts = (note.digest, note.mtime, note.role, note.folder, recall.confirmed.get(note.file))
        return stable_id(self._world, repr(facts), recall.dates_stamp.get(note.file, "")).encode()

    def get(self, note: Note) -> Settled | None:
        stored = self._cache.get(stable_id(note.file)) if self._cache else None
        if stored is None or stored[:12] != self._stamp(note):
            return None
        entry = msgspec.msgpack.decode(memoryview(stored)[12:], type=_Entry)
        found, edited = entry.settled, entry.prose_edits.items() ^ self._edits.items()
        if edited and _may_rest_on({path for path, _ in edited}, note, found):
            return None
        unchanged = all(os.path.lexists(path) == seen for path, seen in found.witnesses.items())
        return found if unchanged else None

    def put(self, note: Note, found: Settled | NoteRefusedError) -> None:
        if self._cache and isinstance(found, Settled) and may_be_cached(note):
            try:
                encoded = msgspec.msgpack.encode(_Entry(found, self._edits))
            except UnicodeEncodeError:  # a file name that is not UTF-8
                return
            self._cache.put(stable_id(note.file), self._stamp(note) + encoded)
