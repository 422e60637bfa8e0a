"""What one file says about routes, and the route that several files add up to."""

from __future__ import annotations

from typing import NamedTuple

import msgspec

from verifier.lazy_regex import lazy

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
ANY_METHOD = ""
ROOT = "/"  # the router that a server listens with
UNKNOWN = "\0"  # in a path: a piece that only running the program would show
PARAMETER, REST = ":", "*"  # in a shape: any one segment, and any number of them

_GROUP = lazy(r"\(\?P?<(\w+)>[^()]*\)")
_CONSTRAINT = lazy(r"(?<=\w)(?::[^{}]*(?:\{[^{}]*\}[^{}]*)*(?=\})|\([^()]*\)|\{[^{}]*[\]+*]\})")
_REST = lazy(r"^\*|^[\[{]+(?:\.\.\.|\*)|\.\.\.\}$|^<path:|^:\w+[*+]$|^\(\.\*\)")
_PARAMETER = lazy(r"^[:{<\[$(]")
_NAME = lazy(r"(\w+)\W*$")


class Endpoint(msgspec.Struct, frozen=True, array_like=True, gc=False):
    router: str  # its name within the file, or ROOT
    method: str
    path: str
    handler: str  # a name, or a digest of an unnamed function; empty when not known
    line: int


class Mount(msgspec.Struct, frozen=True, array_like=True, gc=False):
    parent: str
    prefix: str
    child: str
    # Where the child is, if not in this file: "./users", "app/api/users", or "./**" for every
    # router of that name below this folder.
    module: str = ""


class Declared(msgspec.Struct, array_like=True, gc=False):
    endpoints: list[Endpoint] = []
    mounts: list[Mount] = []


class Route(NamedTuple):
    method: str
    segments: tuple[str, ...]  # parameters as ":name", the rest of a path as "*name"
    shape: tuple[str, ...]  # the same, without the names
    is_rooted: bool  # otherwise an unknown prefix comes before it
    file: str
    line: int
    handler: str

    @property
    def key(self) -> tuple[str, tuple[str, ...]]:
        return self.method, self.shape

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def segments_of(path: str) -> tuple[str, ...]:
    """`{id}`, `<int:id>`, `[id]`, `$id` and `(?P<id>\\d+)` all become `:id`."""
    if "(" in path or "{" in path:
        path = _CONSTRAINT.sub("", _GROUP.sub(r":\1", path.replace(":path}", "...}")))
    return tuple(map(_segment, filter(None, path.split("/"))))


def _segment(text: str) -> str:
    if text.isalnum():
        return text
    sign = REST if _REST.search(text) else PARAMETER if _PARAMETER.match(text) else ""
    if not sign:
        return text
    name = _NAME.search(text)
    return sign + (name[1] if name else "")


def shape_of(segments: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(s[0] if s[0] in (PARAMETER, REST) else s.lower() for s in segments)


def is_literal(segment: str) -> bool:
    return segment[0] not in (PARAMETER, REST)


def method_named(word: str) -> str:
    """`all`, `use` and `Handle` take any."""
    return word.upper() if word.upper() in METHODS else ANY_METHOD
