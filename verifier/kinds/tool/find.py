"""Programs that a note says are installed on this machine."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from verifier.kinds.tool.fields import ToolFields
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Kind, Stance
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, Reading

_MAYBE = lazy(r"nstall(?:ed|iert|é|ad)|PATH\b|已安装|インストール済|설치되어")
_NAME = r"[A-Za-z][\w+-]{0,40}+(?:\.\d++)?"
_VERSION = r"(?: \(?v?\d[\w.]{0,15}+\)?)?"
_ITEM = rf"[*`]{{0,3}}{_NAME}[*`]{{0,3}}{_VERSION}"
_NAMES = rf"(?P<names>{_ITEM}(?:(?:,? and |, ){_ITEM}){{0,20}})"
_NOUN = r"(?: (?:CLI|binary|tool|command))?"
_ADVERB = r"(?:(?:already|now|also|both|all|globally|locally) )?"
_ON_PATH = r"(?:available )?(?:on|in) (?:the |my |your )?`?\$?PATH\b"

_STATEMENTS = [
    lazy(pattern, re.ASCII)
    for pattern in (
        rf"(?<![\w./`*-]){_NAMES}{_NOUN} (?:is|are|ist|est|está) {_ADVERB}"
        rf"(?:install(?:ed|iert|é|ado)|{_ON_PATH})",
        rf"(?<![\w./`*'-]){_NAMES}{_NOUN}(?: ?[:(—-])? ?{_ADVERB}"
        r"(?:installed(?= (?:at|via|with|through|globally|locally|here|and)\b|[.)]|$)|已安装)",
        rf"\b(?:has|have) {_NAMES}{_NOUN} installed",
        rf"(?:(?:^|\b(?:I|[Ww]e|[Uu]ser)(?:'ve| have| has)? |(?<=\. ))\**[Ii]nstalled"
        rf"(?: (?:CLI )?tools| CLIs)?|\b[Tt]ools installed|已安装)[*:]{{0,3}} ?(?:the )?{_NAMES}",
    )
]
_LIST_OF_TOOLS = lazy(
    r"\binstalled (?:\w+ )?(?:tools|CLIs|binaries)\b|\b(?:tools|CLIs) installed\b", re.IGNORECASE
)
_WISH_LIST = lazy(r"prerequisite|requirement|checklist|make sure|ensure|you need", re.IGNORECASE)
_LEADING_NAMES = lazy(rf"[-*+| ]*?{_NAMES}(?= ?(?:[:(|—–-]|$))", re.ASCII)
_ONE_NAME = lazy(rf"(?<![\w.]){_NAME}", re.ASCII)

_NOT_ASSERTED = lazy(
    r"\b(?:if|unless|when|once|whether|until|after|before|ensure|sure|verify|check|confirm|assum\w+"
    r"|requir\w+|needs?|must|should|no|not|neither|without|was|were)\b|n't|^\W*with\b",
    re.IGNORECASE,
)
_NOT_A_PROGRAM = lazy(
    r"\b(?:package|librar(?:y|ie)|plugin|extension|module|dependenc(?:y|ie)|hook|skill|font|app"
    r"|certificate|driver|handler|middleware|component|venv|virtualenv|gem|crate|theme|SDK)s?\b"
    r"|\b(?:but|if|as a|as follows|by|into|on (?:demand|the fly|first)|automatically)\b",
    re.IGNORECASE,
)
_NOT_NAMES = frozenset(
    "a all already also an and are as at be been binary both by cli command everything for from "
    "get gets globally has have here in is it locally not nothing now on one that the them these "
    "they this those to tool tools version versions via what which with".split()
)


def find(passage: Passage) -> Iterable[Mention]:
    if passage.style is Style.FENCE or passage.ticked is False:
        return ()
    if _MAYBE.search(passage.text):
        if _WISH_LIST.search(nearby_words.introduction(passage)):
            return ()
        return {mention.start: mention for mention in _stated(passage)}.values()
    above = passage.lead or (passage.headings[-1] if passage.headings else None)
    if above and "nstalled" in above.text[-200:] and (passage.listed or passage.header):
        return _listed(passage)
    return ()


def _stated(passage: Passage) -> Iterator[Mention]:
    text = passage.text
    for statement in _STATEMENTS:
        for match in statement.finditer(text):
            before = nearby_words.sentence_before(text, match.start())
            after = nearby_words.sentence_after(text, match.end())
            if _NOT_ASSERTED.search(f"{before} {match[0]}"):
                continue
            if not _NOT_A_PROGRAM.search(f"{before[-30:]} {match[0]} {after[:40]}"):
                # Without backticks, only a sentence's whole subject is surely a name.
                yield from _names(match, bare=not re.search(r"\w $", before.removesuffix("The ")))


def _listed(passage: Passage) -> Iterable[Mention]:
    match = _LEADING_NAMES.match(passage.text)
    if match and _LIST_OF_TOOLS.search(nearby_words.introduction(passage)):
        return _names(match, bare=True)
    return ()


def _names(match: re.Match[str], *, bare: bool) -> Iterator[Mention]:
    text = match.string
    for name in _ONE_NAME.finditer(text, *match.span("names")):
        following = text[name.end() : name.end() + 2]
        is_code = text[name.start() - 1 : name.start()] == "`" and following[:1] == "`"
        if name[0].lower() in _NOT_NAMES or re.fullmatch(r"v\d.*", name[0]):
            continue
        if is_code or (bare and not re.match(r"[./]\w", following)):
            # "Postgres is installed" names a product, whose program may be called anything.
            exact = name[0].islower() and (is_code or not name[0].endswith(("s", "ly")))
            yield Mention(
                Kind.TOOL, *name.span(), name[0], ToolFields(exact), overrules=_is_about_code
            )


def _is_about_code(reading: Reading) -> bool:
    """ "`jq` is installed" is about today, even beside words that make code a plan or foreign."""
    return reading.stance in (Stance.PLAN, Stance.FOREIGN, Stance.PROHIBITION)
