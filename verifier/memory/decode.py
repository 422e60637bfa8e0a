"""A note's bytes as text, and edits to that text as bytes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from verifier import charset
from verifier.lazy_regex import lazy
from verifier.model import NoteRefusedError

_LINE_END = lazy(r"\r\n?|\n")
_CONTROL = lazy("[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_BINARY_SHARE = 0.05  # of control characters; random bytes have a tenth


class Decoded(NamedTuple):
    text: str  # no BOM, line ends as "\n", every other character as saved
    encoding: str  # "utf-8", "cp1252", "utf-16-le", ...; joined by "+" for a mixed file
    problem: str | None


class Edit(NamedTuple):
    """Put `new` for the `old` that stands at this line and column of the decoded text."""

    line: int
    column: int
    old: str
    new: str


def decode(data: bytes) -> Decoded:
    """Raises NoteRefusedError for a binary file."""
    parts = charset.stretches(data)
    text = charset.readable(parts)
    controls = len(_CONTROL.findall(text))
    if controls > max(8, len(text) * _BINARY_SHARE) or text.count("\0") > len(text) / 2:
        raise NoteRefusedError("is a binary file, not text")
    used = dict.fromkeys(part.codec for part in parts if not _fits_any_encoding(part))
    return Decoded(text, "+".join(used) or charset.UTF8, _problem(parts, text))


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    """`data` with the edits made and every other byte kept.

    Raises ValueError when an `old` is not at its place, edits overlap, or the file's encoding
    cannot hold a `new`.
    """
    parts = charset.stretches(data)
    saved = "".join(part.text for part in parts)
    line_starts = [0, *(match.end() for match in _LINE_END.finditer(saved))]
    pieces: list[bytes] = []
    copied = 0
    for edit in sorted(edits):
        if not (1 <= edit.line <= len(line_starts) and edit.column >= 1):
            raise ValueError(f"there is no line {edit.line}, column {edit.column}")
        offset = line_starts[edit.line - 1] + edit.column - 1
        if _LINE_END.search(saved, line_starts[edit.line - 1], offset):
            raise ValueError(f"line {edit.line} has no column {edit.column}")
        part, start = _locate(parts, offset, edit)
        if start < copied:
            raise ValueError(f"two edits overlap on line {edit.line}")
        pieces += [data[copied:start], part.encode(edit.new)]
        copied = start + len(part.encode(edit.old))
    return b"".join([*pieces, data[copied:]])


def _locate(parts: list[charset.Stretch], offset: int, edit: Edit) -> tuple[charset.Stretch, int]:
    for part in parts:
        if offset < len(part.text) and part.text.startswith(edit.old, offset):
            if part.text.isascii() and any(other.codec == charset.WINDOWS for other in parts):
                part = part._replace(codec=part.codec.replace(charset.UTF8, charset.WINDOWS))
            return part, part.start + len(part.encode(part.text[:offset]))
        offset -= len(part.text)
        if offset < 0:
            break
    raise ValueError(f"line {edit.line}, column {edit.column} does not hold {edit.old!r}")


def _fits_any_encoding(part: charset.Stretch) -> bool:
    return part.codec == charset.UTF8 and part.text.isascii()


def _problem(parts: list[charset.Stretch], text: str) -> str | None:
    for index, part in enumerate(parts):
        if part.codec == charset.UTF8:
            continue
        line = charset.readable(parts[:index]).count("\n") + 1
        if part.codec == charset.WINDOWS:
            return f"is not UTF-8 (first on line {line}); read as Windows-1252"
        name = part.codec[:6].upper()
        if index == 0:
            return f"is saved as {name}, which agents read as garbage"
        return f"turns into {name} on line {line}, as when PowerShell appends with >>"
    if "\0" in text:
        return f"has zero bytes on line {_line_of(text, chr(0))}"
    if "\ufffd" in text and not any("\ufffd" in part.text for part in parts):
        return f"has bytes that are not UTF-8 on line {_line_of(text, chr(0xFFFD))}"
    return None


def _line_of(text: str, character: str) -> int:
    return text.count("\n", 0, text.index(character)) + 1
