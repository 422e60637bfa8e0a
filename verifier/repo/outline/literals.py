"""The literals that code and configuration give to a name."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import NamedTuple

from verifier.filetypes import extension
from verifier.lazy_regex import lazy
from verifier.repo.code import Code
from verifier.repo.outline.shapes import Definition, Sort

_LONGEST_LINE = 400
_NUMBER = r"-?\d[\d_]*+(?:\.\d*+)?+"
_LITERAL = rf"""{_NUMBER}(?:_?[uif]\d+|usize|[fFLdu])?|"[^"\\]*"|'[^'\\]*'|(?i:true|false)"""
_GIVEN = r"""["']?(?:\s*:?=|\s*:[^=]{1,60}=|\s+\w+\s*=|\s*:|\s)\s*"""
_ASSIGNED = lazy(rf"{_GIVEN}({_LITERAL})(?:\.freeze| as const)?\s*(?:[,;)}}].*)?")
_CONFIGURED = lazy(r"""["']?\s*[=:]\s*("[^"]*"|'[^']*'|[^\s\[{|>&*$][^$]*?)\s*,?""")
_FALLBACK = lazy(
    r"""(?:(?:[eE]nv\w{0,12}|ENV)(?:\.get|\.fetch)?\(\s*["']\w+["'],\s*|\bField\((?:default=)?"""
    rf"|\benv\.\w+\)? ?(?:\?\?|\|\|) ?)({_LITERAL})\s*(?:[,;)]|$)"
)
_NUMERIC = lazy(r"(-?\d[\d_]*+(?:,\d{3})*+(?:\.\d*+)?+)(?:[uif]\d+|usize|[fFLdu])?")
_SWITCHES = {
    **dict.fromkeys(("true", "on", "enabled", "yes"), True),
    **dict.fromkeys(("false", "off", "disabled", "no"), False),
}
_HOLDERS = (Sort.VARIABLE, Sort.FIELD, Sort.KEY)


class Setting(NamedTuple):
    path: str
    definition: Definition
    literal: str | None  # None when the value is computed

    @property
    def place(self) -> str:
        return f"{self.path}:{self.definition.line}"


def meaning(literal: str) -> bool | Decimal | str:
    """The same for `3`, `3.0` and `"3"`, and for `OFF` and `false`."""
    text = literal.strip("\"'")
    if number := _NUMERIC.fullmatch(text):
        return Decimal(number[1].replace("_", "").replace(",", ""))
    return _SWITCHES.get(text.lower(), text)


def settings(code: Code, name: str, path: str, blob: str | None = None) -> list[Setting]:
    """A field without a literal only declares or passes on a value, and is left out."""
    found = []
    for definition in code.outline(path, blob).defining(name):
        if definition.sort in _HOLDERS:
            literal = _literal(code.source(path, blob), definition, path)
            if literal is not None or definition.sort is not Sort.FIELD:
                found.append(Setting(path, definition, literal))
    return found or _environment_defaults(code, name, path, blob)


def expressions(code: Code, name: str, path: str, blob: str | None = None) -> list[str]:
    """Like `settings`, with a computed value as it is written."""
    found = []
    for setting in settings(code, name, path, blob):
        text = code.source(path, blob, setting.definition).decode(errors="replace")
        found.append(setting.literal or text.partition("=")[2].strip()[:_LONGEST_LINE])
    return found


def _literal(source: bytes, definition: Definition, path: str) -> str | None:
    start = source.find(definition.name.encode(), definition.start)
    line = source[start + len(definition.name) :][:_LONGEST_LINE].partition(b"\n")[0]
    rest = line.decode(errors="replace").rstrip()
    if definition.sort is Sort.KEY or extension(path) == "env":
        match = _CONFIGURED.fullmatch(rest)
    else:
        continued = source[start + len(definition.name) + len(line) : definition.end].strip()
        match = None if continued else _ASSIGNED.fullmatch(rest) or _FALLBACK.search(rest)
    return match[1] if match else None


def _environment_defaults(code: Code, name: str, path: str, blob: str | None) -> list[Setting]:
    if not name.isupper():
        return []
    found = []
    for number, line in enumerate(code.source(path, blob).split(b"\n"), 1):
        if name.encode() in line:
            match = _FALLBACK.search(line[:_LONGEST_LINE].decode(errors="replace").rstrip())
            if match and re.search(rf"\b{name}\b", match[0]):
                found.append(Setting(path, Definition(name, Sort.ENV, "", number, 0, 0), match[1]))
    return found
