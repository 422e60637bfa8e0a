"""Where agents keep their notes, as one table. The hook imports this often: keep it light."""

from __future__ import annotations

import os
from typing import Literal, NamedTuple

from verifier.memory.agents.homes import starting_points

NOTE_SUFFIXES = (".md", ".mdc", ".markdown")


class Layout(NamedTuple):
    """`place` is a file, or a folder when it ends in "/"; "*" stands for any one name.

    It starts from the repository's root, or from any folder in it ("**/"), or from one
    of the user's `starting_points` ("~/", "$CLAUDE/").
    """

    agent: str
    place: str
    holds: Literal["instructions", "memory", "skills"]
    loaded: bool = False  # into every session, unless nested or limited by its frontmatter
    common_name: bool = False  # code uses this name too, so the content has to look like memory

    @property
    def is_folder(self) -> bool:
        return self.place.endswith("/")

    @property
    def is_user_level(self) -> bool:
        return self.place.startswith(("~", "$"))

    @property
    def parts(self) -> tuple[str, ...]:
        """The place's names, without its starting point."""
        names = self.place.rstrip("/").split("/")
        return tuple(names[1:] if names[0] == "**" or self.is_user_level else names)


def _skills(agent: str, starts: str, folders: str) -> list[Layout]:
    """Skills, slash commands and subagents: each of the folders, below each of the starts."""
    places = (f"{start}/{folder}/" for start in starts.split() for folder in folders.split())
    return [Layout(agent, place, "skills") for place in places]


# The first row that fits a file describes it.
LAYOUTS = (
    *_skills("Claude Code", "**/.claude $CLAUDE", "skills commands agents"),
    *_skills("Codex and others", "**/.agents ~/.agents .codex $CODEX", "skills"),
    *_skills("Codex and others", "$CODEX", "prompts"),
    *_skills("Gemini CLI", ".gemini $GEMINI", "skills agents"),
    *_skills("Cursor", ".cursor ~/.cursor", "skills commands agents"),
    *_skills("Copilot", ".github ~/.copilot", "skills agents"),
    *_skills("Copilot", ".github", "prompts chatmodes"),
    *_skills("Cline, Roo, Kilo", ".clinerules .kilocode", "workflows"),
    *_skills("Cline, Roo, Kilo", ".roo", "skills commands"),
    *_skills("Windsurf", ".windsurf", "skills workflows"),
    *_skills("Kiro", ".kiro", "skills"),
    *_skills("OpenCode", ".opencode", "skills skill commands command agents agent"),
    Layout("Claude Code", "**/.claude/CLAUDE.md", "instructions", loaded=True),
    Layout("Claude Code", "**/.claude/rules/", "instructions", loaded=True),
    Layout("Claude Code", "**/.claude/memory/", "memory"),
    Layout("Claude Code", "**/.claude/agent-memory/*/", "memory"),
    Layout("Claude Code", "**/.claude/agent-memory-local/*/", "memory"),
    Layout("Claude Code", "**/CLAUDE.md", "instructions", loaded=True),
    Layout("Claude Code", "**/CLAUDE.local.md", "instructions", loaded=True),
    Layout("Claude Code", "$CLAUDE/CLAUDE.md", "instructions", loaded=True),
    Layout("Claude Code", "$MANAGED/CLAUDE.md", "instructions", loaded=True),
    Layout("Claude Code", "~/CLAUDE.md", "instructions", loaded=True),
    Layout("Claude Code", "$CLAUDE/rules/", "instructions", loaded=True),
    Layout("Claude Code", "$CLAUDE/memory/", "memory"),
    Layout("Claude Code", "$CLAUDE/agent-memory/*/", "memory"),
    Layout("Codex and others", "**/AGENTS.md", "instructions", loaded=True),
    Layout("Codex and others", "**/AGENTS.override.md", "instructions", loaded=True),
    Layout("Codex and others", "$CODEX/AGENTS.md", "instructions", loaded=True),
    Layout("Codex and others", "$CODEX/AGENTS.override.md", "instructions", loaded=True),
    Layout("Codex and others", "$CODEX/memories/", "memory"),
    Layout("Gemini CLI", "**/GEMINI.md", "instructions", loaded=True),
    Layout("Gemini CLI", "$GEMINI/GEMINI.md", "instructions", loaded=True),
    Layout("Cursor", "**/.cursor/rules/", "instructions", loaded=True),
    Layout("Cursor", ".cursorrules", "instructions", loaded=True),
    Layout("Copilot", ".github/copilot-instructions.md", "instructions", loaded=True),
    Layout("Copilot", ".github/instructions/", "instructions"),
    Layout("Copilot", "~/.copilot/copilot-instructions.md", "instructions", loaded=True),
    Layout("Copilot", "~/.copilot/instructions/", "instructions"),
    Layout("Cline, Roo, Kilo", "memory-bank/", "memory", loaded=True),
    Layout("Cline, Roo, Kilo", ".clinerules", "instructions", loaded=True),
    Layout("Cline, Roo, Kilo", ".clinerules/", "instructions", loaded=True),
    Layout("Cline, Roo, Kilo", ".roo/rules/", "instructions", loaded=True),
    Layout("Cline, Roo, Kilo", ".kilocode/rules/", "instructions", loaded=True),
    Layout("Windsurf", "**/.windsurf/rules/", "instructions", loaded=True),
    Layout("Windsurf", ".windsurfrules", "instructions", loaded=True),
    Layout("Windsurf", ".devin/rules/", "instructions", loaded=True),
    Layout("Windsurf", "~/.codeium/windsurf/memories/global_rules.md", "instructions", loaded=True),
    Layout("Serena", "**/.serena/memories/", "memory"),
    Layout("Serena", "~/.serena/memories/global/", "memory"),
    Layout("Kiro", ".kiro/steering/", "instructions", loaded=True),
    Layout("Kiro", "~/.kiro/steering/", "instructions", loaded=True),
    Layout("OpenClaw", "~/.openclaw/workspace/MEMORY.md", "instructions", loaded=True),
    Layout("OpenClaw", "~/.openclaw/workspace/memory/", "memory"),
    Layout("Any", "MEMORY.md", "instructions", loaded=True),
    Layout("Any", "HANDOFF.md", "memory"),
    Layout("Any", "**/memory/", "memory", common_name=True),
)

_MATERIAL = frozenset("assets templates examples fixtures evals node_modules vendor".split())
_NAMES_WITHOUT_SUFFIX = frozenset(
    row.parts[-1] for row in LAYOUTS if not row.is_folder and not row.place.endswith(NOTE_SUFFIXES)
)
_BY_FIRST_NAME: dict[str, list[tuple[int, Layout, tuple[str, ...]]]] = {}
for _rank, _row in enumerate(LAYOUTS):
    _BY_FIRST_NAME.setdefault(_row.parts[0], []).append((_rank, _row, _row.parts))


class Match(NamedTuple):
    layout: Layout
    base: str  # the folder that the place starts from; "" for the root
    folder: str | None  # the place itself, when it is a folder


def has_note_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    if name.lower().endswith(NOTE_SUFFIXES):
        return not name.startswith(("._", ".#", "~$"))  # left by macOS, Emacs and Word
    return name in _NAMES_WITHOUT_SUFFIX


def match(path: str, *, anywhere: bool = False) -> Match | None:
    """The row for a POSIX path from a repository's root; with `anywhere`, for any path."""
    names = path.split("/")
    fitting = []
    for start, name in enumerate(names):
        for rank, row, parts in _BY_FIRST_NAME.get(name, ()):
            if not anywhere:
                allowed = not row.is_user_level and (start == 0 or row.place.startswith("**/"))
            elif row.place.startswith("$"):
                allowed = "/".join(names[:start]) in _spellings_of(row.place.partition("/")[0])
            else:
                allowed = True
            end = start + len(parts)
            if not allowed or (end >= len(names) if row.is_folder else end != len(names)):
                continue
            if all(part in ("*", seen) for part, seen in zip(parts, names[start:], strict=False)):
                folder = "/".join(names[:end]) if row.is_folder else None
                # A folder knows more about a file than its name does: memory/MEMORY.md.
                fitting.append((row.agent == "Any" and not folder, rank, -start, row, folder))
    if not fitting:
        return None
    _, _, back, row, folder = min(fitting)
    return Match(row, "/".join(names[:-back]), folder)


def _spellings_of(starting_point: str) -> set[str]:
    path = starting_points()[starting_point]
    return {each.replace("\\", "/").rstrip("/") for each in (path, os.path.realpath(path))}


def is_skill_material(path: str, folder: str) -> bool:
    """What a skill copies from or its agent ships: no statement about this project."""
    *below, name = path[len(folder) + 1 :].lower().split("/")
    is_legal = name.startswith(("license", "licence", "changelog", "third_party"))
    return is_legal or below[:1] == [".system"] or not _MATERIAL.isdisjoint(below[1:])


def could_be_note(path: str) -> bool:
    """Whether an absolute path is in one of the layouts, or beside an index."""
    posix = path.replace("\\", "/")
    if not has_note_name(posix):
        return False
    index = os.path.join(os.path.dirname(path), "MEMORY.md")
    return match(posix, anywhere=True) is not None or os.path.isfile(index)
