"""The parameters of a function, read from its header."""

from __future__ import annotations

import re
from typing import NamedTuple

from verifier.lazy_regex import lazy

_LONGEST_HEADER = 4000
_RECEIVERS = {"self", "cls", "this", "void"}
_NAME_FIRST = {"go", "py", "pyi", "rb"}
_PIECES = lazy(r""""[^"\n]*"|'[^'\n,]*'|[-=]>|\w+|.""", re.S)
_WORD = lazy(r"[A-Za-z_]\w*")
_TYPE_FOLLOWS = lazy(r"(?<!:):(?!:)")


class Parameter(NamedTuple):
    name: str
    optional: bool


def split(text: str) -> list[str]:
    """At the commas outside brackets, up to the parenthesis that closes the list."""
    parts, depth = [""], 0
    for piece in _PIECES.findall(text):
        depth += (piece in ("(", "[", "{", "<")) - (piece in (")", "]", "}", ">"))
        if depth < 0:
            break
        if piece == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    heads = ((part.strip(), words_before_default(part)) for part in parts)
    return [part for part, words in heads if part not in ("", "*", "/") and not _is_receiver(words)]


def _is_receiver(words: list[str]) -> bool:
    return any(word in _RECEIVERS for word in words[:2] if word != "void") or words == ["void"]


def words_before_default(part: str) -> list[str]:
    return _WORD.findall(part.partition("=")[0])


def parameters(source: bytes, name: str, extension: str) -> list[Parameter] | None:
    """None when they have no plain names, as when an object is taken apart."""
    header = source[:_LONGEST_HEADER].decode(errors="replace")
    opening = re.search(
        rf"\b{re.escape(name)}(?:\s*[<\[][^()\n]{{0,200}}[>\]])?"
        r"(?:\s*=\s*(?:async\s*)?(?:function\s*)?)?\s*\(",
        header,
    )
    if opening is None:
        return None
    found = []
    for part in split(header[opening.end() :]):
        head = _TYPE_FOLLOWS.split(part.partition("=")[0])[0]
        words = _WORD.findall(head)
        if not words or part[0] in "{[(":
            return None
        gathers = part.startswith("*") or "..." in head
        optional = gathers or "?" in head[-1:] or re.search("=(?!>)", part) is not None
        found.append(Parameter(words[0 if extension in _NAME_FIRST else -1], optional))
    return found
