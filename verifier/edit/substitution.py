"""A note with one piece of its text exchanged for another, and every other byte kept."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import takewhile

from verifier import charset
from verifier.edit.files import EditRefusedError
from verifier.masking import MASK
from verifier.memory.decode import Edit, apply_edits, decode
from verifier.memory.load import Origin, build_note
from verifier.model import Note, Project

_LINE_END = re.compile(r"\r\n?|\n")


@dataclass(frozen=True, slots=True)
class Substitution:
    before: bytes
    after: bytes
    start: tuple[int, int]  # line and column of the new text
    end: tuple[int, int]  # and of what follows it

    @property
    def line(self) -> int:
        return self.start[0]

    def touches(self, line: int, column: int, length: int) -> bool:
        """Whether this span of the new note overlaps or adjoins the new text."""
        return (line, column) <= self.end and self.start <= (line, column + length)


def substitute(data: bytes, old: str, new: str) -> Substitution:
    """Line ends in `old` match any kind, and those in `new` are written as the note has them."""
    text, old, new = decode(data).text, _LINE_END.sub("\n", old), _LINE_END.sub("\n", new)
    at = _only_place(text, old)
    if old == new:
        raise EditRefusedError("`old` and `new` are the same")
    if "\0" in new:
        raise EditRefusedError("`new` holds a NUL character, which would make the note binary")
    span = _position(text[:at]), _position(text[:at] + new)

    # Lines that stay as they are keep their own ends, where a note mixes them.
    pairs = zip(old.split("\n")[:-1], new.split("\n")[:-1], strict=False)
    same = sum(len(kept) + 1 for kept, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    line, column = _position(text[: at + same])
    ends = _LINE_END.findall(charset.read(data).exact) or ["\n"]
    own_ends = ends[line - 1 :][: old[same:].count("\n")]
    written = _with_ends(new[same:], own_ends, ends[min(line, len(ends)) - 1])
    try:
        after = apply_edits(data, [Edit(line, column, _with_ends(old[same:], own_ends), written)])
    except UnicodeEncodeError as error:
        raise EditRefusedError("the note's encoding cannot hold `new`") from error
    except ValueError as error:
        raise EditRefusedError(str(error)) from error
    return Substitution(data, after, *span)


def splice(data: bytes, patches: Iterable[tuple[int, int, str]]) -> bytes:
    """Each patch is a start and an end in the decoded text, and one line's text to put there."""
    text, ends = decode(data).text, _LINE_END.findall(charset.read(data).exact)
    edits = []
    for start, end, new in patches:
        line, column = _position(text[:start])
        edits.append(Edit(line, column, _with_ends(text[start:end], ends[line - 1 :]), new))
    try:
        return apply_edits(data, edits)
    except UnicodeEncodeError as error:
        raise EditRefusedError("its encoding cannot hold the new text") from error
    except ValueError as error:
        raise EditRefusedError(str(error)) from error


def as_edited(note: Note, data: bytes, project: Project) -> Note:
    """The note as it would be with these bytes. Its role and place stay those that it has."""
    built = build_note(note.path, data, note.mtime, Origin(note.path), project)
    return replace(note, text=built.text, digest=built.digest, frontmatter=built.frontmatter)


def _only_place(text: str, old: str) -> int:
    at = text.find(old)
    if at < 0:
        masked = f" {MASK} stands for a secret: choose text beside it." * (MASK in old)
        raise EditRefusedError(f"`old` is not in the note. Copy it exactly as it stands.{masked}")
    if (again := text.find(old, at + 1)) >= 0:
        first, second = (_position(text[:place])[0] for place in (at, again))
        raise EditRefusedError(
            f"`old` occurs more than once, on lines {first} and {second}. Add the words around it"
        )
    return at


def _position(before: str) -> tuple[int, int]:
    return before.count("\n") + 1, len(before) - before.rfind("\n")


def _with_ends(text: str, ends: list[str], further: str = "\n") -> str:
    remaining = iter(ends)
    return re.sub("\n", lambda _: next(remaining, further), text)
