"""`repeats-stale`: a value or a name that is stale in one place, told in other words elsewhere."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from enum import StrEnum, auto

import msgspec

from verifier.health.stated import asserted
from verifier.health.survey import Finding, Survey
from verifier.identity import stable_id
from verifier.lazy_regex import lazy
from verifier.masking.results import secrets_of
from verifier.memory.prose import prose_lines
from verifier.memory.wording import plain_words
from verifier.memory.words import COMMON, parts, stem
from verifier.model import Commit, Grounds, Kind, Note, Result, Role, Verdict
from verifier.reading.values import stated_value, successor_value

CODE = "repeats-stale"
_KEPT = "stale facts"  # among the observations, so that mending the source hides no repetition
_KEPT_FOR = timedelta(days=30)
_MOST_FACTS = 200
_MOST_REPEATS = 20  # of one fact
_NEAR, _NEXT_TO = 4, 2  # words between a value and a word of its name; for one digit, fewer
_NAMES = (Kind.SYMBOL, Kind.ENV, Kind.CONFIG)
_KINDS = (Kind.VALUE, Kind.VERSION, Kind.DEPENDENCY, Kind.COUNT, *_NAMES)
_MEASURES = frozenset(
    map(stem, "max min size limit count num timeout ttl ms sec seconds minutes hours days".split())
)
_WORD = lazy(r"[^\W_]+")
_DESTINATION = lazy(r"\]\([^)]*\)|\w+://\S+|~~.*?~~")


class Sort(StrEnum):
    VALUE = auto()
    DEPENDENCY = auto()
    NAME = auto()
    COUNT = auto()
    WORD = auto()  # of a changed passage


class Fact(msgspec.Struct, frozen=True):
    """What no longer holds."""

    about: str
    sort: Sort
    value: str  # empty when the thing itself is gone
    file: str
    message: str
    suggestion: str | None
    commit: Commit | None
    seen: float


def find(survey: Survey) -> Iterator[Finding]:
    facts, kept, told = _facts(survey), [], set()
    texts = [(n, n.text.lower()) for n in survey.notes if facts and n.role is not Role.DIARY]
    readers: dict[str, _Reader] = {}
    for fact in facts:
        hint = (_spaced(fact) or [fact.value or fact.about])[-1].lower()
        found: list[Finding] = []
        for note in (note for note, text in texts if _may_repeat(note, fact) and hint in text):
            if note.file not in readers:
                readers[note.file] = _Reader(note, survey)
            found += readers[note.file].repeats(fact, hint)
        if found and fact.commit:
            kept.append(fact)
        for finding in found[:_MOST_REPEATS]:
            assert finding.grounds
            if (place := (finding.note.file, finding.line, finding.grounds.text)) not in told:
                told.add(place)
                yield finding
    if kept or _KEPT in survey.recall.observations:
        survey.recall.observations[_KEPT] = {"facts": msgspec.to_builtins(kept)}


def _may_repeat(note: Note, fact: Fact) -> bool:
    if note.role is Role.INDEX or note.file == fact.file:
        return True
    if fact.sort is Sort.NAME:  # only a line that sums the note up may put it in other words
        return fact.about in note.text
    return fact.sort not in (Sort.WORD, Sort.COUNT)


def _facts(survey: Survey) -> list[Fact]:
    stored = survey.recall.observations.get(_KEPT, {}).get("facts", [])
    oldest = (survey.now - _KEPT_FOR).timestamp()
    reread = {file: at.timestamp() for file, at in survey.recall.confirmed.items()}
    earlier = {
        fact.about: fact
        for fact in msgspec.convert(stored, list[Fact])
        if fact.seen > max(oldest, reread.get(fact.file, 0) if fact.sort is Sort.WORD else 0)
    }
    today: dict[tuple[str, str], Fact] = {}
    for note, result in asserted(survey, *_KINDS):
        claim, verdict = result.claim, result.evidence.verdict
        if verdict is Verdict.STALE and (fact := _fact(note, result, survey)):
            today.setdefault((fact.about, fact.value), fact)
            earlier.pop(fact.about, None)
        elif verdict is Verdict.FRESH and (known := earlier.get(claim.target)):
            value = stated_value(claim) if claim.kind is Kind.VALUE else ""
            if known.value in ("", value):
                del earlier[claim.target]  # it holds again
        if verdict is Verdict.FRESH and claim.kind is Kind.COUNT:
            number, _, things = claim.text.partition(" ")
            if (known := earlier.get(things)) and known.value == number:
                del earlier[things]
    for file, report in survey.reports.items():
        for grounds in (p.grounds for p in report.problems if p.grounds and p.grounds.text):
            said, commit = f"left {grounds.about}", next(iter(grounds.commits), None)
            new = grounds.suggestion
            fact = Fact(grounds.text, Sort.WORD, "", file, said, new, commit, _today(survey))
            today[fact.about, file] = fact
            earlier.pop(fact.about, None)
    return [*today.values(), *earlier.values()][:_MOST_FACTS]


def _fact(note: Note, result: Result, survey: Survey) -> Fact | None:
    claim, evidence = result.claim, result.evidence
    if claim.kind is Kind.COUNT:
        return _count(note, result, survey)
    value = stated_value(claim) if claim.kind is Kind.VALUE else ""
    is_dependency = evidence.reason == "dropped"
    is_gone = claim.kind in _NAMES and evidence.reason == "removed" and len(parts(claim.target)) > 1
    if not (value or is_dependency or is_gone) or value.lower() in ("0", "1", "on", "off"):
        return None
    suggestion = successor_value(result) if value or is_dependency else None
    sort = Sort.VALUE if value else Sort.DEPENDENCY if is_dependency else Sort.NAME
    message, commit = evidence.message, evidence.broke_at
    return Fact(claim.target, sort, value, note.file, message, suggestion, commit, _today(survey))


def _count(note: Note, result: Result, survey: Survey) -> Fact | None:
    evidence = result.evidence
    (old, _, things), (new, _, same) = (
        text.partition(" ") for text in (result.claim.text, evidence.suggestion or "")
    )
    if not things or things != same:
        return None
    said = f"went from {old} to {new}"
    return Fact(things, Sort.COUNT, old, note.file, said, new, evidence.broke_at, _today(survey))


def _today(survey: Survey) -> float:
    """Coarse, so that the record stands still from run to run."""
    return survey.now.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()


def _spaced(fact: Fact) -> list[str]:
    """The words of a name that is gone: `useCartStore` is the cart store."""
    if fact.sort is not Sort.NAME:
        return []
    return parts(re.sub(r"^use(?=[A-Z])", "", fact.about.rpartition(".")[2]))


class _Reader:
    def __init__(self, note: Note, survey: Survey) -> None:
        self._note = note
        saved = note.text.split("\n")
        self._lines = [(number, saved[number - 1]) for number in note.frontmatter.description_lines]
        self._lines += prose_lines(note)
        self._claims: dict[int, list[Result]] = defaultdict(list)
        report = survey.reports.get(note.file)
        for result in report.results if report else ():
            self._claims[result.claim.line].append(result)
        problems = report.problems if report else ()
        self._doubted = {(p.line, p.grounds.text) for p in problems if p.grounds}

    def repeats(self, fact: Fact, hint: str) -> Iterator[Finding]:
        heading = ""
        for number, line in self._lines:
            heading = line if line.startswith("#") else heading
            if hint not in line.lower():
                continue
            text = _repeated(fact, _DESTINATION.sub("]", line), self._sums_up(fact, number, line))
            if not text or self._is_judged(number, text, fact):
                continue
            if not self._is_recounted(line, text, heading):
                said = f'"{text}" repeats what no longer holds: {fact.about} {fact.message}'
                commits = (fact.commit,) if fact.commit else ()
                score = 0.5 if fact.sort is Sort.WORD else 0.8
                grounds = Grounds(fact.about, text, score, commits, suggestion=fact.suggestion)
                about = stable_id(fact.about, *plain_words(line))
                yield Finding(self._note, CODE, number, said, about, grounds)

    def _sums_up(self, fact: Fact, number: int, line: str) -> bool:
        """The line is the description of the note with the stale claim, or its line in an index."""
        if self._note.file == fact.file:
            return number in self._note.frontmatter.description_lines
        return self._note.role is Role.INDEX and fact.file.rpartition("/")[2] in line

    def _is_judged(self, number: int, text: str, fact: Fact) -> bool:
        """The words are a claim or a problem already, or part of a secret."""
        says_nothing = {Verdict.UNKNOWN}
        if fact.sort is Sort.WORD:  # a name that left one file may well hold in another
            says_nothing.add(Verdict.FRESH)
        for result in self._claims[number]:
            claim, is_open = result.claim, result.evidence.verdict in says_nothing
            has_value = claim.kind in (Kind.VALUE, Kind.VERSION) and stated_value(claim) == text
            if not is_open and (has_value or text in claim.text):
                return True
        return (number, text) in self._doubted or number in secrets_of(self._note.text).lines

    def _is_recounted(self, line: str, text: str, heading: str) -> bool:
        """Its sentence or its heading tells of the past, a plan, or what to avoid."""
        from verifier.reading.stance.lexicon import Cue, languages_of, lexicon  # slow to import

        languages = languages_of(self._note.text)
        sentence = next((s for s in re.split(r"[.;!?] |。", line) if text in s), line)
        hits = lexicon(languages).hits(sentence) + lexicon(languages, titles=True).hits(heading)
        excusing = {
            *(Cue.REMOVED, Cue.REMOVING, Cue.GONE, Cue.FORMER, Cue.CHANGED, Cue.SUPERSEDED),
            *(Cue.NEGATED, Cue.LACKING, Cue.FORBIDDEN, Cue.PLAN, Cue.EXAMPLE, Cue.ELSEWHERE),
            *(Cue.PAST, Cue.HISTORY_HEADING, Cue.PLAN_HEADING, Cue.EXAMPLE_HEADING),
        }
        return any(hit.cues & excusing for hit in hits)


def _repeated(fact: Fact, line: str, sums_up: bool) -> str | None:
    """The words of the line that say what the fact ended."""
    if fact.sort is Sort.COUNT:  # "three jobs" in another note may be three others
        words = "|".join(re.escape(stem(word)) for word in fact.about.split())
        counted = rf"(?<![\w.,-]){re.escape(fact.value)} (?i:{words})"
        return fact.value if sums_up and re.search(counted, line) else None
    if fact.value:
        return _value_beside_its_name(fact, line, sums_up)
    if fact.sort is Sort.WORD:  # elsewhere, it may well be said of other code
        if not sums_up:
            return None
        pattern = f"(?i:{re.escape(fact.about)})"
    elif fact.sort is Sort.DEPENDENCY:
        # "Moment" may open any sentence, and "a request" is no library.
        is_word = fact.about.isalpha() and fact.about.islower()
        name = re.escape(fact.about.title() if is_word else fact.about)
        pattern = (
            f"(?i:{name})" if sums_up else rf"(?<=[\w,:+(`] |.[(`*]){name}" if is_word else name
        )
    else:
        name = re.escape(fact.about)
        pattern = f"{name}|(?i:{'[ -]'.join(_spaced(fact))})" if sums_up else name
    match = re.search(rf"(?<![\w/.-])(?:{pattern})(?![\w/]|[.-]\w)", line)
    return match[0] if match else None


def _value_beside_its_name(fact: Fact, line: str, sums_up: bool) -> str | None:
    """ "20 per page", for `PAGE_SIZE`. A line that has the new value too knows of the change."""

    def occurrences(value: str) -> list[re.Match[str]]:
        whole = rf"(?<![\w.#/-])(?<!\d[,:]){re.escape(value)}(?=(?:m?s|[mhd]|x)?\b)(?![.,:/-]\d|%)"
        return list(re.finditer(whole, line))

    if fact.suggestion and occurrences(fact.suggestion):
        return None
    own = {stem(part) for part in parts(fact.about.rpartition(".")[2])} - COMMON
    telling, reach = own - _MEASURES or own, _NEXT_TO if len(fact.value) == 1 else _NEAR
    for match in occurrences(fact.value):
        before, after = (
            re.split(r"[.;,] | — ", part)[end]
            for part, end in ((line[: match.start()], -1), (line[match.end() :], 0))
        )
        near = _WORD.findall(before)[-reach - 1 :] + _WORD.findall(after)[: reach + 1]
        if sums_up and len(fact.value) > 1:  # the note's title may hold the word, or its unit
            near, telling = _WORD.findall(line), own
        if not telling.isdisjoint(map(stem, near)):
            return fact.value
    return None
