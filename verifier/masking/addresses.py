"""Credentials in URLs and connection strings."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.masking import shapes, tokens
from verifier.masking.shapes import Span

# A password may hold any character, so it runs to the last "@"; "host:3000/@me" has none.
_PASSWORD_IN_URL = lazy(r"://[^\s/:\[]{0,200}+:(?!\d{1,5}[/?#),])((?:(?!://)[^\s`]){1,300})@")
_USER_IN_URL = lazy(r"://([^\s/:@?#]{1,300}+)(?::x-oauth-basic|:)?@")
_PARAMETER = lazy(r"""[?&#;]([\w.\[\]%-]{1,60}+)=([^\s&#`"'<>)\]|?]++)""", re.ASCII)
_SECRET_PARAMETER = lazy(
    r"(?:token|secret|passw(?:or)?d|signature|credentials?|(?:api|access|auth|private)key"
    r"|sessionid|(?:^|[_.-])(?:key|sig|auth|authorization|jwt|pwd|pass|otp|hmac|session|sid))$",
    re.IGNORECASE,
)
# In these paths, whatever follows is the key to the door.
_VENDOR_HOOK = lazy(
    r"(?:hooks\.slack\.com/\w{1,20}|discord(?:app)?\.com/api/webhooks|hooks\.zapier\.com/hooks"
    r"|hc-ping\.com|webhook\.office\.com|maker\.ifttt\.com|webhook\.site|nosnch\.in)"
    r"/([\w/@.:=%-]+)",
    re.ASCII,
)
_SECRET_PATH = lazy(
    r"/(?:[\w-]{0,20}hooks?|unsubscribe|reset|(?:password-reset|reset-password)|invite|tokens?"
    r"|magic(?:-link)?|verify|confirm|ping|push|heartbeat|trigger|key)/([\w/:=%-]+)",
    re.ASCII | re.IGNORECASE,
)
_WORD = lazy(r"\S+")
# Without a scheme: `app:secret@tcp(db)/shop`, `app:secret@db:5432`, `thin:scott/tiger@db`.
_BARE_LOGIN = lazy(
    r"(?<![\w/.-])(?!mailto:|npm:|git:)[\w.-]{1,40}+:(?!//)(?P<value>[^\s`'\"@:/]{3,100}+)@"
    r"(?:(?:tcp|unix)\(|[A-Za-z][\w.-]*+:\d|localhost|\d+\.\d+\.\d+\.\d)"
    r"|(?::thin:|:oci:|sqlplus +)\w+/(?P<oracle>[^\s`'\"@]{3,100}+)@"
)
_ADDRESS = lazy(r"""(?:://|(?<![\w.-])[\w-]++(?:\.[\w-]++)*(?:\.(?:com|org|net|io)|:\d+)/)\S++""")
_SEGMENT = lazy(r"[\w+-]{12,}+", re.ASCII)


def find(text: str) -> Iterator[Span]:
    if "@" in text:
        yield from (match.span(1) for match in _PASSWORD_IN_URL.finditer(text))
        yield from (m.span(1) for m in _USER_IN_URL.finditer(text) if shapes.is_opaque(m[1]))
        yield from (m.span(m.lastgroup or 0) for m in _BARE_LOGIN.finditer(text))
    for match in _PARAMETER.finditer(text) if "=" in text else ():
        value = match[2].rstrip(".,;:*")
        if _SECRET_PARAMETER.search(match[1]) or (match[1] == "code" and shapes.is_opaque(value)):
            yield match.start(2), match.start(2) + len(value)
    if "/" not in text or ("." not in text and "://" not in text):
        return
    for match in _VENDOR_HOOK.finditer(text):
        yield match.start(1), match.start(1) + len(match[1].rstrip(".:"))
    if _SECRET_PATH.search(text):
        yield from _keys_in_paths(text)


def random_parts(text: str) -> Iterator[Span]:
    """Whoever has an address with a random part can often open what is behind it."""
    for address in _ADDRESS.finditer(text) if "/" in text else ():
        for segment in _SEGMENT.finditer(text, *address.span()):
            if tokens.has_random_run(segment[0]) or shapes.has_uuid(segment[0]):
                yield segment.span()
        for parameter in _PARAMETER.finditer(text, *address.span()):
            value = parameter[2].rstrip(".,;:*")
            is_revision = parameter[1] in ("ref", "rev", "sha", "commit", "at")
            if value.isalnum() and shapes.is_opaque(value) and not is_revision:
                yield parameter.start(2), parameter.start(2) + len(value)


def _keys_in_paths(text: str) -> Iterator[Span]:
    """Only in addresses: `src/hooks/useOAuth2Client` is a file."""
    for word in _WORD.finditer(text):
        if "://" in word[0] or "." in word[0].partition("/")[0].strip("."):
            for match in _SECRET_PATH.finditer(text, *word.span()):
                if any(map(shapes.is_opaque, match[1].split("/"))):
                    yield match.span(1)
