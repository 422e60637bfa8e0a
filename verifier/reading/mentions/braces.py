"""Shorthand for several paths: `{a,b}.ts` and `x.cpp/.hpp`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from math import prod

from msgspec import structs

from verifier.lazy_regex import lazy
from verifier.memory.limits import MAX_BRACE_EXPANSION
from verifier.model import Kind, NoteRefusedError
from verifier.reading.fields import is_path
from verifier.reading.mention import Mention

_BRACES = lazy(r"\{([^{},]*+(?:,[^{},]*+)++)\}")
_OTHER_EXTENSION = lazy(r"\.([a-z]{1,4})/\.?([a-z]{1,4})$")


def expand(path: str) -> list[str]:
    if (other := _OTHER_EXTENSION.search(path)) and path[other.start() - 1].isalnum():
        path = f"{path[: other.start()]}.{{{other[1]},{other[2]}}}"
    choices = [
        [choice.strip() for choice in piece.split(",")] if index % 2 else [piece]
        for index, piece in enumerate(_BRACES.split(path))
    ]
    if prod(map(len, choices)) > MAX_BRACE_EXPANSION:
        raise NoteRefusedError(f"a brace list stands for more than {MAX_BRACE_EXPANSION} names")
    return ["".join(pieces) for pieces in product(*choices)]


def brace_members(mention: Mention) -> Iterator[Mention]:
    """Each name in a path's one brace list, so that a single missing one can be pointed at."""
    path = mention.target
    if not is_path(mention) or "{" not in path or len(expand(path)) < 2:
        return
    lists = list(_BRACES.finditer(path))
    if len(lists) != 1 or mention.end - mention.start != len(path):
        return
    braces = lists[0]
    for member in re.finditer(r"[^,\s]+", braces[1]):
        start = mention.start + braces.start(1) + member.start()
        target = path[: braces.start()] + member[0] + path[braces.end() :]
        fields = structs.replace(mention.fields, whole=path)
        yield Mention(Kind.PATH, start, start + len(member[0]), target, fields, mention.form)
