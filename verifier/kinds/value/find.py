"""Stated literals."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.kinds.value.fields import ValueFields
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Kind
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, if_pointed
from verifier.reading.mentions import shapes
from verifier.reading.stance.framing import is_logged

_LONGEST = 300  # characters of a code span
_NAME = shapes.DOTTED_NAME
_NUMBER = r"-?\d{1,20}+(?:[_,]\d{3}){0,6}+(?:\.\d{1,20}+)?+"
_SWITCH = r"(?i:true|false|on|off|enabled|disabled)"
_STRING = r""""[^"`\n]{0,80}"|'[^'`\n]{0,80}'"""
_WHOLE_NAME = lazy(_NAME, re.ASCII)
_ASSIGNMENT = lazy(
    rf"(?:(?:export|pub|const|static|final|let|var|val) ){{0,3}}[\"']?(?P<name>{_NAME})[\"']?"
    r"(?P<sign>(?:: [\w&]{1,20})? = |=|: )"
    rf"(?P<literal>{_NUMBER}|{_STRING}|[\w./-]{{1,80}})[;,]?",
    re.ASCII,
)
_BARE_NAME = lazy(
    r"(?<![\w./$-])[A-Za-z][A-Za-z0-9]{0,40}+(?:_[A-Za-z0-9]{1,40}+){1,10}+"
    r"(?=\**+ ?[=:(]|\** [isd])",
    re.ASCII,
)
_VERB = (
    r"(?:is|are|remains|stays|equals|has the value(?: of)?|ist|es|est|é"
    r"|defaults? to|default(?: is|:)?)"
    r"(?: (?:now|currently|still|set to|hard-?coded to|fixed at|turned|switched)){0,3}"
    r"|set to|currently|now"
)
_STATED = lazy(
    r"[`*]{0,4}(?: (?:flag|constant|setting|option|variable))?"
    r"(?: \(?in `?[\w./-]{1,80}\.[a-z]{1,5}`?\)?(?= (?:is|def))|,(?: which)?(?= (?:is|def)))?"
    rf"(?P<sign> ?\(?(?:{_VERB}) | ?= ?| ?(?:默认为?|为|是|は) ?|:\** | \("
    r"|(?= O(?:N|FF)\b) | *\| *)"
    rf"\**(?:`(?P<code>[^`\s]{{1,80}}|{_STRING})`|(?P<plain>{_NUMBER}|{_STRING}|{_SWITCH}))"
    r"(?![A-Za-z0-9_%/]|[.,:–-]\d)\**"
)
_LITERAL = lazy(rf"{_NUMBER}|{_STRING}|{_SWITCH}")
_CLOSES = lazy(r" ?(?:$|[.,;)|(—。，；）（]|- |(?:by default|and|but|so|because|since|in `))")
_VALUE_COLUMN = lazy(r"(?i)\b(?:value|default|current|state|status)\b|值|默认")
# "Set `DEBUG=true` to trace" tells what to do, not how things are.
_ORDERED = lazy(
    r"(?i)\b(?:if|when(?:ever)?|unless|while|until|once|with|without|set(?:ting)?|pass(?:ing)?|use"
    r"|run|export|try|add|put|via|ensure|sure|needs?|requires?|override|returns?|whether|where)\b"
    r"(?:[^,:;]{0,40}|:\s*)$|(?:设置?|若|如果|当)[^，。]{0,12}$"
)
_CONSEQUENCE = lazy(
    r"(?i) ?(?:→|->|=>|时|\*|\+|or\b|to \w|for\b|when\b|if\b|unless\b|only\b|means\b"
    r"|(?:en|dis)ables\b|turns\b|makes\b|skips\b|forces\b"
    r"|(?:in|on) (?:prod|stag|dev|test|ci\b|the server))"
)


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is Style.FENCE:
        return
    text = passage.text
    for span in passage.code:
        if span.end - span.start <= _LONGEST and "\n" not in text[span.start : span.end]:
            yield from _in_code(passage, span)
    if "_" in text:
        taken = nearby_words.SpanIndex(passage.code), nearby_words.SpanIndex(passage.links)
        for match in _BARE_NAME.finditer(text):
            if not any(spans.around(match.start()) for spans in taken):
                yield from _followed_by_value(passage, Span(*match.span()))


def _in_code(passage: Passage, span: Span) -> Iterator[Mention]:
    code = passage.text[span.start : span.end]
    if _WHOLE_NAME.fullmatch(code):
        yield from _followed_by_value(passage, span)
    elif (match := _ASSIGNMENT.fullmatch(code)) and is_asserted(passage, *span):
        firm = match["sign"] != "=" and bool(_LITERAL.fullmatch(match["literal"]))
        target = match["name"].replace("::", ".")
        yield Mention(Kind.VALUE, *span, target, ValueFields(match["literal"], firm))


def _followed_by_value(passage: Passage, name: Span) -> Iterator[Mention]:
    text = passage.text
    stated = _STATED.match(text, name.end)
    if stated is None or not is_asserted(passage, name.start, stated.end()):
        return
    sign, literal = stated["sign"].strip(" *"), stated["code"] or stated["plain"]
    closed = _CLOSES.match(text, stated.end()) is not None
    if sign == "|" and not _VALUE_COLUMN.search(
        nearby_words.column_title(passage, stated.end() - 1)
    ):
        return
    if not closed and (sign in ("(", ":", "|") or literal in ("on", "off")):
        return  # "`a` (3 callers)", "`a` is on the list"
    firm = closed and stated["sign"] not in ("=", " (") and bool(_LITERAL.fullmatch(literal))
    fields = ValueFields(literal, firm, is_default=bool(re.search("default|默认", sign)))
    # In "`A` is now 3" the stance reader sees a rename.
    today = re.search("now|currently|still", sign) and not is_logged(passage)
    target = text[name.start : name.end].replace("::", ".")
    yield Mention(Kind.VALUE, *name, target, fields, overrules=if_pointed if today else None)


def is_asserted(passage: Passage, start: int, end: int) -> bool:
    before = nearby_words.sentence_before(passage.text, start)
    after = nearby_words.sentence_after(passage.text, end)
    return not (_ORDERED.search(before) or _CONSEQUENCE.match(after))
