"""Finds credentials in text and hides them.

`mask` errs towards hiding, since a leak cannot be undone. `find_secrets` raises alarms, so it
leaves out stand-ins such as `postgres:postgres@`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from verifier.lazy_regex import lazy

MASK = "***"

_Range = tuple[int, int]

_VENDOR_TOKENS = {
    "GitHub": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}",
    "GitLab": r"glpat-[\w-]{16,}",
    "Slack": r"xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}",
    "OpenAI, Anthropic": r"sk-(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{20,}",
    "Stripe": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{16,}",
    "AWS": r"A[KS]IA[A-Z0-9]{16}\b",
    "Google": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}",
    "npm, PyPI, Hugging Face": r"(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}",
    "Grafana, SendGrid": r"glsa_\w{20,}|SG\.[\w-]{20,30}\.[\w-]{30,}",
    "Telegram": r"(?:bot)?\d{8,12}:AA[\w-]{30,}",
    "JWT": r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*",
}
_TOKEN = lazy(rf"(?<![A-Za-z0-9_-])(?:{'|'.join(_VENDOR_TOKENS.values())})", re.ASCII)
_TOKEN_LENGTH = lazy(r"[\w.:-]{16}", re.ASCII)
_PRIVATE_KEY = lazy(r"PRIVATE KEY-----(?:\s|\\n)*+((?:[A-Za-z0-9+/=]{16,}+(?:\s|\\n)*+)++)")
_BEARER = lazy(r"\b(?:Bearer|Basic|[Aa]uthorization: *[Tt]oken) +([\w.~+/=-]{12,})", re.ASCII)
_ASSIGNMENT_HINTS = ("passw", "passp", "secret", "token", "key", "密")
_ASSIGNMENT = lazy(
    r"(?:passw(?:or)?d|passphrase|secret|token|(?:api|access|secret|private)[_ -]?key|密码|密钥)"
    r"""[*`"']{0,3} {0,3}(?:[:=：]| is ) {0,3}[*`"' ]{0,4}([^\s`"'*&,;|)\]]{6,})""",
    re.IGNORECASE,
)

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

_TEMPLATE = lazy(r"^[$<{\[(]|^%\w+%$|^%s$|^\*+$|\.\.\.|…")
_STAND_IN = lazy(
    r"xxx|your|example|change.?(?:me|this|it)|placeholder|redacted|dummy|fake|sample"
    r"|^(?:my|test|dev|db)?[_-]?(?:pass(?:w(?:or)?d)?|pwd?|secret|token|key|test|admin|root|guest"
    r"|user|dev|postgres|mysql|redis)\d{0,4}$",
    re.IGNORECASE,
)
_VARIABLE_NAME = lazy(r"[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++|[A-Z]++")
_CODE = lazy(r"[(\[<{]|^[~./]|^[A-Z]:[/\\]|://|^[A-Za-z_]++(?:\.[A-Za-z_]\w*+)++\.?$")


@lru_cache(maxsize=4096)  # a sentence is masked once for each of its claims
def mask(text: str) -> str:
    """`text` with each credential replaced by `***`. Masking twice changes nothing more."""
    for start, end in reversed(_merged(_candidates(text))):
        text = text[:start] + MASK + text[end:]
    return text


def find_secrets(text: str) -> Iterable[tuple[int, int]]:
    """Where `text` holds what looks like a real credential, in order and without overlaps."""
    return _merged(span for span in _candidates(text) if _looks_real(text, *span))


def _candidates(text: str) -> Iterator[_Range]:
    if len(text) < 8:
        return
    for start, end in (*_in_prose(text), *_in_urls(text)):
        if start < end and not _TEMPLATE.search(text[start:end]):
            yield start, end


def _in_prose(text: str) -> Iterator[_Range]:
    # Every message passes through here, so each pattern waits behind a cheaper test.
    lowered = text.lower()
    if _TOKEN_LENGTH.search(text):
        yield from (match.span() for match in _TOKEN.finditer(text))
    if "private key" in lowered:
        for match in _PRIVATE_KEY.finditer(text):
            yield match.start(1), match.start(1) + len(match[1].rstrip())
    if "bearer" in lowered or "authorization" in lowered:
        yield from (match.span(1) for match in _BEARER.finditer(text) if _is_opaque(match[1]))
    if not any(hint in lowered for hint in _ASSIGNMENT_HINTS):
        return
    for match in _ASSIGNMENT.finditer(text):
        value = match[1].rstrip(".")
        is_password = match[0].lower().startswith(("pass", "密码"))
        if _is_literal(value) and (_is_opaque(value) or (is_password and _is_mixed(value))):
            yield match.start(1), match.start(1) + len(value)


def _in_urls(text: str) -> Iterator[_Range]:
    if "/" not in text:
        return
    if "@" in text:
        yield from (match.span(1) for match in _PASSWORD_IN_URL.finditer(text))
        yield from (match.span(1) for match in _USER_IN_URL.finditer(text) if _is_opaque(match[1]))
    for match in _PARAMETER.finditer(text) if "=" in text else ():
        value = match[2].rstrip(".,;:*")
        if _SECRET_PARAMETER.search(match[1]) or (match[1] == "code" and _is_opaque(value)):
            yield match.start(2), match.start(2) + len(value)
    if "." not in text and "://" not in text:
        return
    for match in _VENDOR_HOOK.finditer(text):
        yield match.start(1), match.start(1) + len(match[1].rstrip(".:"))
    if _SECRET_PATH.search(text):
        yield from _keys_in_paths(text)


def _keys_in_paths(text: str) -> Iterator[_Range]:
    """Only in addresses: `src/hooks/useOAuth2Client` is a file."""
    for word in _WORD.finditer(text):
        if "://" in word[0] or "." in word[0].partition("/")[0].strip("."):
            for match in _SECRET_PATH.finditer(text, *word.span()):
                if any(map(_is_opaque, match[1].split("/"))):
                    yield match.span(1)


def _is_mixed(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_opaque(value: str) -> bool:
    """Generated, not chosen: words with a number, such as `oauth2-client`, are not."""
    if len(value) < 12 or not value.isascii():
        return False
    digit_runs = len(re.findall(r"\d+", value))
    humps = len(re.findall(r"[a-z][A-Z]", value))
    return (_is_mixed(value) and (digit_runs >= 2 or len(value) >= 32)) or humps * 5 >= len(value)


def _is_literal(value: str) -> bool:
    return value.isascii() and not _CODE.search(value) and not _VARIABLE_NAME.fullmatch(value)


def _looks_real(text: str, start: int, end: int) -> bool:
    value = text[start:end]
    if len(value) < 6 or _STAND_IN.search(value) or _VARIABLE_NAME.fullmatch(value):
        return False
    if text.endswith(f"://{value}:", 0, start):  # the user's name again
        return False
    return not (text[start - 1 : start] == "=" and value.isalpha() and value.islower())


def _merged(spans: Iterable[_Range]) -> list[_Range]:
    merged: list[_Range] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
