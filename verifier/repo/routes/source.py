"""Just enough syntax to read calls and their arguments, at a fraction of a parser's cost."""

from __future__ import annotations

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from verifier.lazy_regex import lazy
from verifier.repo.routes.shapes import METHODS, UNKNOWN, Declared, Endpoint, Mount

_DOUBLE, _SINGLE = r'"(?:[^"\\\n]|\\.)*+"', r"'(?:[^'\\\n]|\\.)*+'"
_SLASHES = r"/(?<![\\:]/)(?:/[^\n]*|\*(?s:.*?)(?:\*/|\Z))"
_BLOCKS = r'"""(?s:.*?)"""' + r"|'''(?s:.*?)'''"
# Strings are matched only so that what they hold is not taken for a comment or a bracket.
C_LIKE = lazy(rf"{_DOUBLE}|{_SINGLE}|`(?:[^`\\]|\\.)*+`|{_SLASHES}")
RUST = lazy(rf"""{_DOUBLE}|'\\?.'|{_SLASHES}""")
PHP = lazy(rf"{_DOUBLE}|{_SINGLE}|{_SLASHES}|#(?!\[)[^\n]*")
SCRIPT = lazy(rf"{_BLOCKS}|{_DOUBLE}|{_SINGLE}|#[^\n]*")

_BRACKET = lazy(r"[()\[\]{}]")
_SEPARATOR = lazy(r"[,(\[{]")
_STRING = lazy(r"""[a-zA-Z$@]{0,2}(["'`])((?:(?!\1).)*)\1""")
_INSERTED = lazy(r"\$\{([^{}]*)\}")
_FORMATTED = lazy(r"\{([^{}]*)\}")
_CONSTANT = lazy(r"""(\w++)(?: ?: ?[\w&']++(?: str)?)? ?:?= ?(["'`][\w/:{}.-]*+["'`])[ ;]*$""")
_DOTTED = lazy(r"[\w$.:]+")
_METHOD = lazy(rf"(?i)(?:\b|(?<=Method))(?:{'|'.join(METHODS)})\b")
_LONGEST_LINK = 120


class Call(NamedTuple):
    match: re.Match[str]  # ends with the opening bracket
    arguments: list[str]
    end: int

    @property
    def name(self) -> str:
        return self.match["name"]

    @property
    def start(self) -> int:
        return self.match.start()

    def argument(self, index: int) -> str:
        return self.arguments[index] if -len(self.arguments) <= index < len(self.arguments) else ""

    def option(self, *names: str) -> str:
        """The value of `name=…` or `name: …`."""
        for argument in self.arguments:
            name, *value = re.split(r"\s*[=:]\s*", argument, maxsplit=1)
            if value and name in names:
                return value[0]
        return ""


class Source:
    """`text` is the file without its comments, and `bare` also without what its strings hold."""

    def __init__(self, text: str, syntax: re.Pattern[str]) -> None:
        kept, bare, at = list[str](), list[str](), 0
        for token in syntax.finditer(text):
            start, end = token.span()
            blank = " " * (end - start)
            is_string = text[start] in "\"'`" and not text.startswith(('"""', "'''"), start)
            kept += (text[at:start], token[0] if is_string else blank)
            bare += (text[at:start], blank)
            at = end
        self._original = text
        self.text, self.bare = "".join(kept) + text[at:], "".join(bare) + text[at:]
        self.declared = Declared()

    @cached_property
    def partners(self) -> dict[int, int]:
        """For each bracket, the one that closes or opens it."""
        partners: dict[int, int] = {}
        unclosed: list[int] = []
        for bracket in _BRACKET.finditer(self.bare):
            if bracket[0] in "([{":
                unclosed.append(bracket.start())
            elif unclosed:
                opening = unclosed.pop()
                partners[opening], partners[bracket.start()] = bracket.start(), opening
        return partners

    def closing(self, opening: int) -> int:
        return self.partners.get(opening, len(self.text))

    def calls(self, pattern: re.Pattern[str], start: int = 0, end: int = -1) -> Iterator[Call]:
        for match in pattern.finditer(self.bare, start, len(self.bare) if end < 0 else end):
            if match[0].endswith("("):
                opening = match.end() - 1
                yield Call(match, self._arguments(opening), self.closing(opening) + 1)
            else:
                yield Call(match, [], match.end())

    def _arguments(self, opening: int) -> list[str]:
        found, start, at, end = [], opening + 1, opening + 1, self.partners.get(opening, opening)
        while mark := _SEPARATOR.search(self.bare, at, end):
            if mark[0] == ",":
                found.append(self.text[start : mark.start()].strip())
                start = at = mark.end()
            else:
                at = self.closing(mark.start()) + 1
        return [*found, last] if (last := self.text[start:end].strip()) else found

    def chain(self, at: int) -> tuple[int, list[tuple[str, list[str]]]]:
        """What a method at this position is called on: where that starts, and each name with its
        arguments. For `app.route("/a").get(`, these are `app` and `route`."""
        links: list[tuple[str, list[str]]] = []
        while True:
            while at and self.bare[at - 1].isspace():
                at -= 1
            arguments = []
            if self.bare[at - 1 : at] == ")" and at - 1 in self.partners:
                at = self.partners[at - 1]
                arguments = self._arguments(at)
            at, name, joint = self._link_before(at)
            links.insert(0, (name, arguments))
            if not (name and joint):
                return at, links
            at -= len(joint)

    def _link_before(self, at: int) -> tuple[int, str, str]:
        bare = self.bare
        if bare[at - 1 : at] == ">":
            at = max(bare.rfind("<", max(0, at - _LONGEST_LINK), at), 0) or at
        end = at
        while at and (bare[at - 1].isalnum() or bare[at - 1] in "_$"):
            at -= 1
        return at, bare[at:end], next((j for j in (".", "->", "::") if bare.endswith(j, 0, at)), "")

    def before(self, at: int) -> str:
        """The start of the line."""
        return self.bare[max(0, at - _LONGEST_LINK) : at].rpartition("\n")[2]

    @cached_property
    def _constants(self) -> dict[str, str]:
        lines = (line for line in self.text.split("\n") if "=" in line and len(line) < 200)
        return {m[1]: m[2][1:-1] for line in lines if (m := _CONSTANT.search(line))}

    def string(self, expression: str) -> str:
        """The value of a literal, of one of the file's constants, or of a sum of those."""
        if literal := _STRING.fullmatch(expression):
            formats = expression[0] in "f$"
            inserted = _FORMATTED if formats else _INSERTED
            value = literal[2].replace("{{", "<").replace("}}", ">") if formats else literal[2]
            return inserted.sub(lambda name: self._constants.get(name[1], UNKNOWN), value)
        if "+" in expression:
            return "".join(self.string(part.strip()) for part in expression.split("+"))
        return self._constants.get(expression, UNKNOWN) if expression else ""

    def strings(self, expression: str) -> list[str]:
        """Likewise, where a list of them is allowed too."""
        if expression.startswith(("[", "{")):
            return [found[2] for found in _STRING.finditer(expression)] or [UNKNOWN]
        return [self.string(expression)]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self._original))]

    def endpoint(self, router: str, method: str, path: str, handler: str, at: int) -> None:
        line = bisect_right(self._line_starts, at)
        self.declared.endpoints.append(Endpoint(router, method, path, handler, line))

    def mount(self, parent: str, prefix: str, child: str, module: str = "") -> None:
        self.declared.mounts.append(Mount(parent, prefix, child, module))


def handler_of(expression: str) -> str:
    if not expression or _DOTTED.fullmatch(expression):
        return expression
    return f"#{zlib.crc32(''.join(expression.split()).encode(errors='replace')):x}"


def methods_in(text: str) -> list[str]:
    return list(dict.fromkeys(word.upper() for word in _METHOD.findall(text)))


def is_string(expression: str) -> bool:
    return _STRING.match(expression) is not None
