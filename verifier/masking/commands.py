"""Credentials among a command's arguments."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.masking import labels, shapes
from verifier.masking.labels import VALUE, Label
from verifier.masking.shapes import Span

_LONG_OPTION = lazy(rf"(?<![\w-])--?(?P<name>[A-Za-z][\w-]{{1,40}}+) +(?={VALUE})")
_SHORT_OPTION = lazy(rf"(?<= )-(?P<letter>[apPwk])(?P<gap> ?)(?={VALUE})")
_USER_OPTION = lazy(r""" (?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?["']?[\w.@-]*+:([^\s`"']++)""")
_PIPED = lazy(rf"\becho (?:-n )?{VALUE} ?\| ?(?:sudo -S|[^|`\n]{{0,100}}--password-stdin)")
_HTTP_CLIENT = lazy(r"\b(?:curl|wget|https?|xh)\b")
# The programs for which a short option, with or without a space after it, gives the password.
_TAKES_PASSWORD = {
    "p": lazy(r"\b(?:mysql\w*|mariadb[\w-]*|sshpass|7z|unrar)\b"),
    "p ": lazy(r"\b(?:sshpass|mongo\w*|login|cqlsh|cypher-shell)\b"),
    "a ": lazy(r"\b(?:redis|valkey)-cli\b"),
    "P ": lazy(r"\b(?:sqlcmd|bcp|zip|unzip|mosquitto_\w+|ipmitool)\b"),
    "w ": lazy(r"\b(?:ldap\w+|add-generic-password)\b"),
    "k ": lazy(r"\bopenssl\b"),
}


def find(text: str) -> Iterator[Span]:
    if " -" not in text and "--" not in text:
        return
    for match in _LONG_OPTION.finditer(text):
        value, span = labels.value_in(match)
        label = (
            Label.SECRET if match["name"] in ("pass", "token") else labels.label_of(match["name"])
        )
        if label and not match["name"].startswith(("no-", "ask-")) and labels.fits(label, value):
            yield span
    for match in _SHORT_OPTION.finditer(text):
        value, span = labels.value_in(match)
        programs = _TAKES_PASSWORD.get(match["letter"] + match["gap"])
        if programs and programs.search(_command_before(text, match.start())):
            if labels.fits(Label.SECRET, value):
                yield span
        elif match["letter"] == "p" and value.isalnum() and shapes.is_opaque(value):
            yield span
    for match in _PIPED.finditer(text):
        value, span = labels.value_in(match)
        if labels.fits(Label.SECRET, value):
            yield span
    for match in _USER_OPTION.finditer(text):
        if _HTTP_CLIENT.search(_command_before(text, match.start())):
            yield match.span(1)


def _command_before(text: str, position: int) -> str:
    lines = text[max(0, position - 300) : position].replace("\\\n", " ")
    return lines.rpartition("\n")[2].rpartition("`")[2]
