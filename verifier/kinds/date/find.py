"""Deadlines and dated plans. A date that only says when something happened is no claim."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date

from verifier.kinds.date.fields import DateFields
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Kind
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, unless_example

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_YEAR = r"20\d\d"
_DAY = r"[0-3]?\d(?:st|nd|rd|th)?\b"
_FORMS = {
    "numeric": rf"{_YEAR}[-/.][01]?\d[-/.][0-3]?\d",
    "dotted": rf"[0-3]?\d\.[01]?\d\.{_YEAR}",
    "east_asian": rf"(?:{_YEAR} ?[年년] ?)?[01]?\d ?[月월] ?[0-3]?\d ?[日일号]",
    "day_first": rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
    "month_first": rf"{_MONTH}(?:\.? {_DAY})?(?:,? {_YEAR})?",
    "quarter": rf"Q[1-4] {_YEAR}|{_YEAR}[ -]Q[1-4]",
}
_DATE = lazy(
    rf"(?<![\w/.=-])(?:{'|'.join(f'(?P<{name}>{form})' for name, form in _FORMS.items())})"
    r"(?![\w/]|[.-]\w)",
    re.ASCII,
)
_MAYBE = lazy(r"20\d\d|Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec|[月월]")

_FILLER = (
    r"(?:[ :=(~,—–-]|\b(?:is|of|on|for|by|at|the|date|now|end|early|mid|late|around|ist|am|el"
    r"|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)\b)*+$"
)
_DEADLINE = (
    r"\b(?:deadline|due|ETA|target(?:ing|ed)?|expires|expiry|scheduled|planned|no later than"
    r"|(?:postponed|extended|pushed|slipped) to|frist|fecha límite|prazo|date limite|échéance)\b"
    r"|截止(?:日期|时间)?|期限|締め?切り?|마감일?"
)
_DEADLINE_BEFORE = lazy(rf"(?:{_DEADLINE}){_FILLER}", re.IGNORECASE)
_DEADLINE_NAMED = lazy(rf"\bdeadline (?:for|to|of) [^,:]{{1,60}}(?: is|:){_FILLER}", re.I)
_DEADLINE_AFTER = lazy(r"\)? ?(?:is the )?(?:hard )?(?:deadline\b|之?前完成|截止|までに|까지)")
_DEADLINE_COLUMN = lazy(rf"(?:{_DEADLINE})(?: date)?", re.IGNORECASE)
_LIMIT_BEFORE = lazy(rf"\b(?:by|until|till|bis(?: zum)?|hasta|até|d'ici){_FILLER}", re.I)
_PLAN_BEFORE = lazy(
    r"\b(?:(?:will|must|should|needs? to|plan(?:s|ning)? to|going to|aim(?:s|ing)? to)\b"
    r'[^,:"]{1,60}'
    r"\b(?:on|in|before)|begins|starts|ends|launches|ships|goes live|closes)"
    rf"{_FILLER}",
    re.IGNORECASE,
)
_STARTS = lazy(rf"\b(?:begins|starts)(?: in)?{_FILLER}", re.IGNORECASE)
_PAST = lazy(
    r"\b(?:was|were|had|did|been|used to|originally|previously"
    r"|met|missed|passed|said|ran|grew|went|took)\b",
    re.IGNORECASE,
)
_PAST_VERB = lazy(r"\b[a-z]{2,}(?<!e)ed\b", re.IGNORECASE)
_STILL_TO_COME = lazy(
    r"\b(?:be|is|are|must|will|should|needs?|needed|expected|required|planned|scheduled|blocked"
    r"|paused|disabled|deferred|postponed|pinned|supported)\b",
    re.IGNORECASE,
)
_FINISHED = lazy(
    r"[|(,:—–-] ?(?:done|completed?|shipped|submitted|met|passed|cancell?ed|closed|expired)\b"
    r"|[✅✓✔]|已完成",
    re.IGNORECASE,
)


def find(passage: Passage) -> Iterable[Mention]:
    if passage.style is Style.FENCE or passage.ticked or not _MAYBE.search(passage.text):
        return ()
    return _mentions(passage)


def _mentions(passage: Passage) -> Iterator[Mention]:
    text = passage.text
    skipped = [
        nearby_words.SpanIndex(spans) for spans in (passage.struck, passage.links, passage.code)
    ]
    for match in _DATE.finditer(text):
        if any(spans.around(match.start()) for spans in skipped):
            continue
        before = nearby_words.sentence_before(text, match.start())
        after = nearby_words.sentence_after(text, match.end())
        column = nearby_words.column_title(passage, match.start())
        if not _is_deadline(before[-100:], after, column) or not (parts := _parts(match)):
            continue
        if parts.day or not _STARTS.search(before):  # "the data starts in March 2025"
            yield Mention(Kind.DATE, *match.span(), match[0], parts, overrules=unless_example)


def _is_deadline(before: str, after: str, column: str) -> bool:
    if _DEADLINE_BEFORE.search(before) or _DEADLINE_NAMED.search(before):
        is_ahead = True
    elif _LIMIT_BEFORE.search(before):
        # "Migrated by March" and "By March, traffic doubled" tell a story.
        story = before if any(map(str.isalpha, _LIMIT_BEFORE.sub("", before))) else after
        is_ahead = not _PAST_VERB.search(story) or bool(_STILL_TO_COME.search(story))
    else:
        is_ahead = bool(
            _PLAN_BEFORE.search(before)
            or _DEADLINE_AFTER.match(after)
            or _DEADLINE_COLUMN.fullmatch(column)
        )
    return (
        is_ahead
        and not _PAST.search(f"{before[-80:]} {after[:25]}")
        and not _FINISHED.search(f"({before} {after}")
    )


def _parts(match: re.Match[str]) -> DateFields | None:
    numbers = [int(number) for number in re.findall(r"\d+", match[0])]
    year = next((number for number in numbers if number >= 2000), None)
    rest = [number for number in numbers if number < 2000]
    if match["quarter"]:
        rest = [rest[0] * 3]
    elif match["dotted"]:
        rest.reverse()
    elif name := re.search(_MONTH, match[0]):
        rest.insert(0, _MONTHS.index(name[0][:3].lower()) + 1)
    month, day = rest[0], rest[1] if len(rest) > 1 else None
    try:
        date(year or 2000, month, 1 if day is None else day)
    except ValueError:
        return None
    return DateFields(year, month, day)
