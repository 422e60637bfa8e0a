"""Definitions from tree-sitter. A language is one row here and one file in queries/.

A query captures `@name` with one of `@type`, `@function`, `@field`, `@variable` or `@scope`, and
`@owner` where the owner is named rather than enclosing; also `@comment` and `@string`.
"""

from __future__ import annotations

import importlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from verifier.repo.outline.shapes import Definition, Sort

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Query


class Grammar(NamedTuple):
    extensions: str
    module: str
    queries: str
    entry: str = "language"


_GRAMMARS = (
    Grammar("py pyi", "python", "python"),
    Grammar("js jsx mjs cjs", "javascript", "ecmascript javascript"),
    Grammar("ts mts cts", "typescript", "ecmascript typescript", "language_typescript"),
    Grammar("tsx", "typescript", "ecmascript typescript", "language_tsx"),
    Grammar("go", "go", "go"),
    Grammar("rs", "rust", "rust"),
    Grammar("java", "java", "java"),
    Grammar("c", "c", "c"),
    Grammar("h cc cpp cxx hpp hh hxx cu", "cpp", "c cpp"),
    Grammar("cs", "c_sharp", "c_sharp"),
    Grammar("rb rake", "ruby", "ruby"),
    Grammar("php", "php", "php", "language_php"),
    Grammar("kt kts", "kotlin", "kotlin"),
    Grammar("swift", "swift", "swift"),
    Grammar("sh bash zsh bats", "bash", "bash"),
)
BY_EXTENSION = {name: grammar for grammar in _GRAMMARS for name in grammar.extensions.split()}
_CAPTURES = {sort.value: sort for sort in Sort}


class Parsed(NamedTuple):
    definitions: list[Definition]
    comments: list[tuple[int, int]]
    strings: list[tuple[int, int]]


@cache
def _load(grammar: Grammar) -> tuple[Parser, Query] | None:
    from tree_sitter import Language, Parser, Query, QueryError

    folder = Path(__file__).parent / "queries"
    text = "\n".join(
        (folder / f"{name}.scm").read_text("utf-8") for name in grammar.queries.split()
    )
    try:
        module = importlib.import_module(f"tree_sitter_{grammar.module}")
        language = Language(getattr(module, grammar.entry)())
        return Parser(language), Query(language, text)
    except (ImportError, QueryError, ValueError):  # absent, or a release that renamed its nodes
        return None


def parse(grammar: Grammar, content: bytes) -> Parsed | None:
    loaded = _load(grammar)
    if loaded is None:
        return None
    from tree_sitter import QueryCursor

    parser, query = loaded
    parsed = Parsed([], [], [])
    found: dict[int, Definition] = {}
    for _, captures in QueryCursor(query).matches(parser.parse(content).root_node):
        if "name" in captures:
            definition = _definition(captures, content)
            # `const f = () => …` matches as a variable too; the function wins.
            at = captures["name"][0].start_byte
            if at not in found or found[at].sort in (Sort.VARIABLE, Sort.FIELD):
                found[at] = definition
        else:
            for node in captures.get("string", ()):
                parsed.strings.append(node.byte_range)
            for node in captures.get("comment", ()):
                parsed.comments.append(node.byte_range)
    parsed.definitions.extend(_with_owners(sorted(found.values(), key=lambda d: (d.start, -d.end))))
    return parsed


def _definition(captures: dict[str, list[Node]], content: bytes) -> Definition:
    for label in captures:
        if label in _CAPTURES:
            break
    name, whole = captures["name"][0], captures[label][0]
    owner = _text(captures["owner"][0], content) if "owner" in captures else ""
    spelt, line = _text(name, content).lstrip("$#@:"), name.start_point[0] + 1
    return Definition(spelt, _CAPTURES[label], owner, line, whole.start_byte, whole.end_byte)


def _text(node: Node, content: bytes) -> str:
    return content[node.start_byte : node.end_byte].decode(errors="replace")


def _with_owners(definitions: list[Definition]) -> list[Definition]:
    """Nesting gives the owner, and tells a field or a local from a top-level variable."""
    placed = []
    around: list[Definition] = []
    for item in definitions:
        while around and around[-1].end < item.end:
            around.pop()
        while around and around[-1].start == item.start and around[-1].sort is item.sort:
            around.pop()  # two names in one declaration
        inner = around[-1] if around else None
        holder = next((d for d in reversed(around) if d.sort in (Sort.TYPE, Sort.SCOPE)), inner)
        sort = item.sort
        if inner and sort is Sort.VARIABLE:
            sort = Sort.FIELD if inner.sort in (Sort.TYPE, Sort.SCOPE) else Sort.LOCAL
        owner = item.owner or (holder.name if holder else "")
        placed.append(Definition(item.name, sort, owner, item.line, item.start, item.end))
        around.append(item)
    return placed
