"""Masks what a result quotes, knowing the whole note that it comes from."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from verifier.masking import MASK, hidden_spans, mask, shapes
from verifier.model import Result

_MOST_VALUES_FOLLOWED = 500  # beyond their own lines


class NoteSecrets:
    """A table row or a message no longer shows the label that marks a value in its note."""

    def __init__(self, note_text: str) -> None:
        self._by_line: dict[int, list[tuple[range, str]]] = {}
        distinctive: dict[str, None] = {}
        line, position = 1, 0
        for start, end in hidden_spans(note_text):
            line += note_text.count("\n", position, start)
            position, column = start, start - note_text.rfind("\n", 0, start)
            for number, value in enumerate(note_text[start:end].split("\n"), line):
                columns = range(column, column + len(value))
                self._by_line.setdefault(number, []).append((columns, value))
                if len(value) >= 6 and not shapes.is_plain(value):
                    distinctive[value] = None
                column = 1
        self.distinctive = list(distinctive)[:_MOST_VALUES_FOLLOWED]

    @property
    def lines(self) -> Collection[int]:
        """Those that hold something to hide."""
        return self._by_line.keys()

    def covers(self, line: int, column: int, length: int) -> bool:
        """Whether that stretch of the note is a secret, or a part of one."""
        hidden = self._by_line.get(line, ())
        return any(column in columns and column + length <= columns.stop for columns, _ in hidden)

    def mask(self, text: str, line: int) -> str:
        """`text` was taken from that line, or says something about it."""
        text = mask(text)
        for value in self.distinctive:
            text = text.replace(value, MASK)
        for _, value in self._by_line.get(line, ()):
            # A plain word such as "postgres" is a secret only in its place, here a table's cell.
            if value and value in text and ("|" in text or not shapes.is_plain(value)):
                text = re.sub(rf"(?<![\w./-]){re.escape(value)}(?![\w/-]|\.\w)", MASK, text)
        return text

    def mask_reference(self, text: str, line: int, column: int) -> str:
        """`text` stands at that place, where it may be a part of a secret or hold a part of one."""
        for columns, _ in reversed(self._by_line.get(line, ())):
            start, end = max(0, columns.start - column), columns.stop - column
            if end > 0 and start < len(text):
                text = text[:start] + MASK + text[end:]
        return self.mask(text, line)


secrets_of = lru_cache(maxsize=256)(NoteSecrets)


def masked_result(result: Result, note_text: str) -> Result:
    claim, evidence, secrets = result.claim, result.evidence, secrets_of(note_text)
    text = secrets.mask_reference(claim.text, claim.line, claim.column)
    sentence = secrets.mask(claim.sentence, claim.line)
    if text == claim.text and text in claim.sentence and text not in sentence:
        text = MASK  # its label stands on another line of the sentence

    def hidden(said: str) -> str:
        return secrets.mask(
            said if text == claim.text else said.replace(claim.text, text), claim.line
        )

    commit = evidence.broke_at
    cue = hidden(claim.cue)
    if (text, sentence, cue) != (claim.text, claim.sentence, claim.cue):
        target = hidden(claim.target) if text == claim.text else text
        claim = replace(claim, text=text, target=target, sentence=sentence, cue=cue, near=())
    # `fix` must never write a mask, nor look for one.
    is_writable = (
        text == result.claim.text and hidden(evidence.replacement or "") == evidence.replacement
    )
    evidence = replace(
        evidence,
        message=hidden(evidence.message),
        suggestion=evidence.suggestion and hidden(evidence.suggestion),
        replacement=evidence.replacement if is_writable else None,
        found_at=evidence.found_at and hidden(evidence.found_at),
        looked=tuple(map(hidden, evidence.looked)),
        broke_at=commit and commit._replace(subject=hidden(commit.subject)),
    )
    return replace(result, claim=claim, evidence=evidence)
