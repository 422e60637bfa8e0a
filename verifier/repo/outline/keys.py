"""Keys of configuration files, by layout, so that templates and broken files are read too."""

from __future__ import annotations

import re

from verifier.lazy_regex import lazy
from verifier.repo.outline.grammars import Parsed
from verifier.repo.outline.patterns import matches
from verifier.repo.outline.plain import comments_in
from verifier.repo.outline.shapes import Definition, Sort, blanked

_NESTED_KEY = lazy(rb"""([ \t]*(?:- +)?)["']?([\w$@][\w.$@/%-]*)["']?[ \t]*:(?!//)""")
_SECTION = lazy(rb"""[ \t]*\[+(?:[^\]\n]*\.)?["']?([\w-]+)["']?\]""")
_ASSIGNED_KEY = lazy(rb"""[ \t]*(?:export )?["']?([\w][\w.-]*)["']?[ \t]*[=:]""")
_NAMED_ELEMENT = lazy(rb"""(?:\bname="|\bid="(?:@\+id/)?|<key>)(?P<name>[\w.-]+)""")
# An example file documents an optional variable by commenting it out.
_OPTIONAL_VARIABLE = lazy(rb"^# ?(?=[A-Z][A-Z0-9_]+=)", re.M)

_NESTED = {"yaml", "yml", "json", "jsonc", "json5", "ron"}
_FLAT = {"toml", "ini", "cfg", "conf", "properties", "env", "tfvars", "xcconfig", "service"}
EXTENSIONS = _NESTED | _FLAT | {"xml", "plist"}


def parse(content: bytes, extension: str) -> Parsed:
    if extension == "env":
        content = _OPTIONAL_VARIABLE.sub(lambda match: b" " * len(match[0]), content)
    comments = comments_in(content, extension)
    code = blanked(content, comments)
    if extension in _NESTED or extension in _FLAT:
        return Parsed(_keys(code, nested=extension in _NESTED), comments, [])
    return Parsed(list(matches(_NAMED_ELEMENT, code, Sort.KEY)), comments, [])


def _keys(code: bytes, nested: bool) -> list[Definition]:
    keys = []
    around: list[tuple[int, str]] = []  # depth and name
    end = 0
    for number, line in enumerate(code.split(b"\n"), 1):
        start, end = end, end + len(line) + 1
        if nested and (match := _NESTED_KEY.match(line)):
            depth, raw = len(match[1]), match[2]
        elif not nested and (match := _SECTION.match(line) or _ASSIGNED_KEY.match(line)):
            depth, raw = int(match.re is _ASSIGNED_KEY), match[1]
        else:
            continue
        while around and around[-1][0] >= depth:
            around.pop()
        *qualifiers, name = raw.decode().split(".")
        owner = qualifiers[-1] if qualifiers else around[-1][1] if around else ""
        keys.append(Definition(name, Sort.KEY, owner, number, start, end - 1))
        around.append((depth, name))
    return keys
