"""Phrases that the formats share. They are not yet escaped."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path

from verifier.report.causes import Cause
from verifier.report.document import BrokeAt, Change, ClaimEntry, NoteEntry, total

SHORT_ID = 7
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_STATES = {  # of one passage, and of several
    "holds": ("holds", "hold"),
    "stale": ("is stale", "are stale"),
    "suspect": ("is suspect", "are suspect"),
    "changed": ("changed underneath", "changed underneath"),
    "unchecked": ("makes no claim that can be checked", "make no claim that can be checked"),
}
_PROBLEMS = {  # what follows "3 notes"
    "secret": "with a credential",
    "stranded-memory": "in memory that a move left behind",
    "shared-memory": "in memory shared with another repository",
    "code-changed": "whose code was rewritten",
    "repeats-stale": "repeating what no longer holds",
    "notes-disagree": "disagreeing with another",
    "index-too-long": "near or past the length that the agent reads",
    "automated-noise": "with script output",
    "orphaned": "whose repository is gone",
    "bad-encoding": "with a bad encoding",
    "missing-note": "naming a note that does not exist",
    "dead-rule": "whose globs match no file",
    "not-indexed": "that no index reaches",
    "past-lifespan": "past the lifespan of their type",
    "duplicate": "with a duplicate",
    "index-holds-content": "with paragraphs in an index",
    "bad-frontmatter": "with bad frontmatter",
    "relative-date": "with a relative date",
    "missing-why": 'without a "Why"',
}


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def in_commit(broke_at: BrokeAt, today: str = "") -> str:
    """`today` is a time stamp; its year is left out."""
    day = date.fromisoformat(broke_at["date"])
    year = "" if today.startswith(str(day.year)) else f" {day.year}"
    when = f"{day.day} {_MONTHS[day.month - 1]}{year}"
    return f'in {broke_at["commit"][:SHORT_ID]} ({when}, "{broke_at["subject"]}")'


def evidence(entry: ClaimEntry | Change, today: str = "") -> str:
    """The message with its breaking commit: reads on from the reference."""
    message, broke_at = entry["message"], entry["broke_at"]
    return f"{message} {in_commit(broke_at, today)}" if broke_at else _alone(message)


def _alone(message: str) -> str:
    """Without the words that only lead on to a commit."""
    return message.removesuffix(", having first changed").removesuffix(", having fallen behind")


def finding(claim: ClaimEntry, today: str = "") -> str:
    """The evidence, and the suggestion unless the message has already given it."""
    suggestion = claim["suggestion"]
    if suggestion and suggestion not in claim["message"]:
        return f"{evidence(claim, today)}; perhaps {suggestion}"
    return evidence(claim, today)


def kind_and_age(note: NoteEntry) -> str:
    kind = f"{note['type']} note, " if note["type"] else ""
    if note["detail"]["confirmed"] and note["detail"]["confirmed"] > note["detail"]["written"]:
        ago = f"{plural(note['age_days'], 'day')} ago" if note["age_days"] else "today"
        return f"{kind}confirmed {ago}"
    return kind + (f"{plural(note['age_days'], 'day')} old" if note["age_days"] else "from today")


def summary(notes: list[NoteEntry], new: int = 0) -> list[str]:
    counts = total(notes)
    affected = sum(note["freshness"] == "stale" for note in notes)
    where = plural(len(notes), "note")
    stale = f"{counts['stale']:,} stale in {affected:,} of {where}"
    if not affected:
        stale = f"Nothing stale in {where}"
    return [
        stale + (f" ({new:,} new)" if new else ""),
        f"{counts['suspect']:,} suspect",
        f"{counts['fresh']:,} fresh",
        f"{counts['unknown']:,} unknown",
    ]


def coverage(notes: Iterable[NoteEntry]) -> str:
    """How much was checked. Empty when the passages are not known."""
    counts: Counter[str] = Counter()
    for note in notes:
        counts.update(note["coverage"])
    said = [
        f"{counts[state]:,} {phrase[counts[state] != 1]}"
        for state, phrase in _STATES.items()
        if counts[state] or state not in ("stale", "suspect")
    ]
    return f"{plural(counts.total(), 'passage')}: {', '.join(said)}" if counts.total() else ""


def cause(cause: Cause, notes: int, today: str = "") -> str:
    """Heads its findings."""
    found = plural(len(cause["findings"]), "finding")
    found += f" in {notes:,} notes" if notes > 1 else ""
    if commit := cause["commit"]:
        return f"{found} from the change {in_commit(commit, today)}"
    return f"{found} about {cause['about'][0]}"


def problem_summary(notes: Iterable[NoteEntry]) -> list[tuple[str, str]]:
    """One (code, phrase) a kind of problem, the most pressing first."""
    tally = Counter(code for note in notes for code in {p["code"] for p in note["problems"]})
    codes = [code for code in _PROBLEMS if code in tally] + sorted(tally.keys() - _PROBLEMS.keys())
    lines = []
    for code in codes:
        phrase = _PROBLEMS.get(code, "with this problem")
        phrase = phrase.replace("their", "its") if tally[code] == 1 else phrase
        lines.append((code, f"{plural(tally[code], 'note')} {phrase}"))
    return lines


def short_path(path: str | Path) -> str:
    home = os.path.expanduser("~").rstrip(os.sep)
    text = str(path)
    return f"~{text[len(home) :]}" if home and text.startswith(home + os.sep) else text


def minute(stamp: str) -> str:
    return f"{stamp[:10]} {stamp[11:16]} UTC"


def span(start: datetime, end: datetime) -> str:
    seconds = int(abs((end - start).total_seconds()))
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return plural(seconds // length, unit)
    return plural(seconds, "second")
