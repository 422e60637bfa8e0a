"""Links to a heading of a Markdown file: `docs/guide.md#local-setup`."""

from __future__ import annotations

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from urllib.parse import unquote

import msgspec
import pyromark

from verifier.filetypes import parent
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Claim, Form, Kind
from verifier.reading.mention import Mention
from verifier.repo.history.file_versions import edits
from verifier.repo.timeline import last_break
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    NO_REFERENCE,
    Observation,
    broken,
    different,
    present,
    uncertain,
)
from verifier.resolve.paths import joined

_LINK = lazy(r"(?P<file>[^\s:#?]+\.(?:mdx?|markdown))(?P<anchor>#(?!L\d)[^\s#]+)")
_HEADING = lazy(r'<h\d(?: id="([^"]*)")?[^>]*>(.*?)</h\d>', re.DOTALL)
_NAMED = lazy(r"""<(?!h\d)\w+ [^<>]*?\b(?:id|name)=["']([^"']+)""")


class HeadingFields(msgspec.Struct, frozen=True):
    file: str


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is Style.FENCE or "#" not in passage.text:
        return
    for spans, form in ((passage.links, Form.LINK), (passage.code, Form.MARKED)):
        for span in spans:
            if link := _LINK.fullmatch(passage.text, *span):
                anchor, fields = unquote(link["anchor"][1:]), HeadingFields(unquote(link["file"]))
                yield Mention(Kind.LINK, *link.span("anchor"), anchor, fields, form)


def observe(claims: Sequence[Claim[HeadingFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[HeadingFields], context: Context) -> Observation:
    path = _file_meant(claim, context)
    if path is None:
        return NO_REFERENCE  # the path's own claim says what became of the file

    def anchors(path: str, blob: str | None = None) -> tuple[str, ...]:
        return _anchors(context.repo.code.content(path, blob))

    def holds(path: str, blob: str | None = None) -> bool:
        return _letters(claim.target) in map(_letters, anchors(path, blob))

    if holds(path):
        return present(path, f"is a heading of {path}")
    ended = last_break(edits(context.repo.history, path), holds)
    if ended is None:
        if not anchors(path):
            return uncertain("no-headings", f"cannot be looked up: {path} shows no headings")
        # A site generator may make anchors of its own.
        return different(f"is no heading of {path}", reason="phantom", firm=path.endswith(".md"))
    change = ended.change
    new = _successor(claim.target, anchors(path, change.old), anchors(path, change.new))
    if new not in anchors(path):
        return broken("removed", f"is no longer a heading of {path}", change.revision)
    message = f"is now #{new} in {path}"
    return broken("renamed", message, change.revision, suggestion=f"#{new}", looked=(path,))


def _file_meant(claim: Claim[HeadingFields], context: Context) -> str | None:
    note = context.repo.inside(context.notes[claim.file].path)
    live = context.locator.ending_in(claim.fields.file).live
    starts = [*([parent(note)] if note else []), context.repo.prefix]
    exact = context.locator.split(joined(start, claim.fields.file) for start in starts).live
    return next(iter(exact or (live if len(live) == 1 else ())), None)


@lru_cache(maxsize=32)
def _anchors(content: bytes) -> tuple[str, ...]:
    """As GitHub names them, in the order of the page, and then those set by hand."""
    options = pyromark.Options.ENABLE_HEADING_ATTRIBUTES
    page = pyromark.html(content.decode("utf-8-sig", errors="replace"), options=options)
    found: list[str] = []
    repeats: Counter[str] = Counter()
    for own_id, title in _HEADING.findall(page):
        words = html.unescape(re.sub(r"<[^<>]*>", "", title)).strip().lower()
        slug = own_id or re.sub(r"[^\w -]", "", words).replace(" ", "-")
        found.append(f"{slug}-{repeats[slug]}" if repeats[slug] else slug)
        repeats[slug] += 1
    return (*found, *_NAMED.findall(page))


def _letters(anchor: str) -> str:
    """Hosts and site generators disagree about everything else."""
    return "".join(filter(str.isalnum, anchor.casefold()))


def _successor(anchor: str, before: tuple[str, ...], after: tuple[str, ...]) -> str | None:
    """The one heading that took the very place of this one."""
    for action, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        in_place = action == "replace" and end - start == last - first == 1
        if in_place and _letters(before[start]) == _letters(anchor):
            return after[first]
    return None
