"""Does the note present a reference as existing now? The nearest and plainest cue decides."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Claim, Form, Kind, Note, Role, Stance
from verifier.reading.mention import Mention, Reading
from verifier.reading.mentions.fences import comment_start
from verifier.reading.nearby_words import SpanIndex
from verifier.reading.stance.clauses import Sentences
from verifier.reading.stance.framing import is_logged
from verifier.reading.stance.lexicon import lexicon
from verifier.reading.stance.skills import read_in_skill
from verifier.reading.stance.surroundings import ANECDOTE, Surroundings
from verifier.reading.stance.titles import date_in

# `MyOrders` and `my-account` are pages of a real product.
_NO_PAGE = r"(?!(?i:account|profile|dashboard)|[A-Za-z][a-z]+[a-rtv-z]s(?![a-z]))"
_PLACEHOLDER = lazy(
    rf"(?i:(?<![a-z])(?:foobar|xxx+|yyy+|path/to|your[_-]))|(?i:(?<![a-z])my[_-]){_NO_PAGE}|Xxx"
    # Whole words only: `Footer`, `food` and `bazel` are real names.
    r"|(?:(?<![A-Za-z])(?:foo|baz|qux)|Foo|Baz|Qux)s?(?![a-z])|(?<![A-Z])(?:FOO|BAZ|QUX)(?![A-Z])"
    rf"|(?<![A-Za-z])(?:My{_NO_PAGE}|Your|Some)[A-Z]|(?<![A-Z])(?:NN+|XX+|YYYY)(?![A-Z])"
)
_NAMING_STYLE = lazy(r"(?i)(?:camel|pascal|snake|kebab)[ _-]?case")
_DECLARING = lazy(r"\b(?:const|let|var|val|class|function|def|fn|func) $")
_SHORT_CELL = 40
_MAX_DEPTH = 20
_CODE_KINDS = {Kind.PATH, Kind.SYMBOL, Kind.FLAG, Kind.ENV, Kind.CONFIG, Kind.COMMAND}
_PHRASE_KINDS = {Kind.COUNT, Kind.LIST, Kind.ABSENCE, Kind.DEPENDENCY}


class StanceReader:
    def __init__(
        self, note: Note, mentions: dict[Passage, list[Mention]], languages: tuple[str, ...]
    ) -> None:
        self._note = note
        self._mentions = mentions
        self._lexicon = lexicon(languages)
        self._surroundings = Surroundings(note, list(mentions), languages)
        self._passage: Passage | None = None

    def read(self, mention: Mention, passage: Passage) -> tuple[Reading, Span]:
        """The stance, and the sentence that it was read from."""
        if passage is not self._passage:
            self._enter(passage)
        span = Span(mention.start, mention.end)
        if passage.style is Style.FENCE:
            own, sentence = self._in_fence(span, passage)
        else:
            own, sentence = self._in_prose(span, passage), self._sentences.around(span)
        if mention.form.is_link and self._is_entry(mention):
            return Reading(), sentence  # the words beside an index entry describe the note
        if mention.told:
            return Reading(Stance.HISTORY, mention.told, True), sentence
        reading = self._with_inherited(own)
        if mention.overrules:
            return self._overruled(mention, mention.overrules, own, passage), sentence
        if reading.excuses:
            return reading, sentence
        if mention.kind is Kind.URL and reading.stance in (Stance.PLAN, Stance.FOREIGN):
            return Reading(), sentence  # a plan's reading list is meant to open today
        named = mention.kind is Kind.SYMBOL or (
            mention.kind is Kind.PATH and "/" not in mention.target
        )
        if named and (style := _NAMING_STYLE.search(passage.text, *sentence)):
            return Reading(Stance.EXAMPLE, f'it shows what "{style[0]}" looks like'), sentence
        if mention.kind in _CODE_KINDS and _PLACEHOLDER.search(mention.target):
            return Reading(Stance.EXAMPLE, "it looks like a placeholder", True), sentence
        if self._note.role is Role.SKILL and (taught := read_in_skill(mention, passage)):
            return (taught if taught.excuses or not reading.cue else reading), sentence
        return reading, sentence

    def _overruled(
        self, mention: Mention, overrules: Callable[[Reading], bool], own: Reading, passage: Passage
    ) -> Reading:
        """The finder has read these cues itself. A log entry stays true only of its day."""
        reading = self._with_inherited(own)
        if self._note.role is Role.DIARY:
            return Reading(Stance.HISTORY, "it stands in a diary")
        if not overrules(reading):
            return reading
        dated = reading.stance is Stance.HISTORY and any(date_in(h.text) for h in passage.headings)
        if dated and mention.kind is not Kind.COMMIT:  # a fix is relied on after its day
            return Reading(Stance.HISTORY, "it stands in a dated log entry")
        if is_logged(passage, but=self._surroundings.handoff_title):
            return Reading(Stance.DOUBTFUL, "it stands in a record of past work")
        inherited = self._inherited
        return inherited if inherited and not overrules(inherited) else Reading()

    def _with_inherited(self, own: Reading) -> Reading:
        inherited = self._inherited
        if own.excuses or inherited is None:
            return own
        outweighs = inherited.excuses or inherited.stance is Stance.ENDING
        return inherited if outweighs or not own.cue else own

    def _is_entry(self, mention: Mention) -> bool:
        struck = self._passage and any(
            s.start <= mention.start < s.end for s in self._passage.struck
        )
        return self._note.role is Role.INDEX and not struck

    def _enter(self, passage: Passage) -> None:
        self._passage = passage
        self._inherited = self._surroundings.read(passage)
        self._anecdotes = SpanIndex(self._surroundings.anecdotes(passage))
        names = [Span(m.start, m.end) for m in self._mentions[passage] if _is_name(m)]
        text = passage.text
        if passage.style is Style.FENCE:
            self._captions = self._read_captions(text)
            text = text.replace("\n", "。")  # each line is a sentence
        self._sentences = Sentences(text, names + passage.code + passage.links, self._lexicon)

    def _in_prose(self, span: Span, passage: Passage) -> Reading:
        if any(start <= span.start < end for start, end in passage.struck):
            return Reading(Stance.HISTORY, "it is struck through", True)
        reading = self._sentences.read(span)
        if self._anecdotes.around(span.start) and not reading.excuses:
            return ANECDOTE
        if passage.style is Style.ROW and not reading.pointed:
            return self._in_table(span, passage) or reading
        return reading

    def _in_table(self, span: Span, row: Passage) -> Reading | None:
        """From the column's name, or from a status in another cell."""
        titles = row.header.cells if row.header else []
        for cell, title in zip(row.cells, titles, strict=False):
            own = cell.start <= span.start < cell.end
            text = row.header.text[slice(*title)] if own and row.header else ""
            label = text or self._sentences.text[slice(*cell)]
            if len(label) < _SHORT_CELL and (reading := self._surroundings.label(label)):
                return reading
        return None

    def _in_fence(self, span: Span, passage: Passage) -> tuple[Reading, Span]:
        start = passage.text.rfind("\n", 0, span.start) + 1
        end = passage.text.find("\n", span.end)
        line = Span(start, len(passage.text) if end < 0 else end)
        quoted = Span(max(line.start, span.start - 200), min(line.end, span.end + 200))
        text = passage.text[slice(*line)]
        # Code says "delete" and "not" for its own reasons; only comments and drawings are read.
        remark = comment_start(text) if passage.language not in ("", "text") else 0
        if self._sentences.hits_in(start + remark, line.end):
            reading = self._sentences.read(span)
            if reading.pointed:
                return reading, quoted
            comment = self._sentences.text[start + comment_start(text) : line.end]
            if len(comment) < _SHORT_CELL and (labelled := self._surroundings.label(comment)):
                return labelled, quoted
        planned = self._inherited and self._inherited.stance is Stance.PLAN
        if planned and _DECLARING.search(passage.text, quoted.start, span.start):
            return Reading(
                Stance.PLAN, "it is declared in code that is to be written", True
            ), quoted
        return self._captions.get(start) or Reading(), quoted

    def _read_captions(self, text: str) -> dict[int, Reading | None]:
        """A comment such as "// Before" or "# Bad" holds until the next comment or blank line."""
        captions, caption, start = {}, None, 0
        for line in text.split("\n"):
            if not line[: comment_start(line)].strip():
                caption = self._surroundings.label(line.partition(":")[0][:_SHORT_CELL])
            captions[start] = caption
            start += len(line) + 1
        return captions


def _is_name(mention: Mention) -> bool:
    """Not "added/removed", which only might be a path."""
    if mention.form is Form.LISTED or mention.kind in _PHRASE_KINDS:
        return False
    two_words = mention.target.replace("/", "", 1).isalpha() and not mention.target.endswith("/")
    return not (mention.kind is Kind.PATH and two_words)


def with_echoes(claims: list[Claim]) -> list[Claim]:
    """A note that says once that a name is gone does not claim it anywhere else."""
    told = {
        _subject(claim): claim.line
        for claim in reversed(claims)
        if claim.pointed
        and claim.stance in (Stance.HISTORY, Stance.PLAN)
        and claim.kind in _CODE_KINDS
    }
    return [_echoed(claim, told) for claim in claims] if told else claims


def _echoed(claim: Claim, told: dict[str, int]) -> Claim:
    if claim.excused or claim.kind is Kind.ABSENCE:  # which says so itself
        return claim
    subject = _subject(claim)
    parts = subject.split("/")[:_MAX_DEPTH]
    # What was in a folder went with it, and a file is the same by its bare name.
    folders = ("/".join(parts[:count]) for count in range(1, len(parts)))
    aliases = (subject, *folders, *(parts[-1:] if "." in parts[-1] else ()))
    line = next(filter(None, map(told.get, aliases)), None)
    if line == claim.line and claim.kind not in _CODE_KINDS:
        return claim  # its own finder has read that sentence
    cue = f"line {line} says that it is gone"
    return replace(claim, stance=Stance.HISTORY, cue=cue, excused=True) if line else claim


def _subject(claim: Claim) -> str:
    """`OldCart` and `OldCart.kt` are one subject."""
    if claim.kind is Kind.PATH and claim.target[:1].isupper() and "/" not in claim.target:
        return claim.target.partition(".")[0]
    return claim.target.rstrip("/")
