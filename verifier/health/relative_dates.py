"""`relative-date`: words for a day that only the day of writing explains."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import islice

from verifier.health.survey import Finding, Survey
from verifier.identity import line_key
from verifier.lazy_regex import lazy
from verifier.memory.prose import prose_lines, without_code
from verifier.model import Note, Role

_MAX_PER_NOTE = 5
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_STEPS = {"last": -1, "this": 0, "next": 1}

# phrase -> (how many, of what). "Today" alone nearly always means "at present".
_FIXED = {
    phrase: meaning
    for meaning, phrases in {
        (-1, "day"): "yesterday,last night,昨天,어제,gestern,ayer,ontem",
        (0, "day"): "tonight,earlier today,later today,this morning,this afternoon",
        (1, "day"): "tomorrow,明天,내일,demain,amanhã",
        (-1, "week"): "先週,지난주,letzte woche,semaine dernière,semana pasada,semana passada",
        (1, "week"): "下周,来週,다음 주,nächste woche,semaine prochaine,próxima semana",
        (1, "month"): "下个月,来月,다음 달,nächsten monat,mois prochain,próximo mes,próximo mês",
    }.items()
    for phrase in phrases.split(",")
}
_DAY = "|".join(_WEEKDAYS)
_COUNT = rf"\d{{1,2}}|{'|'.join(_NUMBERS)}"
_PHRASE = lazy(
    rf"(?<![a-z0-9_/.-])(?:(?P<fixed>{'|'.join(_FIXED)})"
    rf"|(?<!the )(?P<step>last|this|next) (?P<unit>week|month|quarter|year|{_DAY})"
    rf"|(?P<ago>{_COUNT}) (?P<ago_unit>day|week|month)s? ago"
    rf"|(?P<weekday>{_DAY}))(?![a-z0-9_/-]|\.\w)"
)
# Plain searches are many times faster than the pattern, and most lines have none of these.
_HINTS = ("day", " week", " month", " quarter", " year", " ago", *_FIXED)
_ABSOLUTE = lazy(
    r"\d{4}[-/.年]\d\d?|\d\d?月\d|\b\d\d?/\d\d?\b|\bq[1-4]\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.? \d"
    r"|\d (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
_RECURRING = lazy(
    r"\b(?:every|each|daily|weekly|monthly|nightly|cron|always|never|if|when|whenever|e\.g"
    r"|usually|only|vs|runs|starts on|week starts?)\b|每"
)
_QUOTED = lazy(r'"[^"]*"|“[^“”]*”|「[^「」]*」|(?<!\w)\'[^\']*\'(?!\w)')
_LEADS_TO_A_DAY = (
    "by",
    "until",
    "till",
    "before",
    "after",
    "since",
    "due",
    "on",
    "begins",
    "starts",
)
_ENDS_A_DAY = lazy(r"[*_]*(?:[.,;)]|\s*$| [-–—(]| (?:at )?\d| morning| afternoon| evening| night)")
_PAST = lazy(r"\b(?:since|was|were|had|did|broke|went|[a-z]{3,}ed)\b")
_AHEAD = lazy(r"\b(?:by|until|till|due|will|is|are|planned|scheduled)\b")


def find(survey: Survey) -> Iterator[Finding]:
    notes = (note for note in survey.notes if note.role in (Role.NOTE, Role.INDEX, Role.HANDOFF))
    return survey.scan(notes, "relative-date", lambda n: islice(_in_note(n, survey), _MAX_PER_NOTE))


def _has_hint(lowered: str) -> bool:
    return any(hint in lowered for hint in _HINTS)


def _in_note(note: Note, survey: Survey) -> Iterator[Finding]:
    whole = note.text.lower()
    if not _has_hint(whole.replace("\u00a0", " ")):
        return
    is_timetable = sum(day in whole for day in _WEEKDAYS) >= 4
    saved = note.text.split("\n")
    description = [(n, saved[n - 1].replace('"', "")) for n in note.frontmatter.description_lines]
    dated_level = 0  # of the heading that gives its section a date
    for number, line in (*description, *prose_lines(note)):
        lowered = line.lower().replace("\u00a0", " ")
        level = len(line) - len(line.lstrip("#"))
        if level and (not dated_level or level <= dated_level):
            dated_level = level if _ABSOLUTE.search(lowered) else 0
        if dated_level or not _has_hint(lowered):
            continue
        if match := _first_phrase(lowered, is_timetable):
            day = _written(note, number, saved[number - 1], survey).date()
            phrase = match[0].title() if match["weekday"] else match[0]
            message = f'"{phrase}" means {_resolve(match, day)}, if written on {day}'
            yield Finding(note, "relative-date", number, message, line_key(line))


def _first_phrase(line: str, is_timetable: bool) -> re.Match[str] | None:
    text = _QUOTED.sub('"…"', without_code(line))
    matches = list(_PHRASE.finditer(text))
    # Several on a line are a list of choices or a timetable.
    if not 1 <= len(matches) <= 2 or _ABSOLUTE.search(text) or _RECURRING.search(text):
        return None
    for match in matches:
        if not match["weekday"] or (not is_timetable and _is_one_day(match)):
            return match
    return None


def _is_one_day(match: re.Match[str]) -> bool:
    """ "By Thursday" and "we ship Thursday." are, "the Sunday post" is not."""
    before, after = match.string[: match.start()], match.string[match.end() :]
    words = before.split()
    if not any(map(str.isalpha, before)) or words[-1] in ("a", "the", "black", "cyber"):
        return False
    return words[-1] in _LEADS_TO_A_DAY or _ENDS_A_DAY.match(after) is not None


def _written(note: Note, number: int, line: str, survey: Survey) -> datetime:
    report = survey.reports.get(note.file)
    dates = [survey.written(note)]
    on_line = (r.written for r in (report.results if report else ()) if r.claim.line == number)
    dates += [written.reworded or written.date for written in on_line]
    seen = survey.recall.lines_seen.get(note.file, {}).get(line_key(line))
    return max(min(*dates, seen or dates[0]), datetime(1970, 1, 1, tzinfo=dates[0].tzinfo))


def _resolve(match: re.Match[str], day: date) -> str:
    if match["fixed"]:
        count, unit = _FIXED[match["fixed"]]
    elif match["ago"]:
        count, unit = -(_NUMBERS.get(match["ago"]) or int(match["ago"])), match["ago_unit"]
    elif match["step"]:
        count, unit = _STEPS[match["step"]], match["unit"]
    else:
        is_past = _PAST.search(match.string) and not _AHEAD.search(match.string)
        count, unit = -1 if is_past else 1, match["weekday"]
    return _shifted(day, count, unit)


def _shifted(day: date, count: int, unit: str) -> str:
    months = day.year * 12 + day.month - 1
    if unit == "day":
        return str(day + timedelta(count))
    if unit == "week":
        return f"the week of {day + timedelta(7 * count - day.weekday())}"
    if unit == "month":
        year, month = divmod(months + count, 12)
        return f"{year}-{month + 1:02}"
    if unit == "quarter":
        year, quarter = divmod(months // 3 + count, 4)
        return f"Q{quarter + 1} {year}"
    if unit == "year":
        return str(day.year + count)
    ahead = (_WEEKDAYS.index(unit) - day.weekday()) % 7
    return str(day + timedelta(ahead - 7 if count < 0 else ahead or 7 * count))
