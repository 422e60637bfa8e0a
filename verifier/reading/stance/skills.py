"""Skills, commands and subagents teach by example, and many are written for any project."""

from __future__ import annotations

from verifier.memory.passages import Passage, Style
from verifier.model import Form, Kind, Stance
from verifier.reading.mention import Mention, Reading

_NAMES = (Kind.SYMBOL, Kind.CONFIG, Kind.ENV)


def read_in_skill(mention: Mention, passage: Passage) -> Reading | None:
    if passage.style is Style.DESCRIPTION and _follows_sample(mention, passage):
        return Reading(Stance.EXAMPLE, "it stands in a sample request", firm=True)
    if mention.kind in _NAMES and mention.form is Form.QUOTED:
        return Reading(Stance.EXAMPLE, "it stands in a skill's sample code", firm=True)
    is_bare = mention.kind is Kind.PATH and "/" not in mention.target.rstrip("/")
    if mention.kind in _NAMES or (is_bare and not mention.form.is_link):
        # Only history can show that it meant the thing of that name in this project.
        return Reading(Stance.EXAMPLE, "a skill may mean any project's")
    return None


def _follows_sample(mention: Mention, passage: Passage) -> bool:
    before = passage.text[: mention.start].lower()
    return any(opening in before for opening in ("<example>", "example:", "examples:"))
