"""Stated literals, quoted signatures and line numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Kind
from verifier.reading import nearby_words
from verifier.reading.mention import Mention
from verifier.reading.mentions import shapes
from verifier.reading.stance.framing import frame

_LONGEST = 300  # characters of a code span
_NAME = r"[A-Za-z_]\w{0,80}+(?:(?:\.|::)[A-Za-z_]\w{0,80}+){0,4}+"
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
    r"(?:is|are|remains|stays|equals|ist|es|est|é|defaults? to|default(?: is|:)?)"
    r"(?: (?:now|currently|still|set to|hard-?coded to|fixed at|turned|switched)){0,3}"
    r"|set to|currently|now"
)
_STATED = lazy(
    r"[`*]{0,4}(?: (?:flag|constant|setting|option|variable))?"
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
_SIGNATURE = lazy(
    r"(?:(?:export|pub|async|public|private|static) ){0,3}"
    r"(?P<keyword>(?:def|fn|func|fun|function) )?"
    rf"(?P<name>{_NAME})\((?P<parameters>.+?)\)(?P<result> ?(?:->|:|=>) ?[^()]+)?[:;]?",
    re.ASCII,
)
_LINE = lazy(
    r"(?<![\w./@-])(?P<path>[\w./@-]{1,200}+)(?::L?|#L)(?P<first>[1-9]\d{0,5})"
    r"(?:[-–]L?(?P<last>[1-9]\d{0,5}))?(?![\w+~]|[,.]\d)",
    re.ASCII,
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
    if ":" in text or "#L" in text:
        yield from _line_numbers(passage)


def _in_code(passage: Passage, span: Span) -> Iterator[Mention]:
    code = passage.text[span.start : span.end]
    if _WHOLE_NAME.fullmatch(code):
        yield from _followed_by_value(passage, span)
    elif match := _ASSIGNMENT.fullmatch(code):
        if _is_asserted(passage, span.start, span.end):
            firm = match["sign"] != "=" and bool(_LITERAL.fullmatch(match["literal"]))
            yield _literal(passage, span, match["name"], match["literal"], firm)
    elif (match := _SIGNATURE.fullmatch(code)) and not re.search(r"\.\.\.(?!\w)|…", code):
        detail = {"parameters": match["parameters"]}
        if match["keyword"] or match["result"]:
            detail["declared"] = ""
        yield Mention(Kind.VALUE, *span, match["name"].replace("::", "."), detail)


def _followed_by_value(passage: Passage, name: Span) -> Iterator[Mention]:
    text = passage.text
    stated = _STATED.match(text, name.end)
    if stated is None or not _is_asserted(passage, name.start, stated.end()):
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
    present = {"present": ""} if re.search("now|currently|still", sign) else {}
    default = {"default": ""} if re.search("default|默认", sign) else {}
    yield _literal(passage, name, text[name.start : name.end], literal, firm, **present, **default)


def _is_asserted(passage: Passage, start: int, end: int) -> bool:
    before = nearby_words.sentence_before(passage.text, start)
    after = nearby_words.sentence_after(passage.text, end)
    return not (_ORDERED.search(before) or _CONSEQUENCE.match(after))


def _literal(
    passage: Passage, span: Span, name: str, literal: str, firm: bool, **detail: str
) -> Mention:
    """`firm`: the wording can only mean that the name has this value, in these units."""
    detail |= {"literal": literal, **frame(passage), **({"firm": ""} if firm else {})}
    return Mention(Kind.VALUE, *span, name.replace("::", "."), detail)


def _line_numbers(passage: Passage) -> Iterator[Mention]:
    labels, links = map(nearby_words.SpanIndex, (passage.labels, passage.links))
    for match in _LINE.finditer(passage.text):
        path, start = match["path"], match.start()
        if not shapes.has_extension(path) or path.startswith("//"):
            continue
        label = labels.around(start) if links.around(start) else None
        if label and _LINE.search(passage.text, label.start, start):
            continue  # the link's text has said it already
        detail = {"first": match["first"], "last": match["last"] or ""}
        yield Mention(Kind.VALUE, *match.span(), path, detail)
