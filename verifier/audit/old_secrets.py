"""Masks what a record of format 1 stored in clear, and finds what reached its audit log."""

from __future__ import annotations

from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from verifier.audit.entries import CheckedNote, ClaimEntry
from verifier.audit.files import ANNOTATIONS, AUDIT_LOG, REPORT
from verifier.audit.log import note_secrets_in_log
from verifier.masking import MASK, hidden_spans, mask
from verifier.masking.bare import bare_reference, without_query_values
from verifier.masking.results import NoteSecrets
from verifier.masking.shapes import is_like_password

if TYPE_CHECKING:
    from verifier.audit.store import Store

# The keys whose values quote a note, a commit or a person. Others hold ids, dates and files.
_QUOTING = frozenset(
    "text message suggestion subject reason sentence target cue found_at looked moved_to".split()
)


def clean(store: Store) -> None:
    known: dict[str, NoteSecrets] = {}
    for file, note in store.items("notes").items():
        known[file], cleaned = _cleaned_note(note)
        if cleaned != note:
            store.put("notes", file, cleaned)
            for name in (REPORT, ANNOTATIONS):  # the next run writes them again
                with suppress(OSError):
                    (store.folder / name).unlink()
    none = NoteSecrets("")

    def cleaned_entry(entry: Any) -> Any:
        return _masked(entry, known.get(entry["file"], none), entry["line"] or 0)

    for table in ("findings", "dismissals"):
        for id, entry in store.items(table).items():
            store.put(table, id, cleaned_entry(entry))
    for key in ("failures", "observations", "last_run"):
        if facts := store.get("facts", key):
            store.put("facts", key, _masked(facts, none, 0))
    for serial, change in store.changes().items():
        bare = cleaned_entry(change)
        bare["text"] = bare["text"] and bare_reference(bare["text"])
        bare["message"] = without_query_values(bare["message"])
        if bare != change:
            store.rewrite_change(serial, bare)
    _search_log(store, [value for secrets in known.values() for value in secrets.distinctive])


def _cleaned_note(note: CheckedNote) -> tuple[NoteSecrets, CheckedNote]:
    path, content = Path(note["path"]), b""
    with suppress(OSError):
        content = path.read_bytes() if path.is_file() else b""
    secrets = NoteSecrets(content.decode("utf-8-sig", "replace"))
    is_unchanged = sha256(content).hexdigest() == note["digest"]
    claims = [_cleaned_claim(claim, secrets, is_unchanged) for claim in note["claims"]]
    problems = [_masked(problem, secrets, problem["line"]) for problem in note["problems"]]
    return secrets, {**note, "claims": claims, "problems": problems}


def _cleaned_claim(claim: ClaimEntry, secrets: NoteSecrets, is_unchanged: bool) -> ClaimEntry:
    cleaned: ClaimEntry = _masked(claim, secrets, claim["line"])
    detail, text, sentence = cleaned["detail"], claim["text"], claim["detail"]["sentence"]
    if is_unchanged:
        cleaned["text"] = secrets.mask_reference(text, claim["line"], claim["column"])
    elif text in sentence and cleaned["text"] not in detail["sentence"]:
        cleaned["text"] = MASK  # the reference is itself part of a secret
    if not is_unchanged and "|" in sentence:  # nothing tells any more what its columns were
        if claim["verdict"] != "fresh" and not claim["broke_at"] and is_like_password(text):
            cleaned["text"] = MASK
        detail["sentence"] = cleaned["text"]
    if cleaned["text"] != text:
        detail["target"], detail["replacement"] = cleaned["text"], None
        cleaned["message"] = cleaned["message"].replace(text, cleaned["text"])
    elif detail["replacement"] and mask(detail["replacement"]) != detail["replacement"]:
        detail["replacement"] = None
    return cleaned


def _masked(value: Any, secrets: NoteSecrets, line: int, quotes: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _masked(each, secrets, line, key in _QUOTING) for key, each in value.items()}
    if isinstance(value, list):
        return [_masked(each, secrets, line, quotes) for each in value]
    return secrets.mask(value, line) if quotes and isinstance(value, str) else value


def _search_log(store: Store, values: list[str]) -> None:
    with suppress(OSError):
        log = (store.folder / AUDIT_LOG).read_bytes()
        lines = log.decode(errors="replace").replace("\\", "").split("\n")  # Markdown's escapes
        found = [
            number
            for number, line in enumerate(lines, 1)
            if line.startswith("- ") and (hidden_spans(line) or any(v in line for v in values))
        ]
        note_secrets_in_log(store, log, found)
