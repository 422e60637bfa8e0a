"""What the sentence around an address says that fetching it does."""

from __future__ import annotations

import re

from verifier.kinds.url.fields import Said
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.reading.nearby_words import (
    column_title,
    introduction,
    line_after,
    line_before,
    sentence_after,
    sentence_before,
)
from verifier.web.pages import ACTION_VERBS

_VERBS = ACTION_VERBS | {"email", "install", "mail", "open"}
_STEMS = "|".join(sorted(verb.rstrip("ey") for verb in _VERBS))
_DOES = rf"(?:re-?|un)?(?:{_STEMS})(?:e?s|ies|ys)"
_DO = "|".join(sorted(ACTION_VERBS - {"verify", "confirm"}))  # said of health checks too
_FETCH = r"open|visit|hit|load|call|click|fetch|request|curl|wget|ping|brows|go(?:ing)? to|access"

_ADDRESS = lazy(r"\S*(?:://|\w\.[a-z]{2,12}/|:\d+/)\S*")
SENDS = lazy(
    r"\b(?:POST|PUT|PATCH|DELETE)(?:s|ed)?\b|\b[Pp]ost(?:s|ed)? (?:\w+ ){0,4}to\b"
    r"|\.(?:post|put|patch|delete)\(| (?:-d|-F|-T|--data[\w-]*|--json|--form|--post-\w+)\b"
)
_WARNING = lazy(
    r"destructive|danger|irreversibl|side.effect|careful|caution|warning|⚠|one.time|single.use"
    r"|(?:magic|log.?in|sign.?in|invit\w+|reset|confirmation) (?:link|url)"
    rf"|(?:never|not|n't) (?:{_FETCH})"
    r"|危险|危険|删除|削除|清空|重置|触发|삭제|löscht|supprime|elimina|apaga|удал"
)
_NAMES_TRIGGER = lazy(r"(?:hook|heartbeat|callback|trigger|kill.switch)\W*(?:\w++\W*){0,2}$")
# "Opening X …", "To clear the cache, open X", "X wipes the data", "X. It sends the mail".
_FETCHING = lazy(rf"\b(?:(?:{_FETCH})t?ing|(?:{_DO})\b.*\b(?:{_FETCH}|with|via)e?)\W*$")
_EFFECT = lazy(
    rf"\W*(?:(?:which|that|it|this|also|then|and) )*(?:{_DOES}\b(?! (?:on|at|in)\b)"
    rf"|(?:will|to|would) (?:{_DO})\b)"
)
_ANY_ACTION = lazy(rf"\b(?:{_DO}|{_DOES}|(?:{_STEMS})\w?ing)\b")
_PAGE_WORD = lazy(
    r"\b(?:see|read|learn|docs?|documentation|documented|described|explained|(?:home|web)?pages?"
    r"|(?:web)?sites?"
    r"|guides?|manual|handbook|wiki|runbooks?|dashboards?|boards?|references?|spec(?:ification)?s?"
    r"|articles?|blog|papers?|tutorials?|readme|changelog|faq|reports?|notes|polic(?:y|ies)|roadmap"
    r"|details|sources?|resources|repo(?:sitory)?|health(?:.?check)?|status|siehe|doku\w*|seite|voir"
    r"|véase|veja|página|documenta\w+|документац\w+)\b|文档|文檔|参考|详见|页面|官网|ドキュメント|参照|ページ|문서|참고"
)


def said_of(passage: Passage, start: int, end: int, *, is_link: bool) -> Said:
    text = passage.text
    before, after = (
        _ADDRESS.sub(" ", words)
        for words in (sentence_before(text, start), sentence_after(text, end))
    )
    above = f"{introduction(passage)} {column_title(passage, start)}".strip()
    following = line_after(text, end).lower()  # into the next sentence
    sentence = f"{before} {after}".lower()
    if (
        SENDS.search(f"{before} {after}")
        or any(map(_WARNING.search, (sentence, above.lower())))
        or _NAMES_TRIGGER.search(before.lower()[-60:])
        or _EFFECT.match(following)
        or _EFFECT.match(after.lower())
        or _FETCHING.search(before.lower())
    ):
        return Said.ACTS
    if _ANY_ACTION.search(re.sub(r"\bopen(?:s|ing)?\b", "", sentence)):
        return Said.NOTHING
    if passage.style is Style.FENCE:  # the other lines are other commands
        sentence = _ADDRESS.sub(" ", f"{line_before(text, start).lower()} {following}")
        above = ""
    is_page = is_link or _PAGE_WORD.search(sentence) or _PAGE_WORD.search(above.lower())
    return Said.PAGE if is_page else Said.NOTHING
