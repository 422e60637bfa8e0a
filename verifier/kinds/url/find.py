"""URLs, with a scheme or as a bare host and path."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from verifier.kinds.url.fields import UrlFields, Use
from verifier.kinds.url.wording import SENDS, said_of
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Kind
from verifier.reading.mention import Mention
from verifier.reading.nearby_words import SpanIndex, line_after, line_before

_START = lazy(
    r"(?<![A-Za-z0-9])(?P<scheme>[A-Za-z][A-Za-z0-9+]{1,20}+(?:-(?!http)[a-z]{1,20})?)://"
    r"|(?<![A-Za-z0-9_./\\@$%~{}-])"
    r"(?P<host>(?:[a-z0-9][a-z0-9-]{0,62}+\.){1,8}[a-z0-9]{1,12}+|localhost)(?P<port>:\d{2,5})?/"
)
_MAYBE = lazy(r"://|\.[a-z]{2,12}/|:\d{2,5}/|\.\d{1,3}/[a-z]")
_CREDENTIALS = lazy(r"[^\s/:\[]{0,200}+:(?!\d{1,5}[/?#),])(?:(?!://)[^\s`]){1,300}@")
_BODY = lazy(r"""(?:<[\w .:-]{1,40}>|\{\{ ?[\w.]{1,60} ?\}\}|\\[_*&#~]|[^\s<>"`|\\{]++|\{)++""")
_BREAK = lazy(r"[()\[\]{}']|[,;](?=\w{2,10}://)|[—–“”‘’«»→\u3000-\u303f\uff00-\uff65]")
_LONGEST = 4096
_DEEPEST_BRACKETS = 4
_CLOSERS = {")": "(", "]": "[", "}": "{"}
# Chinese, Japanese and Korean put no space after an address.
_GLUED_TEXT = lazy(r"(?<![/=_#-])(?<=[!-~])[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_HTML_TAG = lazy(r"<(?:br|/?p|/?td|/?li)>")
_IPV4 = lazy(r"\d{1,3}(?:\.\d{1,3}){3}")

_DOMAINS = frozenset(
    "com org net edu gov io internal corp lan intranet cn jp kr de fr uk eu br ru nl ch ca au "
    "tw mx xyz gg tv ly fm".split()
)
# Also the endings of files, folders and attributes: `config.dev/app.ts`, `log.info/warn`.
_SOMETIMES_DOMAINS = frozenset(["ai", "app", "cloud", "co", "dev", "local", "me", "tech"])
_RARELY_DOMAINS = frozenset("be es in info it page rs run sh site so test us".split())
_SITE_PREFIXES = ("www.", "docs.", "api.")
_FILE_ENDING = lazy(r"\.(?!html?$)[A-Za-z]{1,5}$")

_NAMES_API = lazy(
    r"base[ _-]?(?:url|uri|path|address)|api[ _-]?(?:base|root|url|host)|endpoint|ingest"
    r"""|\bapi(?: (?:is|lives|runs))?(?: at|:)|_(?:url|uri|host)["'`]? ?[:=]"""
    r"|index-url|registry|mirror|proxy|issuer|audience|origin|callback|redirect|prefix|接口",
    re.IGNORECASE,
)
_SAID_BROKEN = lazy(
    r"\b(?:404s|(?:returns?|gives|answers|is|now) (?:an? |HTTP )?4(?:04|10)|(?:dead|broken) link"
    r"|is (?:now )?(?:dead|broken|gone))\b"
)
_NAMES_IDENTIFIER = lazy(
    r"\b(?:import|module|go (?:get|install|run)|xmlns|namespace|apiVersion|image|docker|podman"
    r"|annotation|label)s?\b|\$(?:id|schema)\b",
    re.IGNORECASE,
)


def find(passage: Passage) -> Iterable[Mention]:
    if "/" not in passage.text or not _MAYBE.search(passage.text):
        return ()
    return _mentions(passage)


def _mentions(passage: Passage) -> Iterator[Mention]:
    text = passage.text
    links, labels, code = map(SpanIndex, (passage.links, passage.labels, passage.code))
    position = 0
    while opening := _START.search(text, position):
        start, position = opening.span()
        link = links.around(start)
        is_code = passage.style is Style.FENCE or code.around(start) is not None
        if link and link.start == start:
            end = start + len(text[start : link.end].partition("\n")[0])
        else:
            end = _end(text, opening, is_code)
        if end <= position or not _is_address(opening, text[position:end]):
            continue
        position = end
        if link and link.start == start:
            use = Use.LINK
        elif not link and labels.around(start) and "](" in line_after(text, end):
            use = Use.LABEL
        else:
            use = _use(passage, start, end)
        said = said_of(passage, start, end, is_link=use is Use.LINK)
        target = text[start:end] if is_code else _unescaped(text[start:end])
        yield Mention(Kind.URL, start, end, target, UrlFields(use, said))


def _end(text: str, opening: re.Match[str], is_code: bool) -> int:
    start = opening.end()
    # All of a password belongs to the URL, so that all of it is masked.
    if opening["scheme"] and (credentials := _CREDENTIALS.match(text, start)):
        start = credentials.end()
    if not (match := _BODY.match(text, start, start + _LONGEST)):
        return start
    body = _until_break(match[0])
    if not is_code and (glued := _GLUED_TEXT.search(body) or _HTML_TAG.search(body)):
        body = _until_break(body[: glued.start()])
    if body.endswith(("/...", "=...", "/*", "=*", "=***")):
        return start + len(body)
    emphasis = "_" if text[opening.start() - 1 : opening.start()] == "_" else ""
    trimmed = body.rstrip(".,;:!?'" + ("" if is_code else "*~" + emphasis))
    return start + len(trimmed) + (3 if body.startswith("...", len(trimmed)) else 0)


def _until_break(body: str) -> str:
    """Up to the first bracket that has no partner, or punctuation that no address holds."""
    opened: list[int] = []
    for match in _BREAK.finditer(body):
        if match[0] in "([{" and len(opened) < _DEEPEST_BRACKETS:
            opened.append(match.start())
        elif opened and body[opened[-1]] == _CLOSERS.get(match[0]):
            opened.pop()
        elif not (match[0] == "'" and body[match.end() : match.end() + 1].isalpha()):
            return body[: opened[0] if opened else match.start()]
    return body[: opened[0]] if opened else body


def _unescaped(url: str) -> str:
    return re.sub(r"\\([_*&#~()])", r"\1", url).replace("&amp;", "&")


def _is_address(opening: re.Match[str], rest: str) -> bool:
    if scheme := opening["scheme"]:
        return scheme.lower() != "file"
    host = opening["host"]
    if host == "localhost":
        return bool(opening["port"])
    if _IPV4.fullmatch(host):
        return bool(opening["port"]) or rest[0].isalpha()  # not 10.0.0.0/8
    ending = host.rpartition(".")[2]
    first = rest.partition("/")[0]
    if "." in first and first.rpartition(".")[2] in (ending, "com", "io", "org", "net"):
        return False  # alternatives: fly.io/render.com
    if ending in _DOMAINS:
        return host not in ("asp.net", "vb.net", "java.net", "java.io", "socket.io")
    looks_like_site = host.startswith(_SITE_PREFIXES) or bool(opening["port"])
    if ending in _SOMETIMES_DOMAINS:
        is_file = _FILE_ENDING.search(rest) or first == "Contents" or rest[0] == "."
        return looks_like_site or not is_file
    return ending in _RARELY_DOMAINS and looks_like_site and not _FILE_ENDING.search(rest)


def _use(passage: Passage, start: int, end: int) -> Use:
    """What the words around an address say it is for. Only a page must answer a plain GET."""
    text = passage.text
    before, after = line_before(text, start), line_after(text, end)
    if end - start >= _LONGEST or not (text[start:end].isascii() or passage.code):
        return Use.UNCLEAR
    if _SAID_BROKEN.search(f"{before[-20:]} {after[:30]}"):
        return Use.BROKEN
    if before.rstrip(" `").endswith("GET"):
        return Use.PAGE
    continued = text[end : end + 300] if after.endswith("\\") else after
    if SENDS.search(before) or SENDS.search(continued):
        return Use.API
    has_scheme = "://" in text[start:end]
    if _NAMES_IDENTIFIER.search(before[-25:] if has_scheme else before):
        return Use.IDENTIFIER
    is_image = ":" in text[start:end].rpartition("/")[2]
    if not has_scheme and (is_image or passage.style is Style.FENCE):
        return Use.IDENTIFIER
    header = passage.header.text if passage.header else ""
    if _NAMES_API.search(f"{header[:200]} {before[-60:]} {after[:30]}"):
        return Use.API
    is_literal = passage.style is Style.FENCE and before.endswith(("'", '"', "="))
    return Use.API if is_literal else Use.MENTION
