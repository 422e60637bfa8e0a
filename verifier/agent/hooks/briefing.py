"""What a hook tells the agent: at most five lines, and each finding once in a conversation."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.agent.hooks.conversation import Conversation
from verifier.report import words
from verifier.report.document import ClaimEntry
from verifier.report.escape import plain

_MOST_REFERENCES = 4  # five lines with the heading
_MOST_LINE_NUMBERS = 5
_LONGEST_LINE = 300
_HEADINGS = {
    "start": "checked the memory loaded at launch just now and found {count}",
    "read": "checked {note} against the repository just now and found {count}",
    "written": "checked the lines just written to {note} and found {count}",
    "change": "checked memory after this change, which left {count} to mend",
}


def briefing(topic: str, claims: Sequence[ClaimEntry], conversation: Conversation) -> str:
    """A finding that was only counted may be spelt out later, under another topic."""
    same: dict[str, list[ClaimEntry]] = {}
    for claim in claims:  # not by id or message, which change with the line or with a commit
        same.setdefault(f"{claim['project']} {claim['file']} {claim['text']}", []).append(claim)
    news = [k for k in same if not conversation.has(k) and conversation.claim(f"{topic} {k}")]
    shown = [key for key in news[:_MOST_REFERENCES] if conversation.claim(key)]
    if not shown:
        return ""
    heading = _HEADINGS[topic].format(
        note=claims[0]["file"].replace("\\", "/").rpartition("/")[2],
        count=words.plural(len(news), "stale reference"),
    )
    cut = f" (the {len(shown)} surest follow)" if len(news) > len(shown) else ""
    names_note = "{note}" in _HEADINGS[topic]
    lines = [f"verify-memory {heading}{cut}:", *(_line(same[key], names_note) for key in shown)]
    return "\n".join(plain(line)[:_LONGEST_LINE] for line in lines)


def _line(same: list[ClaimEntry], note_is_named: bool) -> str:
    """Commit subjects stay out: they are other people's words, and this goes to a model."""
    claim, numbers = same[0], sorted({each["line"] for each in same})
    more = len(numbers) - _MOST_LINE_NUMBERS
    listed = ", ".join(map(str, numbers[:_MOST_LINE_NUMBERS])) + f" and {more} more" * (more > 0)
    place = "line " if note_is_named else f"{words.short_path(claim['file'])}:"
    line = f"- {place}{listed}: `{claim['text']}` {claim['message']}"
    if claim["broke_at"]:
        line += f" in {claim['broke_at']['commit'][: words.SHORT_ID]}"
    if claim["suggestion"] and claim["suggestion"] not in claim["message"]:
        line += f"; perhaps {claim['suggestion']}"
    return line
