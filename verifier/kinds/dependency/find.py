"""Well-known libraries anywhere, any name in a list of the stack, and what is imported or run."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.kinds.dependency.fields import DependencyFields
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Kind
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, if_vaguely_foreign
from verifier.repo.manifests.libraries import RIVALS, UNMISTAKABLE

_NAME = lazy(
    r"(?<![\w./@-])(?:@[\w-]{1,40}/)?[A-Za-z][A-Za-z0-9]{0,40}+(?:[._-][A-Za-z0-9]{1,40}+){0,4}+"
    r"(?![\w(=]|/[a-z])",
    re.ASCII,
)
_STACK = lazy(
    r"(?i)\b(?:(?:tech\w*|our|the) stack|technolog(?:y|ies)|dependencies|libraries|built with)\b"
    r"|^\W*stack\b|技术栈|技術スタック|기술 스택|стек"
)
_LABEL = lazy(r"[^:：|\n]{1,40}[:：]")
_OPENS_ITEM = lazy(r"(?:^|[,+&:|(/、：]|\b(?:and|with|via|using))[ *`\[]*$")
_CLOSES_ITEM = lazy(r"[`*,)]|$| (?:for |[(+|])")
# These are the `version` kind's.
_VERSIONED = lazy(r"[`*]{0,3}(?: version | \(| \| |:\** |[ @:]| ?[=~>]=)[`*]{0,3}[v^~]?\d")
_SAID_USED = lazy(
    r"(?i)\b(?:we use|we're using|uses|depends on|relies on|built (?:with|on)|powered by) [`*]*$"
)
_COMPARED = lazy(
    r"(?i)\b(?:like|unlike|than|vs\.?|or|not|no|without|from|if|e\.g\.?,?|such as"
    r"|over|same(?: \w+)? as)[ `*(]+$"
)
_ALTERNATIVE = lazy(r"(?i)[`*]* (?:or|vs|style|compatible|equivalent)\b")
_SAID_PACKAGE = lazy(r"` (?:package|library|crate|gem|dependency)\b")
_SAID_LIBRARY = lazy(r" (?:package|library|crate|gem)\b")
_IN_A_SENTENCE = lazy(r"\b(?:with|by|via|through|using|on|in) \**$")
# "Format with black" names a tool, where "with black text" and "for a moment" do not.
_AS_A_MEANS = lazy(r"(?i)\b(?:use|using|with|via) \**$")
_ENDS_NAME = lazy(r"\**(?:[.,;)]|$| \(| (?:for|to|and)\b)")
_PACKAGE = r"(?P<name>(?:@[\w.-]{1,60}/)?[A-Za-z][\w.-]{0,60}+)"
_SCRIPT_IMPORT = lazy(rf"""(?:\bfrom |^import |\brequire\()["']{_PACKAGE}["'/]""", re.M)
_IMPORTS = {
    **dict.fromkeys("js jsx ts tsx javascript typescript vue svelte".split(), _SCRIPT_IMPORT),
    **dict.fromkeys(("py", "python"), lazy(r"^(?:from|import) (?P<name>\w{1,60}+)", re.M)),
    **dict.fromkeys(("rs", "rust"), lazy(r"^use (?P<name>\w{1,60}+)::", re.M)),
}
_RUN = lazy(
    rf"\b(?:npx|bunx|(?:uv|poetry|pdm|pipenv) run|(?:pnpm|bundle) exec) {_PACKAGE}(?![/@:])"
)
_SHELLS = ("", "sh", "bash", "shell", "zsh", "console")


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is not Style.FENCE:
        yield from _in_prose(passage)
    pattern = _RUN if passage.language in _SHELLS else _IMPORTS.get(passage.language)
    for match in pattern.finditer(passage.text) if pattern else ():
        fields = DependencyFields(in_code=True, fetched=match[0].startswith(("npx ", "bunx ")))
        yield Mention(Kind.DEPENDENCY, *match.span("name"), match["name"], fields)


def _in_prose(passage: Passage) -> Iterator[Mention]:
    text, in_stack = passage.text, _lists_the_stack(passage)
    is_known = not RIVALS.keys().isdisjoint(map(_without_js, _NAME.findall(text.lower())))
    if not (in_stack or is_known or _SAID_PACKAGE.search(text)):
        return
    seen: set[str] = set()
    for match in _NAME.finditer(text):
        name, (start, end) = _without_js(match[0].lower()), match.span()
        if name in seen or not (in_stack or name in RIVALS or text.startswith("` ", end)):
            continue
        before = nearby_words.line_before(text, start)[-40:]
        is_listed = in_stack and _is_item(match[0], before, text[end : end + 5])
        is_spelt_out = len(name) < len(match[0]) and match[0][0].isupper()
        if not (is_listed or is_spelt_out or _is_library(match, before)):
            continue
        if _VERSIONED.match(text, end) or _SAID_USED.search(before):
            continue
        if _COMPARED.search(before) or _ALTERNATIVE.match(text, end):
            continue
        if _is_part_of_code(passage, start, end):
            continue
        seen.add(name)
        fields = DependencyFields(in_stack)
        target = match[0][: len(name)]
        yield Mention(Kind.DEPENDENCY, start, end, target, fields, overrules=if_vaguely_foreign)


def _without_js(name: str) -> str:
    """Moment.js is Moment."""
    return name[:-3] if name.endswith(".js") and name[:-3] in RIVALS else name


def _is_library(name: re.Match[str], before: str) -> bool:
    """An ordinary word is one in backticks, with a capital inside a sentence, or as a means."""
    if name[0].lower() in UNMISTAKABLE or _SAID_PACKAGE.match(name.string, name.end()):
        return True
    is_marked = before.endswith("`") or (name[0].istitle() and _IN_A_SENTENCE.search(before))
    is_means = _AS_A_MEANS.search(before) and _ENDS_NAME.match(name.string, name.end())
    is_called = _SAID_LIBRARY.match(name.string, name.end())
    return name[0].lower() in RIVALS and bool(is_marked or is_means or is_called)


def _lists_the_stack(passage: Passage) -> bool:
    label = _LABEL.match(passage.text)
    if label and _STACK.search(label[0]):
        return True
    above = [each for each in (passage.lead, *passage.headings[-2:]) if each]
    is_entry = passage.listed or passage.style is Style.ROW or label
    return bool(is_entry) and any(len(a.text) < 60 and _STACK.search(a.text) for a in above)


def _is_item(name: str, before: str, after: str) -> bool:
    """Not a word of a description, and not the label of a line."""
    is_plain = name.isalpha() and name.islower() and not _CLOSES_ITEM.match(after)
    is_label = name.istitle() and after.lstrip("*").startswith(":")
    return not (is_plain or is_label) and len(name) > 2 and bool(_OPENS_ITEM.search(before))


def _is_part_of_code(passage: Passage, start: int, end: int) -> bool:
    spans = (*passage.code, *passage.links)
    return any(span.start <= start < span.end and span != (start, end) for span in spans)
