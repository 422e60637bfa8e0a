"""Chooses how to read a file, and sums the reading up."""

from __future__ import annotations

from verifier.repo.index.word_diff import packed, words_of
from verifier.repo.outline import grammars, keys, plain, schema
from verifier.repo.outline.grammars import Parsed
from verifier.repo.outline.shapes import Outline, Sort, blanked

_MAX_PARSED_BYTES = 600_000
_MAX_DATA_BYTES = 150_000
_DATA = {"json", "yaml", "yml", "xml", "html", "sql"}
_MINIFIED_LINE = 2_000  # mean length
_INTERPRETERS = {b"python": "py", b"node": "js", b"bun": "ts", b"ruby": "rb", b"sh": "sh"}


def outline_of(content: bytes, extension: str, migration: bool) -> Outline:
    if len(content) > _MAX_DATA_BYTES and extension in _DATA:
        return Outline(strings=packed(words_of(content)))  # a dump defines nothing
    if migration:
        content = schema.forward_part(content)
    if not extension and content.startswith(b"#!"):
        first = content.partition(b"\n")[0]
        extension = next((kind for name, kind in _INTERPRETERS.items() if name in first), "")
    parsed = _parse(content, extension)
    code = blanked(content, parsed.comments)
    # Rust keeps its tests beside the code.
    tests = [
        (d.start, d.end) for d in parsed.definitions if d.sort is Sort.SCOPE and d.name == "tests"
    ]
    tested = b" ".join(code[start:end] for start, end in tests)
    code = blanked(code, tests)
    definitions = [d for d in parsed.definitions if not any(a <= d.start < b for a, b in tests)]
    strings = b" ".join(code[start:end] for start, end in parsed.strings)
    return Outline(
        (*definitions, *schema.definitions(code, migration)),
        packed(words_of(blanked(code, parsed.strings))),
        packed(words_of(strings)),
        tuple(parsed.comments),
        packed(words_of(tested)),
    )


def _parse(content: bytes, extension: str) -> Parsed:
    if extension in keys.EXTENSIONS:
        return keys.parse(content, extension)
    grammar = grammars.BY_EXTENSION.get(extension)
    tame = len(content) <= min(_MAX_PARSED_BYTES, _MINIFIED_LINE * (content.count(b"\n") + 1))
    parsed = grammars.parse(grammar, content) if grammar and tame else None
    return parsed or plain.parse(content, extension)
