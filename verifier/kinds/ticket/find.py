"""Issues and pull requests that a note calls open. Any other mention claims nothing."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from verifier.kinds.ticket.fields import TicketFields
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Kind, Stance
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, Reading, unless_example

_MAYBE = lazy(r"#\d|[A-Z]-\d|/(?:pull|issues)/\d|(?:PR|[Ii]ssue|equest) \d")
_TICKET = lazy(
    r"https?://(?P<host>[\w.-]{1,100}+)/(?P<linked>[\w.-]{1,100}+/[\w.-]{1,100}+)"
    r"/(?P<section>pull|issues)/(?P<page>\d{1,7})\b"
    r"|(?<![\w/.&#-])(?:(?P<noun>PRs?|[Pp]ull [Rr]equests?|[Ii]ssues?|GH)(?: ?#| )"
    r"|(?P<slug>[\w.-]{1,100}+/[\w.-]{1,100}+)#|#)(?P<number>[1-9]\d{0,6})(?![\w%-]|\.\d)"
    r"|(?<![\w/.-])(?P<key>[A-Z]{2,10}-[1-9]\d{0,6})(?![\w/-]|\.\w)",
    re.ASCII,
)
_STANDARDS = ("UTF", "SHA", "ISO", "RFC", "AES", "CVE", "GPT", "PEP", "ADR", "HTTP", "TLS", "RSA")
_LINK_TARGET = lazy(r"[^\[\]\n]{0,120}\]\((?=http)")

_OPEN = (
    r"(?:open(?![ -]?(?:source|the|an?|it|to|question)s?\b)|pending|unmerged|outstanding|unresolved"
    r"|not (?:yet |been )*(?:merged|closed|landed)|(?:has|is)n't (?:yet |been )*(?:merged|landed)"
    r"|(?:awaiting|awaits|needs|waiting (?:for|on)|ready (?:for|to)) (?:\w+ )?"
    r"(?:review|merge|approval)|(?:in|under) review|draft|in flight"
    r"|abiert[oa]|pendiente|abert[oa]|pendente|offen|ouverte?|en attente)\b"
    r"|未合并|待合并|待审|未关闭|未マージ|レビュー待ち|리뷰 대기|미병합"
)
_LINKING_WORDS = r"is|are|remains?|stays|still|currently|now|a|status|state|ist|noch|está|est"
_OPEN_AFTER = lazy(
    r'(?: ?\([^()]{0,80}\)| "[^"]{0,80}")?'  # its title
    rf"[ ,:(\[|=—–-]*+(?:(?:{_LINKING_WORDS})\b[ :]*+)*+(?:{_OPEN})",
    re.IGNORECASE,
)
# After a title: "PR #12 Add retries (open)", "PR #12 for the importer is still open".
_OPEN_LATER = lazy(
    rf"(?:[(|—–,:-] ?(?:still )?(?:{_OPEN}) ?(?:[)|,]|$))|\b(?:is|remains) (?:still )?(?:{_OPEN})",
    re.IGNORECASE,
)
_OPEN_BEFORE = lazy(
    r"(?<![\w-])(?:open|pending|unmerged|draft|outstanding|awaiting review)"
    r"(?: (?:github|upstream|as|in))?(?: (?:PRs?|pull requests?|issues?|tickets?|bugs?))?[ :(\[]*$",
    re.IGNORECASE,
)
_WAITED_FOR = lazy(
    r"\b(?:blocked (?:on|by)|waiting (?:on|for)|awaiting|until|once|tracked (?:in|by|as))[ :\[]*$",
    re.IGNORECASE,
)
_UNDER_WAY = lazy(r"[ ,:(|—–-]*+(?:is |still )*(?:in progress|WIP|blocked)\b", re.IGNORECASE)
_OPEN_LIST = lazy(
    r"\b(?:open|pending|unmerged|outstanding|in[ -]flight) (?:\w+ )?"
    r"(?:PRs|pull requests|issues|tickets|bugs)\b|\b(?:awaiting|in) review$",
    re.IGNORECASE,
)
_SETTLED = lazy(
    r"(?<!not )(?<!yet )(?<!n't )(?<!been )(?<!be )\b(?:merged|closed|fixed|resolved|done|landed"
    r"|shipped|was|were)\b|✅|已合并|已关闭",
    re.IGNORECASE,
)
_NOT_SO = lazy(r"\b(?:no|not|if|whether|when|while|was|were|e\.g|to) (?:\w+ )?$", re.IGNORECASE)
_OWN_NUMBERING = lazy(
    r"\b(?:item|step|rule|phase|task|question|finding|option|point|priority|gap|risk|decision"
    r"|lesson|round|test|case|order|invoice|colou?r)s? $",
    re.IGNORECASE,
)
_OTHER_PROJECT = lazy(r"\b(?:on|in|at) [a-z]\w*[/-][\w.-]+ $|\brepo(?:sitory)?:? $")
_JOINER = lazy(r"[ ,/&+*`]*(?:and )?[*`]*")


def find(passage: Passage) -> Iterable[Mention]:
    if passage.style is Style.FENCE or passage.ticked or not _MAYBE.search(passage.text):
        return ()
    return _mentions(passage)


def _mentions(passage: Passage) -> Iterator[Mention]:
    text = passage.text
    groups = _groups(passage)
    labels = nearby_words.SpanIndex(passage.labels)
    for index, group in enumerate(groups):
        start, end = group[0].start(), group[-1].end()
        # Words beyond a neighbouring ticket are about that one.
        floor = groups[index - 1][-1].end() if index else 0
        ceiling = groups[index + 1][0].start() if index + 1 < len(groups) else len(text)
        lead_in = text[max(floor, start - 200) : start]
        before = nearby_words.sentence_before(lead_in, len(lead_in))
        after = nearby_words.sentence_after(text[end : min(ceiling, end + 200)], 0)
        if label := labels.around(start):
            before = nearby_words.sentence_before(text, label.start)
            after = nearby_words.sentence_after(text, label.end)
        is_footnote = group[0][0].startswith("#") and before.endswith("(") and after.startswith(")")
        if _OWN_NUMBERING.search(before) or (is_footnote and "PR" not in before):
            continue
        certainty = _called_open(passage, before, after, is_first=index == 0)
        if not certainty:
            continue
        noun = group[0]["noun"] or f"{before[-20:]} {nearby_words.introduction(passage)}"
        is_upstream = "upstream" in (before + after).lower() or bool(_OTHER_PROJECT.search(before))
        for match in group:
            mention = _mention(match, noun, certainty, is_upstream)
            if certainty == "said" or not match["key"]:
                yield mention


def _groups(passage: Passage) -> list[list[re.Match[str]]]:
    """Tickets named together, as in "PRs #4, #5 and #9", share their cue."""
    text = passage.text
    struck, links = map(nearby_words.SpanIndex, (passage.struck, passage.links))
    groups: list[list[re.Match[str]]] = []
    for match in _TICKET.finditer(text):
        if struck.around(match.start()) or (match["key"] or "").partition("-")[0] in _STANDARDS:
            continue
        if not match["host"] and (links.around(match.start()) or _labels_a_ticket(match)):
            continue
        if groups and _JOINER.fullmatch(text, groups[-1][-1].end(), match.start()):
            groups[-1].append(match)
        else:
            groups.append([match])
    return groups


def _labels_a_ticket(match: re.Match[str]) -> bool:
    """In `[#12](https://…/pull/12)` the destination says more than the label."""
    link = _LINK_TARGET.match(match.string, match.end())
    return bool(link and _TICKET.match(match.string, link.end()))


def _called_open(passage: Passage, before: str, after: str, *, is_first: bool) -> str | None:
    if _NOT_SO.search(before):
        return None
    if _OPEN_AFTER.match(after):
        return "said"
    if _SETTLED.search(after):
        return None
    if (cue := _OPEN_BEFORE.search(before)) and not _NOT_SO.search(before[: cue.start()]):
        return "said"
    leads_item = is_first and not any(map(str.isalpha, before))
    if _OPEN_LATER.search(after):
        return "said" if leads_item else "implied"
    if leads_item and _OPEN_LIST.search(nearby_words.introduction(passage)):
        return "said"
    if _WAITED_FOR.search(before) or _UNDER_WAY.match(after):
        return "implied"
    return "implied" if leads_item and passage.ticked is False else None


def _mention(match: re.Match[str], noun: str, certainty: str, is_upstream: bool) -> Mention:
    said = certainty == "said"
    if match["key"]:
        return Mention(
            Kind.TICKET, *match.span(), match["key"], TicketFields(said), overrules=unless_example
        )
    number = match["page"] or match["number"]
    slug = match["linked"] or match["slug"] or ""
    sort = _sort((match["section"] or match["noun"] or noun).lower())
    # "#3" and "PR 3" may count the steps of a plan.
    said = said and bool(slug or (sort and "#" in match[0]))
    host = (match["host"] or "").lower()
    fields = TicketFields(said, number, slug, host, sort, is_upstream and not slug)
    overrules = unless_example if slug else _unless_example_or_foreign
    return Mention(Kind.TICKET, *match.span(), f"{slug}#{number}", fields, overrules=overrules)


def _sort(noun: str) -> Literal["pull", "issue"] | None:
    if re.search(r"\b(?:prs?|pull|unmerged)\b", noun):
        return "pull"
    return "issue" if "issue" in noun else None


def _unless_example_or_foreign(reading: Reading) -> bool:
    return reading.stance not in (Stance.EXAMPLE, Stance.FOREIGN)
