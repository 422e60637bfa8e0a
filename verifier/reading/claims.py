"""A note's claims: every finder's mentions, with position, stance and scope."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from verifier.lazy_regex import lazy
from verifier.memory.deadline import refuse_if_late
from verifier.memory.limits import MAX_CLAIMS_PER_NOTE
from verifier.memory.markdown import passages
from verifier.memory.passages import Passage, Span
from verifier.model import Claim, Kind, Note, NoteRefusedError
from verifier.reading.mention import Finder, Mention
from verifier.reading.mentions import references
from verifier.reading.mentions.braces import brace_members
from verifier.reading.mentions.lists import bare_items
from verifier.reading.scope import Scope
from verifier.reading.stance.lexicon import languages_of
from verifier.reading.stance.reader import StanceReader, with_echoes
from verifier.reading.stance.titles import date_in

_LONGEST_REFERENCE = 1000  # characters
_ANY_ADDRESS = lazy(r"://[^\s`)>]*")


def claims_of(note: Note, finders: Sequence[Finder]) -> list[Claim]:
    mentions: dict[Passage, list[Mention]] = {}
    count = 0
    for passage in passages(note):
        refuse_if_late()
        mentions[passage] = _mentions(passage, finders)
        count += len(mentions[passage])
        if count > MAX_CLAIMS_PER_NOTE:
            raise NoteRefusedError(f"the note has more than {MAX_CLAIMS_PER_NOTE:,} references")
    languages = languages_of(note.text)
    reader = StanceReader(note, mentions, languages)
    scope = Scope(mentions)
    line_starts = [0, *(match.end() for match in re.finditer("\n", note.text))]
    claims = []
    for passage, found in mentions.items():
        dated = next(filter(None, (date_in(h.text) for h in reversed(passage.headings))), None)
        for mention in found:
            refuse_if_late()
            start, end = passage.offset + mention.start, passage.offset + mention.end
            line = bisect_right(line_starts, start)
            reading, sentence = reader.read(mention, passage)
            claim = Claim(
                kind=mention.kind,
                file=note.file,
                line=line,
                column=start - line_starts[line - 1] + 1,
                text=note.text[start:end],
                target=mention.target,
                fields=scope.fields(mention, passage),
                observer=mention.observer or mention.kind.value,
                form=mention.form,
                sentence=_quote(note, passage, sentence),
                stance=reading.stance,
                cue=reading.cue,
                pointed=reading.pointed,
                excused=reading.excuses,
                near=scope.near(mention, passage),
                dated=dated,
            )
            claims.append(claim)
    return with_echoes(claims)


def _quote(note: Note, passage: Passage, sentence: Span) -> str:
    return " ".join(
        note.text[passage.offset + sentence.start : passage.offset + sentence.end].split()
    )


def _some(mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Enough to show that a note is past the limit."""
    for mention in islice(mentions, MAX_CLAIMS_PER_NOTE * 2):
        refuse_if_late()
        yield mention


def _found_by(finder: Finder, passage: Passage) -> list[Mention]:
    return [replace(mention, observer=finder.observer) for mention in _some(finder.find(passage))]


def _mentions(passage: Passage, finders: Sequence[Finder]) -> list[Mention]:
    found = [m for finder in finders if finder.exclusive for m in _found_by(finder, passage)]
    taken = bytearray(len(passage.text))
    spans = [(m.start, m.end) for m in found] + [
        m.span() for m in _ANY_ADDRESS.finditer(passage.text)
    ]
    for start, end in spans:
        taken[start:end] = b"\1" * (end - start)
    found += (m for m in _some(references.find(passage)) if not any(taken[m.start : m.end]))
    found += [m for m in _some(bare_items(passage, found)) if not any(taken[m.start : m.end])]
    found += [member for mention in found for member in brace_members(mention)]
    found += (m for finder in finders if not finder.exclusive for m in _found_by(finder, passage))
    tools = {(m.start, m.end) for m in found if m.kind is Kind.TOOL}
    found = [m for m in found if m.kind is not Kind.SYMBOL or (m.start, m.end) not in tools]
    found = [m for m in found if m.kind is Kind.URL or m.end - m.start <= _LONGEST_REFERENCE]
    distinct = {
        (m.start, m.end, m.kind, m.observer): m for m in found if m.target and m.start < m.end
    }
    return [distinct[key] for key in sorted(distinct)]
