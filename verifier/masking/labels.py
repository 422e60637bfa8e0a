"""Values that stand beside a credential word: `DB_PASS=…`, "the password is …"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto

from verifier.lazy_regex import lazy
from verifier.masking import shapes
from verifier.masking.shapes import Span


class Label(Enum):
    SECRET = auto()  # any value is one: `password`, `API_KEY`
    AMBIGUOUS = auto()  # only a value that looks the part: `key`, `session`, `pass`


_PASSWORD = (
    r"pass(?:w(?:or)?d|phrase|code)s?|passwort|kennwort|contraseña|senha|mot de passe|пароль"
    r"|密码|密碼|口令|パスワード|비밀번호"
)
_KEY = r"secret|token|key|credential|creds|密钥|密鑰|令牌|トークン|キー|토큰|ключ|токен"
_TAKES_PASSWORD = r"(?:ht|ch)passwd|smbclient|secret set|log_?in(?=\()"
_HINT = lazy(
    rf"{_PASSWORD}|{_KEY}|{_TAKES_PASSWORD}|pass|pw|pin|_sk\b|auth|sess|cookie|salt|identified"
)
_SECRET_NAME = lazy(
    rf"(?:{_PASSWORD}|secret|密钥|密鑰|pwd|(?:^| )pw|(?:db|admin|user|root|smtp|mail|ssh|redis"
    r"|mysql|ftp|auth|store|key) ?pass|(?:api|access|secret|private|account|master|encryption"
    r"|signing|license|auth) ?key(?: base)?|(?:api|access|auth|bot|refresh|bearer|admin) ?token)$"
)
_AMBIGUOUS_NAME = lazy(
    rf"(?:{_PASSWORD}|{_KEY}|pass|(?:^| )pin|auth|authorization|sess(?:ion(?:id)?|id)|cookie"
    r"|salt)s?(?: (?:prod|production|staging|dev|test|live|old|new|value|hash|b64|\d+))?$"
)
_SECRET_VARIABLE = lazy(r"_(?:PASS|SK|TOKEN|PIN)$")

# Between quotes a value may hold spaces.
VALUE = r"""(?:"(?P<double>[^"`\n]{1,200})"|'(?P<single>[^'`\n]{1,200})'|(?P<bare>[^\s`"']++))"""
_PAIR = lazy(
    r"(?<![\w.-])(?P<name>(?:(?i:api|access|secret|private|license|mot de) )?[\w.-]{2,60}+)"
    r"""[*`"'\]]{0,3} {0,3}(?P<sign>:=|=>|=(?!=)|:(?!:|//)|：|>)(?=(?P<gap>(?:\*\*)? {0,8}`?)"""
    rf"{VALUE})"
)
_VALUE_END = lazy(r"[;,&](?=[\w ]+=|$)|\)[.,]|</|[，。；、（）]|(?<=[!-~])[^\x00-\x7f]")
_SAID = lazy(
    rf"(?:(?<![a-z_.`/-])(?:{_PASSWORD}|secret|token|key|pwd?|pin)(?![a-z_`/-])|identified by)"
    r"(?P<link>(?: (?:for|of|on|to) [\w. `-]{1,40}?)?"
    r"(?:(?: is| was| has been)? (?:set|changed|reset) to| (?:is|was|ist|lautet|es|est|é)"
    r"(?: now| still)?| to| [-–—](?= )|[是为為はが은는]):?)?"
    rf"(?=(?P<gap>(?(link)(?: ?\n[ >]{{0,8}})?)[ *]{{0,3}}`?){VALUE})",
    re.IGNORECASE,
)
_NOT_A_PASSWORD = lazy(
    r"[\w-]+(?:ed|ing|ly|able|ible|ive|ional)|true|false|null|nil|none|undefined|yes|no|not"
    r"|the|same"
    r"|str|string|text|varchar|bytes|bool|boolean|int|number|any|empty|blank|wrong|right|correct"
    r"|(?:in)?valid|weak|strong|unset|set|secret|random|known|unknown|mandatory|see|ask|use",
    re.IGNORECASE,
)
_CREDENTIAL_WORD = lazy(
    rf"(?<![a-z])(?:(?P<password>{_PASSWORD}|{_TAKES_PASSWORD}|pwd|credentials|creds)|{_KEY})"
    r"(?![a-z])",
    re.IGNORECASE,
)
_NEARBY_WORD = lazy(r"[A-Za-z0-9!#$%&+./:?@^_~\\-]{6,}+")
CLAUSE_END = lazy(r"[.!?] |\n|。|\|")
REACH = 60  # characters on either side of a credential word


def label_of(name: str) -> Label | None:
    """What the name of a variable, option, header or column says of its value."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().lower()
    if _SECRET_NAME.search(words) or _SECRET_VARIABLE.search(name):
        return Label.SECRET
    return Label.AMBIGUOUS if _AMBIGUOUS_NAME.search(words) else None


def value_in(match: re.Match[str]) -> tuple[str, Span]:
    """What `VALUE` matched, without the punctuation that follows it."""
    group = next(name for name in ("double", "single", "bare") if match[name])
    value, start = match[group], match.start(group)
    if group == "bare":
        if end := _VALUE_END.search(value):
            value = value[: end.start()]
        value = value.rstrip(".,;:)]}|*\\")
    return value, (start, start + len(value))


def fits(label: Label, value: str) -> bool:
    if label is Label.SECRET:
        return len(value) >= 3 and shapes.is_literal(value) and not _NOT_A_PASSWORD.fullmatch(value)
    return shapes.is_literal(value) and shapes.is_opaque(value)


def find(text: str) -> Iterator[Span]:
    for lines in _hinted_lines(text):
        yield from _assigned(text, lines)
        yield from _said(text, lines)


def _hinted_lines(text: str) -> Iterator[Span]:
    """Each with the next line, in which its sentence may go on. Most lines hold no such word."""
    start, lines = 0, text.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if _HINT.search(line.lower()):
            yield start, start + len(line) + 1 + len(following)
        start += len(line) + 1


def _assigned(text: str, lines: Span) -> Iterator[Span]:
    for match in _PAIR.finditer(text, *lines):
        name = match["name"]
        if not _HINT.search(name.lower()) or not (label := label_of(name)):
            continue
        value, span = value_in(match)
        if match["sign"] == ">" and not text.startswith("</", span[1]):
            continue
        if label is Label.AMBIGUOUS and name.lower().endswith(("pass", "pin")):
            is_pin = value.isdecimal() and len(value) >= 4
            if is_pin or may_be_password(value):
                yield span
        # "Password: ask Ann" goes on as prose.
        elif fits(label, value) and (match["sign"] == "=" or _stands_apart(text, match)):
            yield span


def _said(text: str, lines: Span) -> Iterator[Span]:
    for match in _SAID.finditer(text, *lines):
        value, span = value_in(match)
        if not match["gap"] and not match["link"]:
            continue
        is_pin = match[0].startswith("PIN") and re.fullmatch(r"\d{4,}", value)
        if re.match(rf"{_PASSWORD}|pwd?|identified", match[0], re.IGNORECASE):
            is_quoted = "`" in match["gap"] or not match["bare"]
            is_word = value.isalnum() and (value.islower() or value.isdecimal())
            # "Pass the password to `check_hash`" gives none, and "is" does.
            if link := match["link"]:
                is_told = not link.endswith(" to") or link.endswith(("set to", "changed to"))
                is_word = is_word or (is_told and shapes.is_plain(value))
            is_given = is_word and (is_quoted or match["link"]) and _stands_apart(text, match)
            if may_be_password(value) or (is_given and fits(Label.SECRET, value)):
                yield span
        elif is_pin or (fits(Label.AMBIGUOUS, value) and not _is_name_with_numbers(value)):
            yield span


def _stands_apart(text: str, match: re.Match[str]) -> bool:
    """A plain word is a value only in quotes or at the end of its clause."""
    value, (_, end) = value_in(match)
    is_quoted = not match["bare"] or "`" in match["gap"]
    return is_quoted or not shapes.is_plain(value) or not re.match(r" +\w", text[end : end + 9])


def nearby(text: str) -> Iterator[Span]:
    """As in "Changed to hunter22, the admin password": too loose for an alarm."""
    for word in (
        w for lines in _hinted_lines(text) for w in _CREDENTIAL_WORD.finditer(text, *lines)
    ):
        before = CLAUSE_END.split(text[max(0, word.start() - REACH) : word.start()])[-1]
        after = CLAUSE_END.split(text[word.end() : word.end() + REACH])[0]
        first, last = word.start() - len(before), word.end() + len(after)
        for match in _NEARBY_WORD.finditer(text, max(0, first - REACH), last + 4 * REACH):
            value = match[0].rstrip(".:?")
            if match.end() <= first or match.start() >= last or re.search("[/:@].", value):
                continue
            is_long_key = shapes.has_uuid(value) or (
                len(value) == 40 and "commit" not in before + after
            )
            if (shapes.is_opaque(value) and is_long_key and shapes.is_literal(value)) or (
                word["password"] and may_be_password(value) and not _is_name_with_numbers(value)
            ):
                yield match.start(), match.start() + len(value)


def may_be_password(value: str) -> bool:
    is_mail = re.fullmatch(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+", value)
    return shapes.is_like_password(value) and not shapes.is_commit_id(value) and not is_mail


def _is_name_with_numbers(value: str) -> bool:
    """Such as `release-2026-03` or `0042_add_password`."""
    parts = re.split(r"[_.:/-]", value)
    return len(parts) >= 3 and all(
        part.isalpha() or part.isdecimal() or len(part) <= 3 for part in parts
    )
