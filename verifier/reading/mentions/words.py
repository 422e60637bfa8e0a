"""References that nothing marks: in prose, in comments and inside longer pieces of code."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from verifier.filetypes import WELL_KNOWN_NAMES
from verifier.lazy_regex import lazy
from verifier.model import Form, Kind
from verifier.reading.mention import Mention
from verifier.reading.mentions import shapes

_PATH_PART = r"[\w.@~$*+À-ÿ\u0300-\u036f/\\-]|\{[\w,.-]{1,400}\}|\[[\w.]{1,40}\]|<[\w-]{1,40}>"
_WORD = lazy(
    rf"(?:{_PATH_PART}|(?<=/)\([\w-]{{1,40}}\)(?=/)|::?(?=[\w~])|#(?=\w)|(?<=-)>(?=\w))+", re.ASCII
)
_WORTH_A_LOOK = lazy(r"[/\\_]|\w[.:]:?\w|.[A-Z]|^--|^\.\w")
_CHAIN = lazy(rf"(?<![\w$]){shapes.CHAIN}(?:(?<=_)\*)?", re.ASCII)
# "at:scripts/ship.sh": a full-width colon has no space after it. A drive letter is no label.
_AFTER_LABEL = lazy(r"(?<=[A-Za-z]{2}):(?=[\w.~-]{1,80}/|[\w-]{1,80}\.[a-z]{1,5}\b)", re.ASCII)
_EMPHASIS = lazy(r"(_{1,2})([A-Za-z0-9].*[A-Za-z0-9])\1")


def loose_references(text: str, start: int, form: Form = Form.LOOSE) -> Iterator[Mention]:
    for match in _WORD.finditer(_AFTER_LABEL.sub(" ", text) if form is Form.LOOSE else text):
        called = text.startswith("()" if form == Form.LOOSE else "(", match.end())
        if called or _WORTH_A_LOOK.search(match[0]) or match[0] in WELL_KNOWN_NAMES:
            word, at = _trimmed(match[0])
            yield from _in_word(word, start + match.start() + at, form, called)


def _trimmed(word: str) -> tuple[str, int]:
    """Without the full stop and the emphasis around it."""
    core = word.lstrip(":")
    core = core if core.startswith(("*.", "**/")) else core.lstrip("*")
    at = len(word) - len(core)
    core = core.rstrip(".")
    if not core.endswith(("/*", "/**", "_*")) or at:
        core = core.rstrip("*.")
    if emphasis := _EMPHASIS.fullmatch(core):
        return emphasis[2], at + len(emphasis[1])
    if core[:1] == "[" and core[-1:] == "]":
        return core[1:-1], at + 1
    return core, at


def _in_word(word: str, start: int, form: Form, called: bool) -> Iterator[Mention]:
    if flag := shapes.flag_in(word, start, form):
        yield flag
        return
    pieces = word.split("/")
    if len(pieces) > 1 and all(map(shapes.has_extension, pieces)):  # "a.py/b.py"
        for piece in pieces:
            yield from shapes.path_in(piece, start, form)
            start += len(piece) + 1
        return
    paths = [] if called else list(shapes.path_in(word, start, form))
    yield from paths
    if paths and (shapes.has_extension(paths[0].target) or word.endswith("/") or word[0] in "./~"):
        return
    # "ReadOnly/ReadWrite" may be a folder or two names; what the repository lacks is dropped.
    for chain in _CHAIN.finditer(word):
        last = called and chain.end() == len(word)
        if word == f"@{chain[0]}" and chain[0].istitle():  # an annotation
            yield shapes.symbol(chain[0], start + 1, Form.LISTED)
        elif shapes.is_distinctive(chain[0]) or "::" in chain[0] or (last and form == Form.LOOSE):
            mention = shapes.symbol(chain[0], start + chain.start(), form)
            yield mention if chain[0][0] != "$" else _variable(mention)


def _variable(mention: Mention) -> Mention:
    name = mention.target.lstrip("$")
    kind = Kind.ENV if name.isupper() else Kind.SYMBOL
    return replace(mention, kind=kind, target=name)
