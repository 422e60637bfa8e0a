"""Stated numbers of things: "the 3 exporters", "Tools (12)", "12 个工具"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.kinds.count.fields import Bound, CountFields
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Kind, Stance
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, Reading
from verifier.reading.nouns import IN_ENGLISH, NUMBER_WORDS, singular, words_in

_NUMERAL = rf"[1-9]\d{{0,2}},\d{{3}}|[1-9]\d{{0,3}}|(?i:{'|'.join(NUMBER_WORDS[2:])})"
_EASTERN = "|".join(word for word in IN_ENGLISH if word >= "\u3000")
_COUNTER = r"(?:个|個|张|張|种|種|つの|個の|件の|개의|개|件|つ)"
_NUMBER = lazy(rf"(?<![A-Za-z0-9_.,#/$§–-])(?P<numeral>{_NUMERAL})(?P<plus>\+)?(?![A-Za-z0-9_/%-])")
_PHRASE = lazy(r"\*{0,2}(?: \*{0,2}`?[^\W\d][\w./-]{0,30}+`?){1,4}")
_PHRASE_WORD = lazy(r"[^\s*`]*[^\s*`.]")
_EASTERN_AFTER = lazy(rf" ?{_COUNTER} ?(?P<modifier>[A-Za-z]{{2,20}})? ?(?P<noun>{_EASTERN})?")
_EASTERN_BEFORE = lazy(rf"(?P<noun>{_EASTERN})[ :(はが]{{0,2}}$")
_TITLE = lazy(r"(?P<noun>(?:[A-Za-z]{2,20} )?[^\W\d]{2,20})\*{0,2}(?::\*{0,2} | \()\*{0,2}~?$")
_TITLE_CLOSES = lazy(r"\*{0,2}(?: total| passing)?(?:\)|\s*$)")
_ABOUT = lazy(r"(?i)(?:[~≈约約약]|\b(?:about|around|roughly|approx\w*\.?|nearly|almost)) ?\**$")
_AT_LEAST = lazy(r"(?i)\b(?:over|more than|at least) \**$")
_TOTAL = lazy(
    r"(?i)\b(?:the|all|its|our|has|have|are|total:?|currently|contains|exposes|one of) \**$|共 ?$"
)
# A limit, a step, a change or a share is no count of what there is.
_NO_COUNT_AFTER = lazy(
    r"(?i)(?:\b(?:add\w*|remov\w+|delet\w+|creat\w+|fix\w*|updat\w+|touch\w+|chang\w+|modif\w+"
    r"|wrote|first|last|next|top|other|remaining|these|those|only|max\w*|min\w*|most|than|to|of|or"
    r"|every|per|by|from|was|were|had|phase|step|wave|tier|level|layer|round|sprint|stage|version"
    r"|port|line|item|rule|part|option|batch|task)\W{0,2} |[<>≤≥=+×→] ?|\d[.:] ?|新增 ?)\**$"
)
_NO_COUNT_BEFORE = lazy(
    r"(?i)\**(?: (?:\w+ )?(?:added|removed|deleted|changed|modified|created|touched|updated|fail\w*"
    r"|skipped|ignored|remain\w*|left|each|per|max|that|which|were|had|need\w*|still|without)\b)"
)
_SOME = set(
    "new more other additional extra remaining failing failed missing old unused fewer further "
    "existing duplicate skipped broken key main major".split()
)
_NO_MODIFIER = set(
    "of in on at to for and or the a an with from by as is are was has not per if that it this its "
    "across plus vs via but".split()
)
_UNITS = set(
    "line second sec minute min hour hr day week month year time char character byte bit token "
    "pixel space point word m step way place reason thing attempt retry commit pr "
    "finding issue bug".split()
)
_COMPOUND_HEADS = ("files", "classes", "modules", "cases", "functions", "definitions")
_ITEMISED = lazy(r"[*`)]{0,3}(?: in `[^`]+`)? ?(?:[:(—–]|- )|[^.\n]{0,40}\b\d")
_ENTRY = lazy(r"[\W_]*?(?:`[^`]+`|[\w./-]+/)\**\s*(?:[|:(#—–→←]|- )")
_SNAPSHOT = lazy(
    r"(?i)\bas of\b|\b20\d\d-\d\d|\bat the time\b|\bbaseline\b"
    r"|\bnew files?\b|\bafter (?:this|the) (?:fix|change|task|merge)\b|\bgr[eo]wn? to\b"
)
_ELSEWHERE = (Stance.PLAN, Stance.EXAMPLE, Stance.FOREIGN, Stance.PROHIBITION, Stance.DOUBTFUL)
_MAX_BESIDE = 3


def find(passage: Passage) -> Iterator[Mention]:
    text, code = passage.text, nearby_words.SpanIndex(passage.code)
    for match in _NUMBER.finditer(text):
        before = nearby_words.line_before(text, match.start())[-40:]
        counted = _counted(match, before)
        if counted is None or code.around(match.start()) or not _is_total(text, before, counted[0]):
            continue
        span, words = counted
        numeral = match["numeral"]
        if words[-1] in _UNITS or numeral == "1":
            continue
        is_word = numeral.isalpha()
        fields = CountFields(
            NUMBER_WORDS.index(numeral.lower()) if is_word else int(numeral.replace(",", "")),
            numeral,
            _bound(match, before),
            words,
            nearby_words.code_beside(passage, span)[:_MAX_BESIDE],
            total=bool(_TOTAL.search(before)) or span.start < match.start(),
            itemised=passage.style is Style.HEADING or bool(_ITEMISED.match(text, span.end)),
            in_entry=bool(_ENTRY.match(nearby_words.line_before(text, span.start))),
        )
        yield Mention(Kind.COUNT, *span, words[-1], fields, overrules=_is_loose_cue)


def _is_loose_cue(reading: Reading) -> bool:
    """ "Templates" and "add" nearby say nothing about a number that history bears out."""
    return reading.stance in _ELSEWHERE and not reading.excuses and "heading" not in reading.cue


def _bound(match: re.Match[str], before: str) -> Bound:
    if match["plus"] or _AT_LEAST.search(before):
        return Bound.AT_LEAST
    return Bound.ABOUT if _ABOUT.search(before) else Bound.EXACT


def _is_total(text: str, before: str, span: Span) -> bool:
    if _NO_COUNT_AFTER.search(before) and not (_AT_LEAST.search(before) or _TOTAL.search(before)):
        return False
    if _NO_COUNT_BEFORE.match(text, span.end):
        return False
    line = nearby_words.line_before(text, span.start) + nearby_words.line_after(text, span.start)
    return not _SNAPSHOT.search(line)


def _counted(number: re.Match[str], before: str) -> tuple[Span, tuple[str, ...]] | None:
    """The whole phrase, and the words for what is counted."""
    text, (start, end) = number.string, number.span()
    if eastern := _EASTERN_AFTER.match(text, end):
        if noun := eastern["noun"] or eastern["modifier"]:
            return Span(start, eastern.end("noun" if eastern["noun"] else 1)), (singular(noun),)
        if leading := _EASTERN_BEFORE.search(before):
            return Span(start - len(leading[0]), end), (singular(leading["noun"]),)
        return None
    if _TITLE_CLOSES.match(text, end) and (title := _TITLE.search(before)):
        if _is_plural(title["noun"].split()[-1]):
            end += text[end : end + 1] == ")"
            return Span(start - len(title[0]), end), tuple(map(singular, title["noun"].split()))
        return None
    phrase = _PHRASE.match(text, end)
    found = list(_PHRASE_WORD.finditer(text, end, phrase.end())) if phrase else []
    words: list[str] = []
    for word, following in zip(found, [*found[1:], None], strict=False):
        if word[0].lower() in _NO_MODIFIER or word[0].lower() in _SOME:
            return None
        words += words_in(word[0]) if word[0].isascii() else [singular(word[0])]
        ends_sentence = text.startswith(".", word.end())
        if _is_plural(word[0]) and not (following and following[0] in _COMPOUND_HEADS):
            return Span(start, word.end()), tuple(words)
        if ends_sentence:
            break
    return None


def _is_plural(word: str) -> bool:
    plain = word.replace("-", "").isalpha() and len(word) > 3 and not word.isupper()
    return plain and singular(word) != word.lower()
