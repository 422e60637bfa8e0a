"""A passage's own words, which the record does not keep."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path

from verifier.masking import hidden_spans, hide
from verifier.memory.decode import decode
from verifier.memory.load import read_file
from verifier.model import NoteRefusedError
from verifier.report.document import NoteEntry
from verifier.report.passages import passage_at

_LONGEST = 1200  # characters


def quotes_by_problem(note: NoteEntry) -> dict[str, str]:
    """By id, for problems about the code: masked, on one line. None once the note has changed."""
    problems = [problem for problem in note["problems"] if "grounds" in problem]
    text = _as_checked(note) if problems else None
    if text is None:
        return {}
    lines, hidden, quotes = text.split("\n"), hidden_spans(text), {}
    for problem in problems:
        if passage := passage_at(note["passages"], problem["line"]):
            start = sum(len(line) + 1 for line in lines[: passage["line"] - 1])
            end = start + len("\n".join(lines[passage["line"] - 1 : passage["end_line"]]))
            quote = " ".join(masked_part(text, start, end, hidden).split())
            quotes[problem["id"]] = quote[:_LONGEST] + "…" * (len(quote) > _LONGEST)
    return quotes


def masked_part(text: str, start: int, end: int, hidden: Iterable[tuple[int, int]]) -> str:
    """`hidden` is that of the whole text, since a secret's label may stand outside the part."""
    inside = [(max(0, a - start), b - start) for a, b in hidden if start < b and a < end]
    return hide(text[start:end], inside)


def _as_checked(note: NoteEntry) -> str | None:
    try:
        data, _ = read_file(Path(note["detail"]["path"]))
    except NoteRefusedError:
        return None
    is_same = hashlib.sha256(data).hexdigest() == note["detail"]["digest"]
    return decode(data).text if is_same else None
