"""A name with a version, or one that the project is said to use. It may prove no dependency."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.kinds.version.fields import VersionFields
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Kind
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, Reading
from verifier.reading.stance.lexicon import lexicon

_NAME = r"(?:@[\w-]{1,40}/)?[A-Za-z][A-Za-z0-9]{0,40}+(?:[._-][A-Za-z0-9]{1,40}+){0,6}+"
_VERSIONED = lazy(
    rf"(?<![\w./@-])(?:(?P<first>[A-Z][a-z]{{1,20}}) (?=[A-Z]))?(?P<name>{_NAME})"
    r"(?P<joint>[`*]{0,3}(?: version | is (?:at|on|pinned (?:to|at)) | pinned (?:to|at) |:\** "
    r"| ?(?:[=~>]=|~>|≥) ?| \(| \| |[ @:])[`*]{0,3}[v^~]?)"
    r"(?P<version>\d{1,4}+(?:\.\d{1,4}+){0,3}+)(?P<wild>\.[x*])?(?P<plus>\+)?(?![\w%/]|[,:]\d)",
    re.ASCII,
)
_USED = lazy(
    r"\b(?i:we use|we're using|uses|depends on|relies on|built (?:with|on)|powered by) [`*]{0,3}"
    rf"(?P<name>{_NAME})(?![\w/(])",
    re.ASCII,
)
_OR_LATER = lazy(r" ?(?:or (?:later|newer|higher|above)|and (?:up|later)|through|[–-] ?\d|以上)")
_AT_LEAST = lazy(r"(?i)\b(?:at least|minimum|min|requires?|needs?|supports?|supporting)\b[ :]*$")
# The version in which something happened, or to which one might go, is not the one in use.
_NOT_IN_USE = lazy(
    r"(?i)\b(?:since|until|before|after|from|to|than|vs|like|unlike|as of|pre|not|if|when|once"
    r"|against|(?:tested|verified|reproduced) (?:on|with)"
    r"|(?:added|fixed|removed|introduced|deprecated|changed|new|landed|broken?|bug) in)[ .-]*$"
)
_RECOUNTED = lazy(
    r" ?(?:→|->|=>|to v?\d|(?:has |had )?(?:added|introduced|removed|dropped|changed|broke|fixed"
    r"|renamed|deprecated)\b)"
)
_NOT_NAMES = lazy(
    r"(?i)(?:step|stage|task|section|chapter|part|wave|round|level|tier|rule|line|page|table|figure"
    r"|item|day|week|sprint|version|port|top|max|min|score|we|our|it|this|that|uses|using|runs)s?"
)
_OURS_TO_CHOOSE = lazy(r'"(?:framework|library|sdk|runtime|third.party|external)"')


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is Style.FENCE:
        return
    text = passage.text
    links = nearby_words.SpanIndex(passage.links)
    versioned: set[int] = set()
    for match in _VERSIONED.finditer(text):
        versioned.update((match.start(), match.start("name")))
        if not links.around(match.start()) and (mention := _versioned(passage, match)):
            yield mention
    for match in _USED.finditer(text):
        before = nearby_words.sentence_before(text, match.start())
        if match.start("name") in versioned or _NOT_IN_USE.search(before):
            continue
        if _may_be_package(match["name"]):
            yield Mention(
                Kind.VERSION,
                *match.span("name"),
                match["name"],
                VersionFields(),
                overrules=_is_foreign_by_nature,
            )


def _versioned(passage: Passage, match: re.Match[str]) -> Mention | None:
    text, name, joint = passage.text, match["name"], match["joint"]
    marked = any(sign in joint for sign in "v@^~=") or match["wild"] or match["plus"]
    titled = not name.islower() and joint.strip("*`") == " "
    if not ("." in match["version"] or marked or titled) or not _may_be_package(name):
        return None  # "redis 3" and "Workers: 4" count something
    two_words = match["first"] and _may_be_package(match["first"])
    start = match.start() if two_words else match.start("name")
    before = nearby_words.sentence_before(text, start)
    after = nearby_words.sentence_after(text, match.end())
    if _NOT_IN_USE.search(before) or _RECOUNTED.match(after):
        return None
    at_least = match["plus"] or ">=" in joint or "≥" in joint or "^" in joint or "~" in joint
    minimum = at_least or _OR_LATER.match(after) or _AT_LEAST.search(before)
    fields = VersionFields(match["version"], bool(minimum))
    end = match.end("name") if any(mark in joint for mark in "`*|") else match.end()
    return Mention(
        Kind.VERSION,
        start,
        end,
        text[start : match.end("name")],
        fields,
        overrules=_is_foreign_by_nature,
    )


def _is_foreign_by_nature(reading: Reading) -> bool:
    """To the stance reader these words mean another's code, which any dependency is."""
    return bool(_OURS_TO_CHOOSE.search(reading.cue))


def _may_be_package(word: str) -> bool:
    """A cue word must stay free to be read as one."""
    cues = lexicon(("en",)).hits(word) or lexicon(("en",), titles=True).hits(word)
    return len(word) > 1 and not (cues or _NOT_NAMES.fullmatch(word))
