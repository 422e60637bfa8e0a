"""What a value looks like by itself: generated, chosen, a name in code or a stand-in."""

from __future__ import annotations

import re

from verifier.lazy_regex import lazy

MASK = "***"

Span = tuple[int, int]

_PIECE = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_PRONOUNCEABLE = lazy(r"(?!.*(?:[^aeiouy]{5}|q[^ul]|j[^aeious]))[a-z]{3,}")
# Short pieces and terms with a digit, which names in code are full of.
_SHORT_WORDS = frozenset(
    "as at by db id if in io ip is js md no of ok on or os to ts ui up cfg cmd css csv ctx xml "
    "html http https jwt msg npm pdf png ptr rpc sdk sql src ssh ssl std str svg tcp tls".split()
)
_TERM = lazy(
    r"(?:sha|md|aes|rsa|[ehpr]s|base|utf|u?int|float|oauth|argon|pbkdf|chacha|poly|ed|pkcs|ipv|http"
    r"|tls|win|arm|amd|iso|rfc|fido|python|log|crc|ec|secp"
    r"|(?<![a-z\d])[hpxv]|(?-i:(?<=[a-z]{3})[HPXV]))-?\d{1,5}(?:id|[dij])?(?!\d)"
    r"|i18n|l10n|a11y|k8s|e2e|[23]d|2fa|s3|auth0|neo4j|1password",
    re.IGNORECASE,
)
_DATE = lazy(r"(?<!\d)20\d\d[01]\d[0-3]\d(?:\d{4}|\d{6})?(?!\d)")
_HEX = lazy(r"[0-9a-f]+|[0-9A-F]+")
_UUID = lazy(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_COMMIT_ID = lazy(r"[0-9a-f]{7,16}|[0-9a-f]{40}")

_TEMPLATE = lazy(r"^(?:\$[A-Z_a-z]+$|\$[A-Z_]{2}|\$[{(]|[<{\[(])|^%\w+%$|^%s$|^[*\\]+$|\.\.\.|…")
_STAND_IN = lazy(
    r"xxx|your|example|change.?(?:me|this|it)|placeholder|redacted|dummy|fake|sample"
    r"|^(?:my|test|dev|db)?[_-]?(?:pass(?:w(?:or)?d)?|pwd?|secret|token|key|test|admin|root|guest"
    r"|user|dev|postgres|mysql|redis)[_-]?\d{0,4}!?$",
    re.IGNORECASE,
)
_VARIABLE = lazy(r"[A-Z][A-Z0-9]*+(?:_[A-Z0-9]++)++|[A-Z]++")
_CODE = lazy(
    r"^[\w.]++[(\[<{]|^[~./-]|^[A-Z]:[/\\]|://|^[A-Za-z_]++(?:(?:\.|::|->)[A-Za-z_]\w*+)++[.!]?$"
    r"|^[\w@.-]++(?:/[\w@.*-]++)*/(?:[\w.*-]*\.[A-Za-z]\w{0,5})?$|^[\w-]+\.[a-z]{1,5}$"
)
_PLAIN = lazy(r"[A-Za-z_ -]+")
_MEASURE = lazy(r"v?\d[\d.,:/+~%-]*-?(?:[A-Za-z]{1,8}|[A-Za-z-]{9,20})?|#\d+|[A-Z]+-\d+")


def is_random(run: str) -> bool:
    """For letters and digits alone: few of them make up words, as they do in a name."""
    if _HEX.fullmatch(run):
        return len(run) >= 20 and _is_mixed(run)
    if len(run) < 12:
        return False
    pieces = _PIECE.findall(_TERM.sub(" ", _DATE.sub(" ", run)))
    in_words = sum(len(piece) for piece in pieces if _is_word(piece.lower()))
    loose = sum(map(len, pieces)) - in_words
    numbers = sum(map(str.isdigit, pieces))
    if numbers == 0:
        return len(run) >= 16 and len(pieces) * 3 >= len(run) and loose * 3 > len(run)
    if numbers >= 3 or (numbers == 2 and len(run) >= 16):
        return loose * 3 >= len(run) or len(pieces) * 3 >= len(run)
    digits = sum(map(str.isdigit, run))
    is_long = len(run) >= 16
    return (
        len(pieces) >= 3 and digits * 2 < len(run) and loose >= len(run) * (0.5 if is_long else 0.7)
    )


def _is_word(piece: str) -> bool:
    has_vowels = sum(map(piece.count, "aeiouy")) * 5 >= len(piece)
    return piece in _SHORT_WORDS or (has_vowels and bool(_PRONOUNCEABLE.fullmatch(piece)))


def is_opaque(value: str) -> bool:
    """Generated, not chosen: words with a number, such as `oauth2-client`, are not."""
    if len(value) < 12 or not value.isascii():
        return False
    numbers = len(re.findall(r"\d+", _TERM.sub("x", value)))
    humps = len(re.findall(r"[a-z][A-Z]", value))
    return (_is_mixed(value) and numbers >= 2) or humps * 4 >= len(value)


def is_like_password(value: str) -> bool:
    """Letters with digits or signs, as in `hunter22`, but not `sha256`, `30min` or `step2`."""
    if len(value) < 6 or not is_literal(value) or _MEASURE.fullmatch(value):
        return False
    rest = _TERM.sub("x", value)
    if re.fullmatch(r"[A-Za-z_/-]+\d?[_/-][A-Za-z_/-]+|[A-Za-z]+[_-]\d|[A-Za-z]{1,5}\d", rest):
        return False
    has_sign = re.search(r"[A-Za-z][!#$%&^@]+(?:[A-Za-z]+)?$", rest) and not rest.islower()
    return _is_mixed(rest) or bool(has_sign)


def is_literal(value: str) -> bool:
    """A value, as opposed to the variable, call or file that holds one."""
    is_variable = _VARIABLE.fullmatch(value) and not is_opaque(value)
    return value.isascii() and not (is_variable or _CODE.search(value) or is_template(value))


def is_plain(value: str) -> bool:
    """Only words, which may as well be prose."""
    return bool(_PLAIN.fullmatch(value)) and not is_opaque(value)


def is_commit_id(value: str) -> bool:
    return bool(_COMMIT_ID.fullmatch(value))


def has_uuid(value: str) -> bool:
    return bool(_UUID.search(value))


def is_template(value: str) -> bool:
    return bool(_TEMPLATE.search(value))


def is_stand_in(value: str) -> bool:
    return bool(_STAND_IN.search(value) or (_VARIABLE.fullmatch(value) and not is_opaque(value)))


def _is_mixed(value: str) -> bool:
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))
