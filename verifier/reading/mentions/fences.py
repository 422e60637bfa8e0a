"""References in a block of code, read according to what the block is."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage
from verifier.model import Form
from verifier.reading.fields import SymbolFields
from verifier.reading.mention import Mention
from verifier.reading.mentions import shapes, trees
from verifier.reading.mentions.shell import Shell, is_command
from verifier.reading.mentions.words import loose_references

_SHELLS = {"sh", "bash", "zsh", "shell", "console", "fish", "powershell", "ps1", "cmd", "terminal"}
_UNTYPED = {"", "text", "txt", "plain", "plaintext", "tree"}
_NOT_ABOUT_TODAY = {"diff", "patch", "log", "markdown", "md", "gitignore"}
_TYPE_OPENS = lazy(
    r"\s*(?:[a-z()]+ ){0,3}(?:(?:class|interface|struct|enum|trait) (\w+)"
    r"|type (\w+) (?:=|struct|interface))"
    r"(?:[^{}]*\{|\()\s*$"
)
_MEMBER = lazy(
    r"\s*[+#-]?(?:[a-z()]+ ){0,2}(?P<field>\w+)(?:\??: |\(.*\): )"
    r"|\s*(?:[\w<>,.?\[\]]+ ){1,6}(?P<method>\w+)\("
)
_DECLARES = lazy(
    r"(?:export |pub |public )(?:async )?(?:const|class|function|fn|struct|interface) (\w+)"
)
_IMPORTS = lazy(r"(?:from|import|package) (\w+(?:\.\w+)+)")
_LABELLED_NODE = lazy(r"(?m)(?:^ *+|[>|-] ?|participant )(\w++)(?:\[|\{\S|\([(\"\[]| as )")
_COMMENT = lazy(r"(?:^|\s)(?://|#\s|--\s|/\*)")
_VARIABLE_LINE = lazy(r"(?:export )?[A-Z][A-Z0-9_]+=")


def lines_of(passage: Passage) -> list[tuple[str, int]]:
    lines, start = [], 0
    for line in passage.text.split("\n"):
        skip = len(line) - len(line.lstrip("> ")) if passage.quoted else 0
        lines.append((line[skip:], start + skip))
        start += len(line) + 1
    return lines


def comment_start(line: str) -> int:
    match = _COMMENT.search(line)
    return match.start() if match else len(line)


def find(passage: Passage) -> Iterator[Mention]:
    language, lines = passage.language, lines_of(passage)
    if language in _NOT_ABOUT_TODAY:
        return
    if (language in _UNTYPED or language in _SHELLS) and trees.is_tree(passage.text):
        yield from trees.entries(lines)
    elif language in _SHELLS or language in ("env", "dotenv") or _reads_as_commands(passage):
        shell = Shell(Form.MARKED)
        for line, start in lines:
            yield from shell.read(line, start)
    elif language == "mermaid":
        ids = set(_LABELLED_NODE.findall(passage.text))  # the diagram's own names
        yield from (mention for mention in _source(lines) if mention.target not in ids)
    else:
        yield from _source(lines)


def _reads_as_commands(passage: Passage) -> bool:
    lines = [line.strip() for line in passage.text.split("\n")]
    lines = [line for line in lines if line and not line.startswith(("#", "-"))]
    commands = sum(1 for line in lines if is_command(line) or _VARIABLE_LINE.match(line))
    return passage.language in _UNTYPED and commands * 3 > len(lines) * 2


def _source(lines: list[tuple[str, int]]) -> Iterator[Mention]:
    """Names in quoted code. The members of a quoted type belong to that type."""
    owner, depth, brackets = "", 0, "{}"
    for line, start in lines:
        cut = comment_start(line)
        code = line[:cut]
        member = _MEMBER.match(code[:300]) if owner and depth == 1 else None
        declared = None
        if module := _IMPORTS.match(code):
            declared = start + module.start(1)
            yield shapes.symbol(module[1], declared, Form.QUOTED, SymbolFields(imported=True))
        if not owner and (own := _DECLARES.match(code[:300])):
            declared = start + own.start(1)
            yield shapes.symbol(own[1], declared, Form.QUOTED, SymbolFields(declared=True))
        if member and member.lastgroup and member[member.lastgroup] != owner:
            declared = start + member.start(member.lastgroup)
            yield shapes.symbol(
                member[member.lastgroup], declared, Form.QUOTED, SymbolFields(owner=owner)
            )
        yield from (m for m in loose_references(code, start, Form.QUOTED) if m.start != declared)
        yield from loose_references(line[cut:], start + cut)
        if not owner and (opened := _TYPE_OPENS.match(code[:300])):
            owner, depth = opened[1] or opened[2], 0
            brackets = "()" if code.rstrip().endswith("(") else "{}"  # Kotlin's data classes
        depth += code.count(brackets[0]) - code.count(brackets[1])
        if depth <= 0:
            owner = ""
