"""Helpers for reading headings, lead-ins and file names."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage
from verifier.reading.stance.clauses import REFERENCE, masked

_DATE = lazy(r"(?<!\d)(20\d\d)[-/.年_] ?(\d\d?)[-/.月_] ?(\d\d?)(?!\d)")
_MONTH = lazy(r"\((?:(?:Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)\w* 20\d\d|20\d\d-\d\d)\)")
_CODE_WORD = lazy(r"\b\w+[_/.]\w[\w/.]*")
_TYPE_PREFIX = lazy(r"^(?:project|reference|feedback|user) ")
# A date, a ticket, a pull request or a commit.
OCCASION = lazy(r"20\d\d-\d\d-\d\d|\b[A-Z]{1,6}-\d+\b|#\d+\b|\b(?=[a-f]*\d)[0-9a-f]{7,10}\b")
_ENDS = 300  # characters: a title is read from its start, and a lead-in from its end


def date_in(text: str) -> datetime | None:
    return next(dates_in(text), None)


def dates_in(text: str) -> Iterator[datetime]:
    """The end of each day that the text names."""
    for match in _DATE.finditer(text):
        try:
            year, month, day = map(int, match.groups())
            yield datetime(year, month, day, tzinfo=UTC) + timedelta(days=1, seconds=-1)
        except (ValueError, OverflowError):
            continue


def is_dated(title: str) -> bool:
    """By a day, or by a month in brackets."""
    return bool(date_in(title) or _MONTH.search(title))


def opens_with_date(text: str) -> bool:
    return _DATE.match(text.lstrip("#*_[(| ")) is not None


def spaced(slug: str) -> str:
    return _TYPE_PREFIX.sub("", slug.replace("_", " ").replace("-", " "))


def without_names(passage: Passage) -> str:
    text = masked(passage.text, passage.code + passage.links)
    text = text if len(text) < 2 * _ENDS else f"{text[:_ENDS]} {text[-_ENDS:]}"
    return _CODE_WORD.sub(lambda m: m[0] if date_in(m[0]) else REFERENCE * len(m[0]), text)
