"""A user with a password in one breath: "Credentials: admin/letmein"."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.masking.labels import CLAUSE_END, REACH, may_be_password
from verifier.masking.shapes import Span

_LOGIN_WORD = lazy(r"log ?in|sign.?in|account|cred|user|admin|root|@|账号|账户|アカウント|계정")
_LOGIN_PAIR = lazy(r"""[\w`"'*] {1,2}/ {1,2}[`"'*]{0,3}([^\s`"'|]{6,100}+)""")
_JOINED_PAIR = lazy(r"""(?<![^\s`"'(])[A-Za-z][\w.@-]{1,60}+:([^\s`"'|:/]{6,100}+)(?![:/])""")
_INTRODUCES_PAIR = lazy(r"(?i)\b(?:(?:log|sign).?in|account|creds|credentials?|basic auth)\b")
_QUOTE = r"""[`"'*]{0,3}"""
_PAIR = lazy(
    r"(?i)(?:(?P<both>(?:user(?:name)?|login|e-?mail) ?/ ?pass(?:word)?|账号 ?/? ?密码)"
    r"|(?<![a-z/_-])(?:cred(?:ential)?s?|log ?in|sign.?in|account)|账号|账户|アカウント|계정)"
    rf"(?:[*:： (]|\b(?:is|are|as|with)\b){{1,8}}+{_QUOTE}"
    rf"(?P<user>[a-z][\w.@-]{{1,60}}+){_QUOTE}(?: ?/ ?|:){_QUOTE}"
    r"(?P<password>[\w!#%&+@^~-]{4,60}+)(?!/|\.\w)"
)
_USUAL_ACCOUNT = lazy(r"(?i)admin(?:istrator)?|root|postgres|sa|guest|demo|.+@.+")
_DIGITS = lazy(r"\d\d")


def find(text: str) -> Iterator[Span]:
    """As in "log in as ann / hunter22"."""
    if " / " in text:
        for match in _LOGIN_PAIR.finditer(text):
            value = match[1].rstrip(".,;:)*")
            lead = text[max(0, match.start() - REACH) : match.start() + 1].rpartition("\n")[2]
            is_alternative = re.fullmatch(r"[a-z]+_\d+", value)  # "data_2024 / data_2025"
            if _LOGIN_WORD.search(lead.lower()) and not is_alternative and may_be_password(value):
                yield match.start(1), match.start(1) + len(value)


def possible(text: str) -> Iterator[Span]:
    """Too loose for an alarm."""
    if ":" in text:
        yield from _joined_pairs(text)
    yield from _introduced_pairs(text)


def _joined_pairs(text: str) -> Iterator[Span]:
    """As in "log in with admin:hunter22"."""
    for word in _INTRODUCES_PAIR.finditer(text):
        clause = CLAUSE_END.split(text[word.end() : word.end() + 2 * REACH])[0]
        for match in _JOINED_PAIR.finditer(text, word.end(), word.end() + len(clause) + 1):
            value = match[1].rstrip(".,;)*")
            if may_be_password(value) and not re.search(r"\d\.\d", value):  # an image's tag
                yield match.start(1), match.start(1) + len(value)


def _introduced_pairs(text: str) -> Iterator[Span]:
    """A path has this shape too, so it takes a usual account, or digits in the password."""
    for match in _PAIR.finditer(text) if "/" in text or ":" in text else ():
        is_usual = _USUAL_ACCOUNT.fullmatch(match["user"])
        if match["both"] or is_usual or _DIGITS.search(match["password"]):
            yield match.span("password")
