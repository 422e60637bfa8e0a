"""Which stale references can be rewritten, and what a note looks like afterwards."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from verifier.edit.backups import Backups
from verifier.edit.files import EditRefusedError
from verifier.masking import mask
from verifier.memory.decode import Edit, apply_edits, decode
from verifier.memory.load import read_file
from verifier.model import NoteRefusedError
from verifier.report import words
from verifier.report.document import ClaimEntry, NoteEntry
from verifier.report.formats.text import Look


@dataclass(frozen=True, slots=True)
class Fix:
    """The rewriting of one note."""

    note: NoteEntry
    claims: Sequence[ClaimEntry]
    old: bytes
    new: bytes

    def write(self, backups: Backups) -> None:
        backups.rewrite(Path(self.note["detail"]["path"]), self.note["file"], self.old, self.new)

    def diff(self, look: Look, today: str) -> Iterator[str]:
        """A unified diff with the evidence in each hunk's heading, and secrets masked."""
        file = self.note["file"]
        for sign, side in (("---", "a/"), ("+++", "b/")):
            yield look.paint(f"{sign} {'' if Path(file).is_absolute() else side}{file}", "bold")
        old, new = (decode(data).text.split("\n") for data in (self.old, self.new))
        reasons: dict[int, list[str]] = {}
        for claim in self.claims:
            reason = f"{claim['text']} {words.evidence(claim, today)}"
            reasons.setdefault(claim["line"], []).append(reason)
        for line, why in sorted(reasons.items()):
            yield look.paint(f"@@ -{line} +{line} @@ {'; '.join(dict.fromkeys(why))}", "dim")
            yield look.paint(f"-{mask(old[line - 1])}", "stale")
            yield look.paint(f"+{mask(new[line - 1])}", "fresh")


def is_fixable(claim: ClaimEntry) -> bool:
    replacement = claim["detail"]["replacement"]
    if claim["verdict"] != "stale" or not replacement or replacement == claim["text"]:
        return False
    # A file's new name can hold anything, and must not start a line or end a code span.
    return replacement.isprintable() and "`" not in replacement


def unattended(claims: Sequence[ClaimEntry]) -> list[ClaimEntry]:
    """The fixable claims of a note, less two on one line that would end up with the same name."""
    fixable = list(filter(is_fixable, claims))
    former_names: dict[tuple[int, str | None], set[str]] = {}
    for claim in fixable:
        former_names.setdefault(_outcome(claim), set()).add(claim["text"].removeprefix("./"))
    return [claim for claim in fixable if len(former_names[_outcome(claim)]) == 1]


def _outcome(claim: ClaimEntry) -> tuple[int, str | None]:
    return claim["line"], claim["detail"]["replacement"]


def read_as_checked(note: NoteEntry) -> bytes:
    try:
        data, _ = read_file(Path(note["detail"]["path"]))
    except NoteRefusedError as error:
        raise EditRefusedError(f"it {error}") from error
    if hashlib.sha256(data).hexdigest() != note["detail"]["digest"]:
        raise EditRefusedError("it changed since the check")
    return data


def plan(note: NoteEntry, claims: Sequence[ClaimEntry]) -> Fix:
    """Rewrites those of these fixable claims that fit. Raises EditRefusedError if none does."""
    old = read_as_checked(note)
    try:
        return Fix(note, claims, old, _rewritten(old, claims))
    except ValueError as error:
        refusal = EditRefusedError(str(error))
    # Two references overlap, or the note's encoding cannot hold a new name.
    fix = None
    for claim in claims:
        fitting = [*fix.claims, claim] if fix else [claim]
        try:
            fix = Fix(note, fitting, old, _rewritten(old, fitting))
        except ValueError:
            continue
    if fix is None:
        raise refusal
    return fix


def _rewritten(data: bytes, claims: Sequence[ClaimEntry]) -> bytes:
    edits = {
        Edit(claim["line"], claim["column"], claim["text"], replacement)
        for claim in claims
        if (replacement := claim["detail"]["replacement"])
    }
    return apply_edits(data, edits)
