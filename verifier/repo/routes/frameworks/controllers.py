"""What NestJS, Spring and ASP.NET share: a class gives the prefix, and its methods the rest."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from verifier.lazy_regex import lazy
from verifier.repo.routes.source import Call, Source

# Further annotations are passed over, up to the class or method that they stand on.
_NEXT = lazy(r"@[\w.]+\s*\(?|\[|\b(?:class|interface)\s+(?P<type>\w+)|(?P<method>\w+)\s*\(")


class Annotated(NamedTuple):
    annotation: Call
    owner: str  # the class
    method: str
    prefixes: list[Call]  # the annotations of the class


def annotated(source: Source, pattern: re.Pattern[str]) -> Iterator[Annotated]:
    owner, prefixes = "", list[Call]()
    for call in source.calls(pattern):
        target = _target(source, call.end)
        if target and target["type"]:
            prefixes = [*prefixes, call] if target["type"] == owner else [call]
            owner = target["type"]
        elif target:
            yield Annotated(call, owner, target["method"], prefixes)


def _target(source: Source, at: int) -> re.Match[str] | None:
    while (found := _NEXT.search(source.bare, at)) and not found.lastgroup:
        at = source.closing(found.end() - 1) if found[0][-1] in "([" else found.end()
    return found
