"""Cue phrases by language. A language is one file in cues/.

A file has the groups of `Cue`, and says how to recognise the language: `script` (a character class,
for languages written without spaces) or `common` (frequent words). `false_friends` are English cues
that mean something else in it. English is always read.
"""

from __future__ import annotations

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

from verifier.lazy_regex import lazy

_WORD = lazy(r"[a-zà-öø-ÿ0-9]+(?:['.-][a-zà-öø-ÿ]+)*|[❌✗🚫&]")
_COMMON_WORDS_NEEDED = 3
_CYRILLIC = "[\u0400-\u04ff]"


class Cue(StrEnum):
    REMOVED = auto()  # on either side: "removed `a`", "`a` was removed"
    REMOVING = auto()  # before: "delete `a`"
    ANNOUNCING = auto()  # a removal or just behaviour: "the patch deletes `a`"
    GONE = auto()  # after: "`a` does not exist"
    FORMER = auto()  # right before: "the old `a`"
    CHANGED = auto()  # before the old name: "renamed `a` to `b`"
    SUPERSEDED = auto()  # after the old name: "`a` is now `b`"
    CHANGED_TO = auto()  # where the verb comes last, after the old name and then the new one
    NOW = auto()  # between the old name and the new: "`a`, now `b`"
    SUCCESSOR = auto()  # turns from the old name to the new one: "to", "by"
    NEGATED = auto()  # before: "never `a`"
    LACKING = auto()  # a negation that an adjective may follow: "no separate `a`"
    FORBIDDEN = auto()  # the same, where it comes after
    OPTIONAL = auto()  # right after: "`a` (if present)"
    CONDITION = auto()  # "if it was moved" tells no story
    PLAN = auto()
    EXAMPLE = auto()
    ELSEWHERE = auto()  # in another repository, or kept out of this one
    FOREIGN = auto()  # perhaps not ours, or not in the repository
    PAST = auto()  # the sentence tells a story
    PRESENT = auto()  # makes the word that opens a sentence an adjective: "Fixed fees are in"
    DONE = auto()  # opens an entry of a work log
    DOUBT = auto()  # on its way out, yet said to exist
    KEPT = auto()  # still there, whatever else is said of it: "old and unused, but kept"
    NEUTRAL = auto()  # only there to shadow a shorter cue
    LINKING = auto()  # small words that put no distance between a cue and its reference
    HISTORY_HEADING = auto()
    HISTORY_LABEL = auto()  # only as a whole label: "Before", but not "Before you commit"
    LOG_TITLE = auto()  # with a date, a heading that records one occasion
    REPORT_TITLE = auto()  # hints at an account of past work
    PLAN_HEADING = auto()
    EXAMPLE_HEADING = auto()
    PLAN_TITLE = auto()  # ends the title of a note that is a plan throughout
    ENDING = auto()  # in a title or description, the note is about taking things away
    REASON = auto()  # labels the paragraph that gives the story behind a rule
    ENDED = auto()  # likewise, but what went is already gone
    CURRENT_HEADING = auto()  # ends the history or the plan that an outer heading began
    CLOSED = auto()  # as a banner, says that the whole note is over


_TITLES = {
    *(Cue.HISTORY_HEADING, Cue.HISTORY_LABEL, Cue.LOG_TITLE, Cue.PLAN_HEADING, Cue.EXAMPLE_HEADING),
    *(Cue.PLAN_TITLE, Cue.ENDING, Cue.ENDED, Cue.REPORT_TITLE, Cue.CURRENT_HEADING),
    *(Cue.REASON, Cue.CLOSED),
}


class Hit(NamedTuple):
    start: int
    end: int
    phrase: str
    cues: frozenset[Cue]


def _split(phrases: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in phrases.split("|") if phrase.strip()]


@cache
def _languages() -> dict[str, dict[str, str]]:
    files = sorted((Path(__file__).parent / "cues").glob("*.toml"))
    return {file.stem: tomllib.loads(file.read_text("utf-8")) for file in files}


def languages_of(text: str) -> tuple[str, ...]:
    words = set(_WORD.findall(text.lower()))
    return tuple(
        name
        for name, table in _languages().items()
        if name == "en"
        or ("script" in table and not text.isascii() and re.search(table["script"], text))
        or len(words.intersection(_split(table.get("common", "")))) >= _COMMON_WORDS_NEEDED
        or (not text.isascii() and words & _accented_cues(name))
        or words.intersection(_split(table.get("removed", "")))
    )


@cache
def _accented_cues(language: str) -> frozenset[str]:
    phrases = (phrase for group in _languages()[language].values() for phrase in _split(group))
    return frozenset(phrase for phrase in phrases if not phrase.isascii())


class Lexicon:
    def __init__(self, languages: tuple[str, ...], titles: bool) -> None:
        tables = [_languages()[name] for name in languages]
        misleading = {word for table in tables for word in _split(table.get("false_friends", ""))}
        cues: dict[str, set[Cue]] = defaultdict(set)
        unspaced = set()
        for name, table in zip(languages, tables, strict=True):
            for cue in {*_TITLES, Cue.CONDITION} if titles else set(Cue) - _TITLES:
                phrases = set(_split(table.get(cue, ""))) - (misleading if name == "en" else set())
                for phrase in phrases:
                    cues[phrase].add(cue)
                unspaced |= phrases if "script" in table else set()
        self._cues = {phrase: frozenset(groups) for phrase, groups in cues.items()}
        self._longest: dict[str, int] = {}
        for phrase in sorted(cues, key=lambda phrase: phrase.count(" ")):
            self._longest[phrase.split()[0]] = phrase.count(" ") + 1
        choices = "|".join(map(re.escape, sorted(unspaced, key=len, reverse=True)))
        # A stem starts its word, and takes the ending along.
        pattern = f"(?<!{_CYRILLIC})({choices})(?:(?<={_CYRILLIC}){_CYRILLIC}*)?"
        self._unspaced = re.compile(pattern) if choices else None

    def hits(self, text: str) -> list[Hit]:
        # "İ" is the one character that grows when lowered.
        text = text.replace("İ", "I").lower()
        found = list(self._word_hits(text))
        if self._unspaced and not text.isascii():
            found += [Hit(*m.span(), m[0], self._cues[m[1]]) for m in self._unspaced.finditer(text)]
            found.sort(key=lambda hit: hit.start)
        return found

    def _word_hits(self, text: str) -> Iterator[Hit]:
        words = list(_WORD.finditer(text))
        taken = 0
        for index, word in enumerate(words):
            if index < taken:
                continue
            for length in range(min(self._longest.get(word[0], 0), len(words) - index), 0, -1):
                end = words[index + length - 1].end()
                phrase = " ".join(text[word.start() : end].replace("*", "").split())
                if phrase in self._cues:
                    yield Hit(word.start(), end, phrase, self._cues[phrase])
                    taken = index + length
                    break


@cache
def lexicon(languages: tuple[str, ...], titles: bool = False) -> Lexicon:
    """For sentences, or for headings and banners."""
    return Lexicon(languages, titles)
