"""Links between notes: `[[name]]`, and Serena's `mem:name`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Kind
from verifier.reading.mention import Mention
from verifier.reading.nearby_words import SpanIndex

# What stands before it rules out `a[[0]]`, `app/[[slug]]` and Kiro's `#[[file:…]]`.
_WIKI = lazy(
    r"(?<![A-Za-z0-9\]#\[\\])(?<![\w)]/)"
    r"\[\[(?P<name>\w[\w ./'&()-]{0,150}+)(?:\\?[|#][^\[\]\n]{0,200}+)?\]\](?![(\]]|/\w)"
)
_SERENA = lazy(r"(?<![\w:/.-])mem:(?P<name>[^\W\d][\w./-]{0,150}+)(?![<{*:;])")


def find(passage: Passage) -> Iterable[Mention]:
    text = passage.text
    if passage.style is Style.FENCE or ("[[" not in text and "mem:" not in text):
        return ()
    return sorted([*_wiki_links(passage), *_serena_links(text)], key=lambda found: found.start)


def _wiki_links(passage: Passage) -> Iterator[Mention]:
    code = SpanIndex(passage.code)
    about_toml = "toml" in passage.text.lower()
    for match in _WIKI.finditer(passage.text):
        name = match["name"].strip()
        if not any(map(str.isalpha, name)):
            continue
        if span := code.around(match.start()):
            is_slug = re.fullmatch(r"[\w-]+", name) and ("-" in name or "_" in name)
            if about_toml or not is_slug or span != match.span():
                continue
        elif about_toml and re.fullmatch(r"[a-z.]+", name) and not name.endswith(".md"):
            continue
        yield Mention(Kind.LINK, *match.span(), name, None)


def _serena_links(text: str) -> Iterator[Mention]:
    for match in _SERENA.finditer(text):
        name = match["name"].rstrip(".")
        if not name.endswith("/"):
            yield Mention(Kind.LINK, match.start(), match.start("name") + len(name), name, None)
