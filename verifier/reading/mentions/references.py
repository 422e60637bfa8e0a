"""Finds paths, symbols, flags and commands in a passage."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Form, Kind
from verifier.reading.fields import CommandFields, PathFields
from verifier.reading.mention import Mention
from verifier.reading.mentions import fences, shapes
from verifier.reading.mentions.shell import Shell, is_command
from verifier.reading.mentions.words import loose_references
from verifier.reading.nearby_words import SpanIndex

_SCHEME = lazy(r"[a-zA-Z][\w+.-]+:(?!\d)")
_LEADING_NAME = lazy(
    rf"(?:(?:def|fn|func|class|function) |[<@])?({shapes.CHAIN})(?= ?[(=:<{{\[]| \w+=)"
)
_IMPORT = lazy(r"(?<![^\s(])@((?:~/|\.{1,2}/)?[\w./-]+\.\w+)|#\[\[file:([^\]\n]+)\]\]")
_BOLD_LABEL = lazy(r"\*\*([a-z][a-z0-9-]+)\*\*(?::| [—–-])")
_SHELL_RUNNER = lazy(r"\b(?:(?:npm|pnpm|yarn|bun) run|python3? -m) [\w:.-]*\w")


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is Style.FENCE:
        yield from fences.find(passage)
        return
    away = [label for label in passage.labels if "](http" in passage.text[slice(*label)]]
    labels = SpanIndex(away)
    # The path that labels an address is a file there, most often in another repository.
    for mention in _in_prose(passage):
        if not (mention.kind is Kind.PATH and labels.around(mention.start)):
            yield mention


def _in_prose(passage: Passage) -> Iterator[Mention]:
    text = passage.text
    for span in passage.links:
        yield from _link(text[span.start : span.end], span.start)
    for start, end in passage.code:
        for line in text[start:end].split("\n"):
            code = line.strip()
            if code:
                yield from _code(code, start + line.index(code))
            start += len(line) + 1
    prose = _blanked(text, passage.code + passage.links)
    imports = list(_IMPORT.finditer(prose))
    for match in imports:
        group = match.lastindex or 1
        if shapes.has_extension(match[group]):
            yield Mention(Kind.PATH, *match.span(group), match[group], PathFields(), Form.IMPORT)
    if passage.listed and (label := _BOLD_LABEL.match(text)):  # "**billing**: invoices, refunds"
        yield Mention(Kind.PATH, *label.span(1), f"{label[1]}/", PathFields(), Form.LABEL)
    for match in _SHELL_RUNNER.finditer(prose):
        yield Mention(Kind.COMMAND, *match.span(), match[0], CommandFields())
    yield from loose_references(_blanked(prose, [Span(*match.span()) for match in imports]), 0)


def _blanked(text: str, spans: list[Span]) -> str:
    characters = list(text) if spans else None
    if characters is None:
        return text
    for start, end in spans:
        characters[start:end] = " " * len(characters[start:end])
    return "".join(characters)


def _link(destination: str, start: int) -> Iterator[Mention]:
    path = destination.partition("#")[0].partition("?")[0]
    if path and "\n" not in path and not _SCHEME.match(path) and not path.startswith("//"):
        target = re.sub(r":\d+(-\d+)?$", "", unquote(path))
        yield Mention(Kind.PATH, start, start + len(path), target, PathFields(), Form.LINK)


def _code(text: str, start: int) -> Iterator[Mention]:
    """The content of one code span."""
    if flag := shapes.flag_in(text, start, Form.MARKED):
        yield flag
        yield from loose_references(text[flag.end - start :], flag.end)
    elif paths := list(shapes.path_in(text, start, Form.MARKED)):
        yield from paths
        if "/" in text and "." not in text and not text.endswith("/") and text[0] != "/":
            yield from (m for m in loose_references(text, start) if m.kind is Kind.SYMBOL)
    elif name := shapes.name_in(text, start):
        yield name
        yield from loose_references(text[name.end - start :], name.end, Form.QUOTED)
    else:
        yield from _phrase(text, start)


def _phrase(text: str, start: int) -> Iterator[Mention]:
    """Several words: a path with spaces in it, a command line or an expression."""
    if " " in text and " -" not in text and (shapes.has_extension(text) or text.endswith("/")):
        yield Mention(Kind.PATH, start, start + len(text), text, PathFields(), Form.SPACED)
        if "{" in text and not is_command(text):
            return
    if is_command(text) or re.match(r"[A-Z][A-Z0-9_]+=", text):
        yield from Shell(Form.MARKED).read(text, start)
        return
    head = _LEADING_NAME.match(text)
    if head and not shapes.has_extension(head[1]):
        yield shapes.symbol(head[1], start + head.start(1), Form.MARKED)
        text, start = text[head.end() :], start + head.end()
    yield from loose_references(text, start, Form.QUOTED)
