"""Commit hashes."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Kind
from verifier.reading import nearby_words
from verifier.reading.mention import Mention
from verifier.reading.stance.framing import frame, is_struck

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
        detail = frame(passage)
        sentence = f"{before} {nearby_words.sentence_after(text, end)}"
        other_id = _OTHER_ID.search(before) or text.startswith(("…", "..."), end)
        if called or (mixed and len(match[0]) in _PRINTED_LENGTHS and not other_id):
            detail["form"] = "marked"
        nearby = nearby_words.line_before(text, start) + nearby_words.line_after(text, end)
        if _UNDONE.search(f"{nearby} {sentence} {nearby_words.introduction(passage)}"):
            detail["told"] = "the note speaks of undoing it"
        elif _BLAMED.search(sentence):
            detail["told"] = "the note blames it for a fault"
        elif _RELIED_ON.search(sentence):
            detail["present"] = ""
        yield Mention(Kind.COMMIT, start, end, match[0], detail)
