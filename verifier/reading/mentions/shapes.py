"""Tells from its shape alone whether a piece of text is a path, a flag or a symbol."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.filetypes import EXTENSIONS, WELL_KNOWN_NAMES
from verifier.lazy_regex import lazy
from verifier.model import Form, Kind
from verifier.reading.fields import CommandFields, PathFields, SymbolFields
from verifier.reading.mention import Mention

IDENTIFIER = r"[A-Za-z_$][\w$]*"
CHAIN = rf"{IDENTIFIER}(?:(?:\.|::|#|->|\\){IDENTIFIER})*"
DOTTED_NAME = r"[A-Za-z_]\w{0,80}+(?:(?:\.|::)[A-Za-z_]\w{0,80}+){0,4}+"
_SYMBOL = lazy(rf"[@.<&:$]?({CHAIN})(?:[?!]?(\(.*\))?;?|\[\]|<.*>| ?/?>|%|:)", re.ASCII)
_WILDCARD = lazy(r"(?=.*[A-Za-z]{3})[\w-]*\*[\w-]*", re.ASCII)
_HYPHENATED = lazy(r"[A-Za-z][\w.]*(?:[:-]\w[\w.]*)+", re.ASCII)
_FLAG = lazy(r"(?:--|[—–])([A-Za-z][\w-]*)", re.ASCII)  # editors make one dash of two
_PLACE_IN_FILE = lazy(
    rf"(?::~?L?(?P<line>\d+)[\d,:~+–L-]*|#L(?P<anchor>\d+)[\dL-]*|(?:::?|#)(?P<symbol>{CHAIN})(?:\(\))?)$"
)
_HEADING = lazy(r"(?<=\.md)#(?!L\d)[^\s#]+$")
_PATH_CHARACTERS = lazy(r"[^\s\"'=;|&!^?`]+")
_NUMERIC = lazy(r"[\d./:,%*x+-]+[a-zA-Z]{0,2}")
_SEPARATOR = lazy(r"::|#|->|\\")
_HUMPS = lazy(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_[A-Za-z0-9]|^_[a-z]|^[A-Z]{2,}\d$")
_RECEIVERS = ("self.", "this.", "cls.", "Self.", "crate.", "super.")


def is_distinctive(name: str) -> bool:
    """Shaped like no ordinary word: snake_case or CamelCase."""
    return _HUMPS.search(name) is not None


def has_extension(text: str) -> bool:
    name = text.replace("\\", "/").rpartition("/")[2]
    before, dot, last = name.rpartition(".")
    if last.startswith("{") and last.endswith("}"):
        last = last[1:-1].split(",")[0]
    return bool(dot and before and last in EXTENSIONS) or name in WELL_KNOWN_NAMES


def path_in(text: str, start: int, form: Form) -> Iterator[Mention]:
    """A path, and the symbol in `file::symbol`."""
    text = _HEADING.sub("", text)
    place = _PLACE_IN_FILE.search(text[-200:])
    path = text.removesuffix(place[0]) if place else text
    if place and not has_extension(path):
        place, path = None, text
    if not _is_path(path):
        return
    if place and (place["line"] or place["anchor"]):
        yield Mention(Kind.PATH, start, start + len(text), path, PathFields(has_line=True), form)
        return
    yield Mention(Kind.PATH, start, start + len(path), path, PathFields(), form)
    if place and not path.endswith(".md"):
        at = start + len(text) - len(place[0]) + place[0].index(place["symbol"])
        yield symbol(place["symbol"], at, form, SymbolFields(file=path))


def _is_path(text: str) -> bool:
    if not _PATH_CHARACTERS.fullmatch(text) or _NUMERIC.fullmatch(text) or "://" in text:
        return False
    if text.startswith("-") or ":" in text[2:] or not any(c.isalpha() for c in text):
        return False
    if "(" in text and not re.search(r"(?:^|/)\([\w.-]+\)", text):
        return False  # a call, unless it is a route group
    backslashed = "\\" in text and (has_extension(text) or text.endswith("\\"))
    dotfile = re.fullmatch(r"\.[a-z][\w.-]+", text) and text[1:] not in EXTENSIONS - {"env"}
    return "/" in text or backslashed or has_extension(text) or bool(dotfile)


def symbol(text: str, start: int, form: Form, fields: SymbolFields | None = None) -> Mention:
    target = _SEPARATOR.sub(".", text)
    for receiver in _RECEIVERS:
        target = target.removeprefix(receiver)
    return Mention(Kind.SYMBOL, start, start + len(text), target, fields or SymbolFields(), form)


def flag_in(
    text: str, start: int, form: Form, fields: CommandFields | None = None
) -> Mention | None:
    match = _FLAG.match(text)
    if match is None:
        return None
    return Mention(
        Kind.FLAG, start, start + match.end(), f"--{match[1]}", fields or CommandFields(), form
    )


def name_in(text: str, start: int) -> Mention | None:
    """The one name that a whole code span is: `Order.total`, `save(x)`, `<Cart>`, `cart_*`."""
    if match := _SYMBOL.fullmatch(text):
        if text[0] == "$":
            name = match[1].removeprefix("$")
            kind = Kind.ENV if name.isupper() else Kind.SYMBOL
            return Mention(kind, start, start + match.end(1), name, SymbolFields(), Form.MARKED)
        return symbol(match[1], start + match.start(1), Form.MARKED)
    if _WILDCARD.fullmatch(text) or _HYPHENATED.fullmatch(text):
        return Mention(Kind.SYMBOL, start, start + len(text), text, SymbolFields(), Form.MARKED)
    return None
