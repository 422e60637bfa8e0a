"""A note's bytes as text, and edits to that text as bytes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from verifier import charset
from verifier.lazy_regex import lazy
from verifier.model import NoteRefusedError

_LINE_END = lazy(r"\r\n?|\n")


class Decoded(NamedTuple):
    text: str  # no BOM, line ends as "\n", every other character as saved
    encoding: str  # "utf-8", "cp1252", "utf-16-le", ...
    problem: str | None


class Edit(NamedTuple):
    """Put `new` for the `old` that stands at this line and column of the decoded text."""

    line: int
    column: int
    old: str
    new: str


def decode(data: bytes) -> Decoded:
    """Raises NoteRefusedError for a file that is not text in one encoding."""
    try:
        saved = charset.read(data)
    except charset.UnreadableError as error:
        raise NoteRefusedError(str(error)) from error
    return Decoded(saved.text, saved.codec, _problem(saved))


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    """`data` with the edits made and every other byte kept.

    Raises ValueError when an `old` is not at its place, edits overlap, or the file's encoding
    leaves doubt about the bytes to write.
    """
    saved = charset.read(data)
    text = saved.exact
    if text.encode(saved.codec) != data:
        raise ValueError("its encoding cannot be written back exactly; save it as UTF-8")
    first = len(text) - len(text.lstrip(charset.BOM))
    line_starts = [first, *(match.end() for match in _LINE_END.finditer(text))]
    pieces: list[str] = []
    copied = 0
    for edit in sorted(edits):
        if not (1 <= edit.line <= len(line_starts) and edit.column >= 1):
            raise ValueError(f"there is no line {edit.line}, column {edit.column}")
        start = line_starts[edit.line - 1] + edit.column - 1
        if _LINE_END.search(text, line_starts[edit.line - 1], start):
            raise ValueError(f"line {edit.line} has no column {edit.column}")
        if not text.startswith(edit.old, start):
            raise ValueError(f"line {edit.line}, column {edit.column} does not hold {edit.old!r}")
        if start < copied:
            raise ValueError(f"two edits overlap on line {edit.line}")
        if saved.is_guessed and not all(c.isascii() or c in edit.old for c in edit.new):
            raise ValueError(
                f"its encoding is a guess, so it gets no {edit.new!r}; save it as UTF-8"
            )
        pieces += [text[copied:start], edit.new]
        copied = start + len(edit.old)
    return "".join([*pieces, text[copied:]]).encode(saved.codec)


def _problem(saved: charset.Saved) -> str | None:
    if saved.codec == charset.UTF8:
        return None
    if not saved.is_guessed:
        return f"is saved as {saved.codec[:6].upper()}, which agents read as garbage"
    lines = enumerate(saved.text.split("\n"), 1)
    line = next((number for number, text in lines if not text.isascii()), 1)
    return f"is not UTF-8 (first on line {line}); read as {saved.codec}"
