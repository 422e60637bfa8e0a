"""Where agents look for a project's commands, skills, subagents and MCP servers."""

from __future__ import annotations

import json
import re
import tomllib
from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from verifier.filetypes import DEPENDENCY_FOLDERS, is_archived
from verifier.kinds.agent_tool.fields import Tooling
from verifier.lazy_regex import lazy
from verifier.repo.history.past import Past
from verifier.repo.repository import Repository

_HOME = r"(?:^|/)\.(?:claude|agents?|codex|cursor|gemini|github|opencode|windsurf|kiro)/"
_COMMAND = r"(?:commands?|prompts|(?<=windsurf/)workflows)/(.+?)(?:\.prompt)?\.(?:md|toml)$"
_LAYOUTS = {
    Tooling.COMMAND: _COMMAND,
    Tooling.SKILL: r"skills?/(?:.*/)?([^/]+)/(?:SKILL|skill)\.md$",
    Tooling.SUBAGENT: r"agents?/(?:.*/)?([^/]+?)(?:\.agent)?\.(?:md|toml)$",
}
_FOLDERS = ("commands", "command", "prompts", "workflows", "skills", "skill", "agents", "agent")
_SETTINGS = lazy(r"\.?mcp\.json|opencode\.json|settings\.json|config\.toml")
_SETTINGS_PATH = lazy(r"(?:mcp|opencode)\.json$|\.gemini/settings\.json$|\.codex/config\.toml$")
_SERVER_TABLES = ("mcpServers", "servers", "mcp", "mcp_servers")
_DECLARED_NAME = lazy(rb"""^name: *["']?([\w:.-]+)""", re.M)


def spelling(name: str) -> str:
    return re.sub(r"[/:_.]", "-", name.lower())


class Definitions:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def _paths(self) -> list[str]:
        index = self._repository.path_index
        folders = [path for name in _FOLDERS for path in index.named(name)]
        below = {p for folder in folders for p in index.below(folder) if p.endswith(("md", "toml"))}
        return sorted(p for p in below if DEPENDENCY_FOLDERS.isdisjoint(p.split("/")))

    def _by_name(self, prefix: str) -> dict[str, list[tuple[Tooling, str]]]:
        found = defaultdict(list)
        for sort, layout in _LAYOUTS.items():
            for match in filter(None, map(re.compile(prefix + layout).search, self._paths)):
                # `git/ship.md` is `/git:ship` to some agents and `/ship` to others.
                for name in {match[1], match[1].rpartition("/")[2]}:
                    if not is_archived(match.string):
                        found[spelling(name)].append((sort, match.string))
        return found

    @cached_property
    def loaded(self) -> dict[str, list[tuple[Tooling, str]]]:
        """The files, present and former, that an agent loads under each name."""
        return self._by_name(_HOME)

    @cached_property
    def available(self) -> set[str]:
        """Every name that may still work: a plugin's, a linked folder's, or one in frontmatter."""
        repository = self._repository
        anywhere = self._by_name("(?:^|/)").items()
        live = [(n, p) for n, files in anywhere for _, p in files if p in repository.tree.files]
        declared = filter(None, (self._declared_name(path) for _, path in live))
        return {name for name, _ in live} | set(map(spelling, declared))

    def _declared_name(self, path: str) -> str | None:
        match = _DECLARED_NAME.search(self._repository.code.content(path)[:2000])
        return match[1].decode() if match else None

    def name_of(self, path: str) -> str | None:
        """What the file is called by; None if no agent loads it."""
        for sort, layout in _LAYOUTS.items():
            if match := re.search(_HOME + layout, path):
                declared = None if sort is Tooling.COMMAND else self._declared_name(path)
                return declared or match[1].replace("/", ":")
        return None

    @cached_property
    def settings(self) -> Past:
        repository = self._repository
        paths = filter(_SETTINGS_PATH.search, repository.path_index.named_like(_SETTINGS))
        return Past(repository.history, repository.tree.files, sorted(paths, key=len), edits=True)

    def servers(self, path: str, blob: str) -> set[str] | None:
        """None when the file cannot be read."""
        text = self._repository.code.content(path, blob).decode("utf-8-sig", "replace")
        with suppress(ValueError, RecursionError, AttributeError, TypeError):
            document = tomllib.loads(text) if path.endswith(".toml") else json.loads(text)
            return {spelling(name) for table in _SERVER_TABLES for name in document.get(table, ())}
        return None
