"""What a file is for, and whether an agent loads it every time."""

from __future__ import annotations

import re
from pathlib import Path

from verifier.lazy_regex import lazy
from verifier.memory import frontmatter
from verifier.memory.agents.layouts import Layout
from verifier.model import Role

_DATE = r"(?:19|20)\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?(?:[0-2]\d|3[01])"
_DATED = lazy(_DATE)
_DATED_LOG = lazy(rf"(?:(?:daily|day|log|session|notes?)[-_ ]?)?{_DATE}(?:[-_T ][\d_-]*)?")
_DIARY_WORDS = {"diary", "journal", "worklog", "devlog", "changelog"}
_DIARY_NAMES = {"log", "history", "sessions"}
_DIARY_ENDINGS = {("daily", "log"), ("session", "log"), ("work", "log"), ("session", "history")}
_DIARY_FOLDERS = {"diary", "journal", "daily", "logs", "sessions", "rollout_summaries"}
_HANDOFF_WORDS = {"handoff", "handover"}
_LASTING_TYPES = ("feedback", "user", "reference")

# Frontmatter that makes a rule conditional: key -> the values that still mean "always".
_CONDITIONS = {
    "paths": (),
    "alwaysapply": ("true",),
    "inclusion": ("always",),
    "trigger": ("always_on",),
}


def role_of(path: Path, layout: Layout | None, folder: Path | None, type: str | None) -> Role:
    stem = path.stem.lower()
    words = re.findall(r"[^\W\d_]+", stem)
    if layout and layout.holds == "skills":
        return Role.SKILL
    if path.name == "MEMORY.md" and not (layout and layout.holds == "instructions"):
        return Role.INDEX
    if layout and layout.holds == "instructions":
        return Role.INSTRUCTIONS
    if type in _LASTING_TYPES or (words and words[0] in _LASTING_TYPES):
        return Role.NOTE  # feedback_handoff.md is about handoffs, and is not one
    if type == "handoff" or _is_named(words, _HANDOFF_WORDS) or words == ["last", "session"]:
        return Role.HANDOFF
    below = path.relative_to(folder).parts[:-1] if folder and path.is_relative_to(folder) else ()
    in_diary_folder = any(name.lower() in _DIARY_FOLDERS for name in below)
    if (
        type in _DIARY_WORDS
        or stem in _DIARY_NAMES
        or _is_named(words, _DIARY_WORDS)
        or tuple(words[-2:]) in _DIARY_ENDINGS
        or _DATED_LOG.fullmatch(stem)
        or ((in_diary_folder or "session" in words[:2]) and _DATED.search(stem))
        or (_DATED.match(stem) and type is None)
    ):
        return Role.DIARY
    return Role.NOTE


def is_conditional(path: Path, text: str) -> bool:
    found = {key: field.value.lower() for key, field in frontmatter.fields(text).items()}
    if path.suffix == ".mdc" and "alwaysapply" not in found:
        return True
    return any(found.get(key) and found[key] not in always for key, always in _CONDITIONS.items())


def _is_named(words: list[str], names: set[str]) -> bool:
    """The name is that word, alone or after a word for whose it is: not journal_api.md."""
    owners = {"session", "agent", "dev", "work", "daily", "current", "latest", "last", "my"}
    rest = [word for word in words if word not in owners and word != "notes"]
    return len(rest) == 1 and rest[0] in names
