"""`/ship-it`, "the `reviewer` subagent", "the invoices skill", `mcp__tracker__search`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from verifier.kinds.agent_tool.fields import AgentToolFields, Tooling
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Kind
from verifier.reading.mention import Mention, if_vaguely_foreign

_NAME = r"[A-Za-z][\w-]{1,60}+(?:[:.][a-z][\w-]{0,60}+){0,2}+"
# An ordinary word before "agent" describes it, so a name is marked or has a hyphen.
_MARKED = rf"(?<![\w./-])(?:(?<=[`*])(?={_NAME}[`*])|(?=\w{{1,40}}-\w))(?P<name>{_NAME})[`*]{{0,3}}"
_QUOTED = rf"""[`*"']{{1,3}}(?P<name>{_NAME})[`*"']"""
# With the text that a passage must hold for the pattern to be worth trying.
_WORDINGS = [
    (sort, sign, lazy(pattern, re.ASCII))
    for sort, sign, pattern in (
        (Tooling.COMMAND, "/", rf"""(?<![^\s`(*"「（])(?P<name>/{_NAME})(?![/?{{=]|\.\w)"""),
        (Tooling.SUBAGENT, "gent", rf"{_MARKED} (?:[Ss]ub-?)?[Aa]gent\b"),
        (Tooling.SUBAGENT, "gent", rf"\b(?:[Ss]ub-?)?[Aa]gent(?:[_ ]type)?(?::| ?=)? ?{_QUOTED}"),
        (Tooling.SUBAGENT, "gent", rf"\b[Tt]he (?P<name>{_NAME}) sub-?agent\b"),
        (Tooling.SUBAGENT, "@", rf"(?<![^\s`(])@(?:agent-)?(?P<name>{_NAME})(?![/(]|\.\w)"),
        (Tooling.SKILL, "kill", rf"\b[Tt]he (?P<name>{_NAME}) skill\b"),
        (Tooling.SKILL, "kill", rf"{_MARKED} [Ss]kill\b"),
        (Tooling.SKILL, "kill", rf"\b[Ss]kill(?::|\()? ?{_QUOTED}"),
        (Tooling.SERVER, "MCP", rf"(?<![\w./-])(?P<name>{_NAME})[`*]{{0,3}} MCP\b"),
        (Tooling.SERVER, "MCP", rf"\bMCP server:? {_QUOTED}"),
        (Tooling.SERVER, "mcp__", r"\bmcp__(?P<name>[A-Za-z][\w-]{0,60}?)__"),
    )
]
_TITLES = {
    Tooling.SUBAGENT: lazy(r"(?i)\b(?:sub-?)?agents?\b|エージェント|에이전트"),
    Tooling.SKILL: lazy(r"(?i)\bskills?\b|スキル|스킬|技能"),
    Tooling.SERVER: lazy(r"\bMCP [Ss]ervers?\b"),
}
_ENTRY = lazy(rf"[| ]*[`*]{{1,3}}(?P<name>{_NAME})[`*]", re.ASCII)
_HYPHENATED = lazy(r"(?:`|\*\*|^[# ]*+)(?P<name>[a-z]\w{0,30}+(?:-\w{1,30}+){1,5}+)(?=`|\*\*|$)")
_TOPIC = lazy(r"[Aa]gent|[Ss]kill|エージェント|에이전트|スキル|스킬|技能")
_REQUEST = lazy(r"\b(?:GET|POST|PUT|PATCH|DELETE|cd) `?$")
_SHORT_TITLE = 50


def find(passage: Passage) -> Iterable[Mention]:
    """Where wordings overlap, the plainest says what sort it is."""
    found = [*_worded(passage)]
    if passage.style is not Style.FENCE:
        found += [*_entry(passage), *_in_context(passage)]
    return {mention.start: mention for mention in reversed(found)}.values()


def _worded(passage: Passage) -> Iterator[Mention]:
    text = passage.text
    for sort, sign, wording in _WORDINGS:
        for match in wording.finditer(text) if sign in text else ():
            if not _REQUEST.search(text[max(0, match.start() - 10) : match.start()]):
                yield _mention(match, sort)


def _in_context(passage: Passage) -> Iterator[Mention]:
    """A marked name with a hyphen, where the text or a heading speaks of skills or agents."""
    matches = list(_HYPHENATED.finditer(passage.text)) if "-" in passage.text else []
    around = (passage, *passage.headings[-2:])
    if matches and any(_TOPIC.search(each.text) for each in around):
        yield from (_mention(match, Tooling.ANY) for match in matches)


def _entry(passage: Passage) -> Iterator[Mention]:
    """The name that opens an item under "Subagents", or a row under a column "Skill"."""
    if (passage.listed or passage.header) and (entry := _ENTRY.match(passage.text)):
        header = passage.header
        above = passage.lead or next(reversed(passage.headings), None)
        title = header.text[slice(*header.cells[0])] if header and header.cells else ""
        title = title if header or not above else above.text
        for sort, pattern in _TITLES.items():
            if len(title) < _SHORT_TITLE and pattern.search(title):
                yield _mention(entry, sort)
                return


def _mention(match: re.Match[str], sort: Tooling) -> Mention:
    target = match["name"].removeprefix("/")
    return Mention(
        Kind.AGENT_TOOL,
        *match.span("name"),
        target,
        AgentToolFields(sort),
        overrules=if_vaguely_foreign,
    )
