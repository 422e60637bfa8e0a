"""A user with a password in one breath: "Credentials: admin/letmein".

A path has the same shape, so the user must be a usual account, or the password have a digit.
"""

from __future__ import annotations

from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.masking.shapes import Span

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
    for match in _PAIR.finditer(text) if "/" in text or ":" in text else ():
        is_usual = _USUAL_ACCOUNT.fullmatch(match["user"])
        if match["both"] or is_usual or _DIGITS.search(match["password"]):
            yield match.span("password")
