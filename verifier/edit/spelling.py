"""Something new, written in the manner in which a note wrote the old."""

from __future__ import annotations

import posixpath
import re
from difflib import SequenceMatcher

from verifier.filetypes import base_name, extension, stem

_QUOTES = "\"'"
_SWITCHES = (("true", "false"), ("on", "off"), ("enabled", "disabled"))
_NUMBER = re.compile(r"-?\d+(?:[_,]\d{3})*")
_VERSION = re.compile(r"\d+(?:\.\d+)*")
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|\w+|\W")
_SOURCE_ROOTS = ("src", "lib")


def literal(old: str, new: str) -> str:
    """With the note's quotes, its word for a switch, and its separator of thousands."""
    bare = new[1:-1] if len(new) > 1 and new[0] == new[-1] in _QUOTES else new
    if old[0] in _QUOTES:
        return new if old[0] in bare else old[0] + bare + old[0]
    side = next((pair.index(bare.lower()) for pair in _SWITCHES if bare.lower() in pair), None)
    pair = next((pair for pair in _SWITCHES if old.lower() in pair), None)
    if pair and side is not None:
        word = pair[side]
        return word.upper() if old.isupper() else word.title() if old.istitle() else word
    if _NUMBER.fullmatch(old) and _NUMBER.fullmatch(bare):
        separator = next((mark for mark in "_," if mark in old), "")
        return f"{int(re.sub('[_,]', '', bare)):,}".replace(",", separator)
    return bare or new


def version(old: str, new: str) -> str:
    """As many parts as the note gave, or as many as it takes to differ."""
    found = _VERSION.search(new)
    if found is None:
        return new
    parts, stated = found[0].split("."), old.split(".")
    count = len(stated)
    while count < len(parts) and parts[:count] == stated:
        count += 1
    return ".".join(parts[:count])


def product(old: str, new: str) -> str:
    """A package's name in prose: "Zustand" for "Redux", where the manifest says `zustand`."""
    return new.title() if old[0].isupper() and new.isalpha() and new.islower() else new


def difference(old: str, new: str) -> tuple[int, int, str]:
    """The stretch of `old` that differs, in whole words and numbers, and what `new` has there."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    start, end = 0, len(old)
    while min(len(before), len(after)) > 1 and before[0] == after[0]:
        start += len(before.pop(0))
        after.pop(0)
    while min(len(before), len(after)) > 1 and before[-1] == after[-1]:
        end -= len(before.pop())
        after.pop()
    return start, end, "".join(after)


def path(written: str, old: str, new: str, *, is_relative: bool = False) -> str:
    """`written` stands for the path `old`: perhaps its end alone, from another folder, behind an
    alias, or without its extension. `is_relative` says that it cannot start anew at the root."""
    slash, bare = "/" * written.endswith("/"), written.rstrip("/")
    old, new = old.rstrip("/"), new.rstrip("/")
    if base_name(bare) != base_name(old) and stem(bare) == stem(old):
        ending = base_name(bare).removeprefix(stem(bare))  # none, or `.js` for `.ts`
        old, new = (_without_extension(each) + ending for each in (old, new))
    head, left_out = bare.split("/"), old.split("/")
    while head and left_out and head[-1] == left_out[-1]:
        head.pop()
        left_out.pop()
    start, folder = ("".join(f"{part}/" for part in parts) for parts in (head, left_out))
    if start == f"{bare}/":
        return new + slash
    if new.startswith(folder):
        return start + new.removeprefix(folder) + slash
    if is_relative or start.startswith("."):
        return posixpath.normpath(start + posixpath.relpath(f"/{new}", f"/{folder}")) + slash
    return new + slash


def module(written: str, new: str) -> str:
    """The dotted name, or the bare one, of the file `new`."""
    parts = _without_extension(new.rstrip("/")).split("/")
    if len(parts) > 1 and parts[-1] in ("__init__", "__main__", "mod", "index"):
        parts.pop()
    separator = "::" if "::" in written else "."
    if separator not in written:
        return parts[-1]
    package = written.partition(separator)[0]
    first = parts.index(package) if package in parts else int(parts[0] in _SOURCE_ROOTS)
    return separator.join(parts[first:])


def renamed_part(text: str, new: str) -> re.Match[str] | None:
    """Of `Order.total`, the name that `new` takes the place of."""

    def likeness(part: re.Match[str]) -> tuple[bool, float, int]:
        same_case = part[0][0].isupper() == new[0].isupper()
        return same_case, SequenceMatcher(None, part[0], new).ratio(), part.start()

    return max(re.finditer(r"[\w$-]+", text.partition("(")[0]), key=likeness, default=None)


def _without_extension(file: str) -> str:
    return file.removesuffix(f".{extension(file)}")
