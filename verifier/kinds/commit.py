"""Commits: in this history, and not reverted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Claim, Form, Kind, Stance
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, Reading
from verifier.reading.stance.framing import is_struck
from verifier.repo.history.ancestry import Commits
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    NO_REFERENCE,
    Observation,
    State,
    broken,
    placeholder,
    uncertain,
)

_HASH = lazy(r"(?<![A-Za-z0-9_#/.:=@-])[0-9a-f]{7,64}+(?![A-Za-z0-9_/-]|\.\w)")
_CALLED_COMMIT = lazy(r"(?i)(?:\b(?:commits?|sha|rev|revision|head)|提交|コミット|커밋)[ :(\[]*$")
_OTHER_ID = lazy(r"(?i)\b(?:\w*id|session|node|container|image|key|token|checksum)[ :=(]*$")
_UNDONE = lazy(
    r"(?i)revert|roll(?:ed|ing)?[ -]?back|back(?:ed)? out|undo|undid|回滚|撤销|回退|取り消|롤백"
)
_BLAMED = lazy(
    r"(?i)\b(?:broke|broken|caused|regress\w+|culprit|bisect\w*|bug (?:was )?introduced)\b"
)
_RELIED_ON = lazy(
    r"(?i)\b(?:fix(?:e[sd])?|landed|shipped|added|implemented|resolved|solved|merged|since)\b|修复"
)
_SHORT = 7
_PRINTED_LENGTHS = (*range(7, 13), 40)


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is Style.FENCE:
        return
    text = passage.text
    for match in _HASH.finditer(text):
        start, end = match.span()
        before = nearby_words.sentence_before(text, start)
        called = _CALLED_COMMIT.search(before)
        mixed = not (match[0].isdigit() or match[0].isalpha())
        quoted = text[start - 1 : start] == "`" == text[end : end + 1]
        if is_struck(passage, start) or not (called or mixed or quoted or before.endswith(" in ")):
            continue
        sentence = f"{before} {nearby_words.sentence_after(text, end)}"
        other_id = _OTHER_ID.search(before) or text.startswith(("…", "..."), end)
        marked = called or (mixed and len(match[0]) in _PRINTED_LENGTHS and not other_id)
        nearby = nearby_words.line_before(text, start) + nearby_words.line_after(text, end)
        told = ""
        if _UNDONE.search(f"{nearby} {sentence} {nearby_words.introduction(passage)}"):
            told = "the note speaks of undoing it"
        elif _BLAMED.search(sentence):
            told = "the note blames it for a fault"
        form = Form.MARKED if marked else Form.LOOSE
        overrules = _is_past_tense if _RELIED_ON.search(sentence) else None
        yield Mention(Kind.COMMIT, start, end, match[0], None, form, overrules, told)


def _is_past_tense(reading: Reading) -> bool:
    """ "Fixed in 4be1f02" tells the reader that the fix is there."""
    return reading.stance is Stance.HISTORY


def observe(claims: Sequence[Claim], context: Context) -> list[Observation]:
    commits = context.shared(Commits)
    return [_observe(claim, commits, context) for claim in claims]


def _observe(claim: Claim, commits: Commits, context: Context) -> Observation:
    revision = commits.named(claim.target)
    if revision is None:
        if any(each.id.startswith(claim.target) for each in context.repo.unmerged.revisions):
            return uncertain("other-branch", "is only on another branch")
        if not claim.form.is_stated:
            return NO_REFERENCE
        return uncertain("not-in-clone", "is not in the history of this clone")
    reversal = commits.reversal(revision)
    if reversal is None:
        return Observation(State.PRESENT, "found", f'is in history: "{revision.subject}"')
    if reversal.revision.id[:_SHORT] in context.notes[claim.file].text:
        why = "the note names the commit that reverted it"
        return placeholder("history", f"is no claim about today: {why}")
    message = "was reverted" if reversal.whole else "was partly reverted"
    return broken("reverted", message, reversal.revision, firm=reversal.whole)
