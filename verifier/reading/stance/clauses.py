"""Reads the stance of a reference from its own sentence."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from verifier.lazy_regex import lazy
from verifier.memory.passages import Span
from verifier.model import Stance
from verifier.reading.mention import Reading
from verifier.reading.mentions.shapes import has_extension
from verifier.reading.nearby_words import SENTENCE_END
from verifier.reading.stance.lexicon import Cue, Hit, Lexicon
from verifier.reading.stance.tense import is_adjective, past_verbs

REFERENCE = "\x01"  # stands for each character of a reference, so that names are never cues
_REACH = 400  # characters on either side in which a cue can count
_CLAUSE_BREAK = lazy(r";|\s[—–-]{1,2}\s|——|—|\||, (?:but|so|which|while|then|and then)\b")
_INSTRUCTS = lazy(r"[,:] (?:run|use|call)\b")  # "to remove old rows, run `a`"
_ARROW = lazy(r"[\s*_\"']{0,6}(?:→|->|=>|⇒|➜|⟶)[\s*_\"']{0,6}")
_COUNTED_WORD = lazy(r"[A-Za-zÀ-ÿ\u0400-\u04ff][\w'-]*|[\u3040-\ud7a3]{1,2}")
_ASIDE = lazy(r"\([^()]*\)")
_NOUN_FOLLOWS = lazy(r"[ *_]{0,4}(?:[A-Za-zÀ-ÿ\u3040-\ud7a3\x01])")
_LABEL = lazy(
    r"(?:[^\w*\x01]|\d){0,12}(?:\[[ xX]\] ?)?(?:\*\*[^*\n]{1,60}\*\*:? ?[—–:-]? ?)?[^\w\x01]{0,4}"
)
_BUILT = lazy(r"`?(?:\./)?(?:dist|build|out|target)/")  # what a source is compiled to
_NAME_PART = lazy(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}")


class Gap(NamedTuple):
    """What stands between a cue and a reference."""

    words: int
    references: bool  # another reference, of a different list
    broken: bool  # a clause ends
    turned: bool  # "to", "by": the reference is the new name


def masked(text: str, spans: Iterable[Span]) -> str:
    characters = list(text)
    for start, end in spans:
        characters[start:end] = REFERENCE * len(characters[start:end])
    return "".join(characters)


class Sentences:
    """A passage, ready for questions about any reference in it."""

    def __init__(self, text: str, references: Iterable[Span], lexicon: Lexicon) -> None:
        self.source = text
        self.text = masked(text, references).replace("`", REFERENCE)
        hits = (*lexicon.hits(self.text), *past_verbs(self.text))
        self.hits = sorted(
            (hit for hit in hits if not is_adjective(hit, self.text)), key=lambda hit: hit.start
        )
        self._starts = [hit.start for hit in self.hits]
        self._ends = [0, *(m.end() for m in SENTENCE_END.finditer(self.text)), len(text)]

    def around(self, span: Span) -> Span:
        index = bisect_right(self._ends, span.start)
        start, end = self._ends[index - 1], self._ends[min(index, len(self._ends) - 1)]
        return Span(max(start, span.start - _REACH), max(span.end, min(end, span.end + _REACH)))

    def hits_in(self, start: int, end: int) -> list[Hit]:
        return self.hits[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def read(self, span: Span) -> Reading:
        sentence = self.around(span)
        span = self._whole(span, sentence)
        before, after = (
            self.hits_in(sentence.start, span.start),
            self.hits_in(span.end, sentence.end),
        )
        arrow = self._arrow(span, sentence)
        if kept := next((h for h in after if Cue.KEPT in h.cues and self._is_about(h, span)), None):
            return Reading(Stance.DOUBTFUL, f'"{kept.phrase}" follows it')
        for hit in reversed(before):
            if hit.cues & _LEADING and (stance := self._points_forward(hit, span)):
                return Reading(stance, f'"{hit.phrase}" stands before it', True)
        for hit in after:
            if Cue.FORBIDDEN in hit.cues and self._gap(span.end, hit.start, False).words <= 1:
                return Reading(Stance.PROHIBITION, f'"{hit.phrase}" follows it', True)
            if Cue.OPTIONAL in hit.cues and not self.text[span.end : hit.start].strip(" (,*"):
                return Reading(Stance.EXAMPLE, f'"{hit.phrase}" follows it', True)
            if hit.cues & _TRAILING and self._points_back(hit, span):
                return Reading(Stance.HISTORY, f'"{hit.phrase}" follows it', True)
        if arrow and arrow.pointed:
            return arrow
        return self._ambient(span, sentence, before, after) or arrow or Reading()

    def _is_about(self, later: Hit, span: Span) -> bool:
        gap = self._gap(span.end, later.start, cue_first=False)
        return gap.words <= 3 and not (gap.references or gap.broken)

    def _whole(self, span: Span, sentence: Span) -> Span:
        """The code span that the reference is part of."""
        start = sentence.start + len(self.text[sentence.start : span.start].rstrip(REFERENCE))
        return Span(start, sentence.end - len(self.text[span.end : sentence.end].lstrip(REFERENCE)))

    def _gap(self, start: int, end: int, cue_first: bool = True) -> Gap:
        hits = self.hits_in(start, end)
        text = _ASIDE.sub(lambda aside: " " * len(aside[0]), self.text[start:end])
        linking = (h for h in hits if Cue.LINKING in h.cues and text[h.start - start] != " ")
        small = sum(len(hit.phrase.split()) for hit in linking)
        words = max(0, len(_COUNTED_WORD.findall(text)) - small)
        # The piece next to the cue may be anything; the others have to join a list.
        pieces = _REFERENCES.split(text)
        joints = pieces[1:] if cue_first else pieces[:-1]
        lists_apart = not all(map(_joins_list, joints))
        turned = any(Cue.SUCCESSOR in hit.cues or Cue.SUPERSEDED in hit.cues for hit in hits)
        broken = bool(_CLAUSE_BREAK.search(text)) or ")" in text
        return Gap(words, lists_apart, broken, turned or bool(_ARROW.search(text)))

    def _points_forward(self, hit: Hit, span: Span) -> Stance | None:
        gap = self._gap(hit.end, span.start)
        between = self.text[hit.end : span.start]
        if gap.broken or gap.turned or gap.references or Cue.NEUTRAL in hit.cues:
            return None
        closed = between.lstrip("*_ ").startswith(",")  # "was removed, `b` stays"
        closed = closed or bool(_INSTRUCTS.search(between))
        if Cue.REMOVED in hit.cues and gap.words <= 4 and not closed:
            return Stance.HISTORY
        if Cue.CHANGED in hit.cues and self._opens_sentence(hit) and gap.words <= 8:
            return Stance.HISTORY if self._names_successor(span) else None  # "Replace … `a` with"
        only_back = Cue.SUPERSEDED in hit.cues and not hit.phrase.isascii()
        if Cue.CHANGED in hit.cues and gap.words <= 2 and not (closed or only_back):
            return Stance.HISTORY if self._names_successor(span) else None
        if Cue.REMOVING in hit.cues and gap.words <= 3 and not closed:
            return Stance.PLAN
        if Cue.FORMER in hit.cues and gap.words <= 1 and not closed:
            plain_tense = hit.phrase == "was" and gap.words
            return None if plain_tense else Stance.HISTORY
        if (
            Cue.NEGATED in hit.cues
            and gap.words <= (Cue.LACKING in hit.cues and ":" not in between)
            and not closed
        ):
            return Stance.PROHIBITION
        return None

    def _opens_sentence(self, hit: Hit) -> bool:
        start = self.around(Span(hit.start, hit.end)).start
        return not self.text[start : hit.start].strip("*_ \n")

    def _names_successor(self, span: Span) -> bool:
        rest = self.hits_in(span.end, min(self.around(span).end, span.end + 80))
        return any(Cue.SUCCESSOR in hit.cues for hit in rest)

    def _points_back(self, hit: Hit, span: Span) -> bool:
        gap = self._gap(span.end, hit.start, cue_first=False)
        between = self.text[span.end : hit.start]
        # "`a` — removed", "| `a` | gone |": a break is fine when the cue is all that follows it.
        tail = _CLAUSE_BREAK.split(between)[-1]
        if Cue.CHANGED_TO in hit.cues:  # the name right before the verb is the new one
            return bool(between.strip(" *")) and not gap.broken and gap.words <= 4
        if gap.references or (gap.broken and (REFERENCE in tail or ";" in between)):
            return False
        if gap.words > (2 if gap.broken or "(" in between or "," in tail[-12:] else 4):
            return False
        if hit.cues & {Cue.GONE, Cue.SUPERSEDED}:
            return True
        if Cue.NOW in hit.cues:
            return gap.words == 0 and self.text[hit.end :][:4].lstrip(" *").startswith(REFERENCE)
        following = self.hits_in(hit.end, hit.end + 4)
        small_word = any(h.cues & {Cue.LINKING, Cue.SUCCESSOR} for h in following)
        passive = any(Cue.PAST in h.cues for h in self.hits_in(span.end, hit.start))
        if Cue.REMOVED not in hit.cues:
            return passive
        return passive or small_word or not _NOUN_FOLLOWS.match(self.text, hit.end)

    def _arrow(self, span: Span, sentence: Span) -> Reading | None:
        """`old` → `new` is a rename when the two are alike, and may be a flow when not."""
        arrow = _ARROW.match(self.text, span.end)
        if arrow is None:
            return None
        rest = self.text[arrow.end() : sentence.end]
        left = self.source[span.start : span.end]
        right = self.source[arrow.end() : sentence.end - len(rest.lstrip(REFERENCE))]
        chained = _ARROW.match(self.text, arrow.end() + len(right)) is not None
        if _alike(left, right) and not chained:
            return Reading(Stance.HISTORY, "it stands on the old side of an arrow", True)
        return Reading(Stance.DOUBTFUL, "an arrow follows it")

    def _ambient(
        self, span: Span, sentence: Span, before: list[Hit], after: list[Hit]
    ) -> Reading | None:
        """Cues that colour the sentence without being about this reference."""
        condition = next((h.start for h in before + after if Cue.CONDITION in h.cues), sentence.end)
        told = [hit for hit in before + after if hit.start < condition]
        label = _LABEL.match(self.text, sentence.start)
        opening = label.end() if label else sentence.start
        for hit in before:
            passive = self.text.startswith((" by ", " with ", " on ", " when ", " at "), hit.end)
            if hit.start <= opening and hit.cues & {Cue.DONE, Cue.REMOVED} and not passive:
                if any(Cue.PRESENT in later.cues for later in self.hits_in(hit.end, span.start)):
                    break
                return Reading(Stance.HISTORY, f'the entry opens with "{hit.phrase}"')
        for hit in reversed(before):
            if Cue.NEGATED in hit.cues:
                gap = self._gap(hit.end, span.start)
                if gap.words <= 2 and not (gap.broken or gap.references or gap.turned):
                    return Reading(Stance.PROHIBITION, f'"{hit.phrase}" stands before it')
        if away := next((hit for hit in before + after if Cue.ELSEWHERE in hit.cues), None):
            return Reading(Stance.FOREIGN, f'its sentence says "{away.phrase}"', True)
        for cues, stance, hits in (
            (
                {Cue.PAST},
                Stance.HISTORY,
                [h for h in told if Cue.PAST in h.cues and self._shares_clause(h, span)],
            ),
            (_UNSETTLING, Stance.DOUBTFUL, told),
            ({Cue.EXAMPLE}, Stance.EXAMPLE, before),
            ({Cue.PLAN}, Stance.PLAN, before + [h for h in after if not h.phrase.isascii()]),
            ({Cue.FOREIGN}, Stance.FOREIGN, before + after),
        ):
            if found := next((hit for hit in hits if hit.cues & cues), None):
                return Reading(stance, f'its sentence says "{found.phrase}"')
        return None

    def _shares_clause(self, hit: Hit, span: Span) -> bool:
        between = self.text[min(hit.end, span.end) : max(hit.start, span.start)]
        between = _ASIDE.sub("", between)
        inside_aside = "(" in between if hit.start > span.start else ")" in between
        return not (inside_aside or _CLAUSE_BREAK.search(between))


_LEADING = {Cue.REMOVED, Cue.REMOVING, Cue.FORMER, Cue.CHANGED, Cue.NEGATED}
_TRAILING = {Cue.NOW, Cue.CHANGED_TO, Cue.REMOVED, Cue.GONE, Cue.SUPERSEDED, Cue.CHANGED}
_UNSETTLING = {
    Cue.ANNOUNCING,
    Cue.REMOVED,
    Cue.GONE,
    Cue.SUPERSEDED,
    Cue.CHANGED,
    Cue.PAST,
    Cue.DOUBT,
}
_REFERENCES = lazy(f"{REFERENCE}+")
_LIST_JOINT = lazy(r"[,/+&、・和与及とや및와과]|\b(?:and|or|nor|y|e|o|ou|et|und|oder)\b")


def _joins_list(between: str) -> bool:
    """Whether this text between two references is a list's joint, after at most a noun or two."""
    joint = _LIST_JOINT.search(between)
    return not between.strip() or (joint is not None and len(between.split()) <= 4)


def _alike(left: str, right: str) -> bool:
    if _BUILT.match(right) and not _BUILT.match(left):
        return False
    if all("/" in side or has_extension(side.strip("`")) for side in (left, right)):
        return True
    parts = [{part.lower() for part in _NAME_PART.findall(side)} for side in (left, right)]
    return 2 * len(parts[0] & parts[1]) >= max(map(len, parts)) > 0
