"""A rough reading of languages that have no grammar here."""

from __future__ import annotations

import re
from functools import cache

from verifier.lazy_regex import lazy
from verifier.repo.outline.grammars import Parsed
from verifier.repo.outline.patterns import matches
from verifier.repo.outline.shapes import Sort, blanked

# Each starts with its literal, which lets the search skip ahead.
_HASH = rb"#(?<![^\s]#)[^\n]*"
_SLASHES = rb"/(?<![^\s;,{(]/)(?:/[^\n]*|\*(?s:.*?)(?:\*/|\Z))"
_MARKUP = rb"<!--(?s:.*?)(?:-->|\Z)"
_DASHES = rb"--(?<![^\s]--)[^\n]*"
_COMMENT_STYLES = {
    "sql": _DASHES + b"|" + _SLASHES,
    "lua hs": _DASHES,
    "html htm xml plist csproj props xaml erb": _MARKUP,
    "vue svelte astro razor cshtml": _MARKUP + b"|" + _SLASHES,
    "css scss less dart scala zig m mm groovy gradle sol prisma proto fs glsl wgsl ron jsonc "
    "json5 js jsx ts tsx go rs java c h cpp cs php kt swift": _SLASHES,
    "tf hcl": _HASH + b"|" + _SLASHES,
    "ini cfg clj el": _HASH + rb"|(?<![^\s]);[^\n]*",
    "json": rb"//(?<![^\s]//)[^\n]*",
}
_COMMENTS = {name: style for names, style in _COMMENT_STYLES.items() for name in names.split()}
_DECLARATIONS = {
    Sort.TYPE: "class interface struct enum trait mixin object model message service contract "
    "defmodule class_name type",
    Sort.FUNCTION: "def defp fn fun func function proc rpc sub",
    Sort.VARIABLE: "const val let var",
}


_NO_DECLARATIONS = {"css", "scss", "less", "sql", "xml"}
_CLASS_RULE = lazy(rb"\n[ \t]*\.(?P<name>[a-z]\w*-[\w-]+)")
_C_LIKE = {"dart", "razor", "cshtml", "groovy", "mm", "glsl"}
_TYPED_METHOD = lazy(
    rb"^[ \t]*+(?!return|await|new|else|throw|const|final|case|yield)(?:[\w<>,?\[\]]++ ){1,5}"
    rb"(?P<name>\w++)\((?:[^()\n]*+\)(?: async)?\s*+(?:\{|=>)|\{?$)",
    re.MULTILINE,
)


@cache
def _declaration(keywords: str) -> re.Pattern[bytes]:
    choice = keywords.replace(" ", "|").encode()
    return re.compile(
        rb"^[ \t]*(?:[a-z]+ ){0,3}?(?:%b) +(?:\w+[.:])*(?P<name>[A-Za-z_]\w*)" % choice, re.M
    )


def comments_in(content: bytes, extension: str) -> list[tuple[int, int]]:
    return [match.span() for match in re.finditer(_COMMENTS.get(extension, _HASH), content)]


def parse(content: bytes, extension: str) -> Parsed:
    comments = comments_in(content, extension)
    code = blanked(content, comments)
    definitions = [
        definition
        for sort, keywords in _DECLARATIONS.items()
        if extension not in _NO_DECLARATIONS
        for definition in matches(_declaration(keywords), code, sort)
    ]
    if extension in ("css", "scss", "less"):
        definitions += matches(_CLASS_RULE, code, Sort.VARIABLE)
    if extension in _C_LIKE:
        definitions += matches(_TYPED_METHOD, code, Sort.FUNCTION)
    return Parsed(definitions, comments, [])
