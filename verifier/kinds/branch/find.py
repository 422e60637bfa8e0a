"""Branches that a note calls open, pending or unmerged. Any other mention claims nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.kinds.branch.fields import BranchFields
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Form, Kind
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, unless_example
from verifier.reading.mentions import shapes
from verifier.reading.stance.framing import is_struck

_UNMERGED = (
    r"\bunmerged\b|(?:\bnot|n't)(?: yet| been){0,2} (?:merged|landed)\b|\byet to be merged\b"
    r"|\b(?:awaiting|awaits|needs|pending|waiting (?:for|on|to be)|ready (?:for|to)) "
    r"(?:a |to be )?(?:review|merg(?:e|ed|ing))\b|\b(?:in|under) review\b"
    r"|未合[并入 ]|待合并|未マージ|미병합|\bsin (?:fusionar|mergear)\b|\bnicht gemerge?t\b"
)
_OPEN = r"(?:open|pending|in progress|in flight|WIP)\b(?! (?:the|an?|source)\b)"
_MAYBE = lazy(rf"{_UNMERGED}|\b{_OPEN}", re.IGNORECASE)
_UNMERGED_AFTER = lazy(
    rf"[^;]{{0,60}}?(?:{_UNMERGED})|(?: branch)?[ ,:(|—–-]*+(?:(?:is|remains|still) )*+{_OPEN}",
    re.IGNORECASE,
)
_UNMERGED_BEFORE = lazy(
    rf"(?:{_UNMERGED}|\b{_OPEN})(?: (?:work|changes|PR|feature|on|in|the|branch(?:es)?)\b)*[ :(]*$",
    re.IGNORECASE,
)
_LISTED_AS_OPEN = lazy(rf"\b(?:unmerged|{_OPEN}) (?:\w+ )?branches\b|\bunmerged\b", re.IGNORECASE)
_NOT_NOW = lazy(
    r"(?i)\b(?:was|were|wasn't|if|when|while|until|unless|longer|e\.g)\b|已合"
    r"|(?<!not )(?<!yet )(?<!n't )(?<!been )(?<!be )\b(?:merged|landed)\b"
)
_CONDITION = lazy(r"(?i)^\W*(?:if|when|at the time|back then|previously)\b")
_CANDIDATE = lazy(
    r"(?<![\w./:@-])[A-Za-z0-9][\w-]{0,80}+(?:[./][\w-]{1,80}+){0,6}+(?![/*<{])", re.ASCII
)
_CALLED_BRANCH = lazy(r"(?i)(?:\bbranch(?:es)?|\brama|分支|ブランチ|브랜치):? ?$")
_BRANCH_FOLLOWS = lazy(r"(?i) ?(?:branch\b|分支|ブランチ|브랜치)")
_USUAL_PREFIX = lazy(r"(?:origin/)?(?:feat|feature|fix|bugfix|hotfix|chore|refactor|release|wip)/")
_TARGET = lazy(r"(?:merged?|landed) (?:in)?to (?:the )?([\w./-]*\w)")
_IS_TARGET = lazy(r"(?i)\b(?:into|to|from|off|against|of)(?: the)?(?: branch)? $")


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is Style.FENCE or passage.ticked:
        return
    text = passage.text
    listed = passage.listed and _LISTED_AS_OPEN.search(nearby_words.introduction(passage))
    if not (listed or _MAYBE.search(text)):
        return
    found = [(match, form) for match in _CANDIDATE.finditer(text) if (form := _form(match))]
    for index, (match, form) in enumerate(found):
        start, end = match.span()
        before = nearby_words.sentence_before(text, start)
        whole_after = nearby_words.sentence_after(text, end)
        # Words beyond the next branch are about that one.
        following = (m.start() for m, shape in found[index + 1 : index + 9] if shape == Form.MARKED)
        after = nearby_words.sentence_after(
            text[end : min(next(following, end + 200), end + 200)], 0
        )
        said = _UNMERGED_AFTER.match(after) or _UNMERGED_BEFORE.search(before)
        if not (said or (listed and not any(map(str.isalpha, before)))):
            continue
        if (
            _CONDITION.search(before)
            or _NOT_NOW.search(f"{before.rpartition(',')[2][-60:]} {after}")
            or _IS_TARGET.search(before)
        ):
            continue
        if not is_struck(passage, start):
            target = _TARGET.search(whole_after)
            fields = BranchFields(target[1] if target else "")
            yield Mention(Kind.BRANCH, start, end, match[0], fields, form, unless_example)


def _form(match: re.Match[str]) -> Form | None:
    """Marked when it is surely a branch; loose when only the repository can tell."""
    text, name, (start, end) = match.string, match[0], match.span()
    quoted = text[start - 1 : start] == "`" == text[end : end + 1]
    if shapes.has_extension(name) or not (quoted or "/" in name or "-" in name):
        return None
    called = _CALLED_BRANCH.search(nearby_words.sentence_before(text, start))
    if called or _BRANCH_FOLLOWS.match(nearby_words.sentence_after(text, end)):
        return Form.MARKED
    if _USUAL_PREFIX.match(name):
        return Form.MARKED
    return Form.LOOSE if quoted and ("/" in name or "-" in name) else None
