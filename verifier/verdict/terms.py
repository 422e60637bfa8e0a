"""The words around a reference, as the model weighs them. Names are left out: they say nothing
about whether a sentence describes today or recounts the past."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Note
from verifier.reading.nearby_words import SENTENCE_END
from verifier.reading.stance.clauses import REFERENCE, masked

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_TOKEN = lazy(
    rf"(?P<name>[{REFERENCE}`]+|[A-Za-z0-9]+(?:[_./][A-Za-z][A-Za-z0-9]*)+|\b[a-z]+[A-Z][A-Za-z]*)"
    r"|(?P<date>20\d\d-\d\d(?:-\d\d)?)|(?P<ticket>#\d+|\b[A-Z]{1,6}-\d+)|(?P<number>\d+)"
    rf"|(?P<unspaced>[{_UNSPACED}]+)|(?P<word>(?:(?![{_UNSPACED}])[^\W\d_])+(?:'t)?)"
    r"|(?P<mark>->|=>|~~|[→⇒✅❌⚠✓:;|()—?=#])"
)
_STEM = 7  # letters; enough to tell "remove" from "removed", too few for most endings
_REACH = 300  # characters on either side
_NEAR = 4  # tokens
_FAR = 25
_TITLE = 120  # characters
_AROUND = 350
_NOTE_OPENING = 2500


def tokens(text: str) -> list[str]:
    """Words by their start, scripts without spaces by pairs of characters, the rest by sort."""
    found: list[str] = []
    for match in _TOKEN.finditer(text):
        token, sort = match[0], match.lastgroup
        if sort == "unspaced":
            found += [token[i : i + 2] for i in range(max(1, len(token) - 1))]
        elif sort in ("word", "mark"):
            found.append(token.lower()[:_STEM])
        elif not found or found[-1] != f"<{sort}>":
            found.append(f"<{sort}>")
    return found


def clause_terms(passage: Passage, span: Span) -> set[str]:
    """The sentence's tokens, each marked with where it stands from the reference."""
    first = max(0, span.start - _REACH)
    names = [Span(max(0, s - first), max(0, e - first)) for s, e in (*passage.code, *passage.links)]
    text = masked(passage.text[first : span.end + _REACH], names)
    before, after = text[: span.start - first], text[span.end - first :]
    if passage.style is Style.FENCE:
        before, after = before.rpartition("\n")[2], after.partition("\n")[0]
    left = tokens(SENTENCE_END.split(before)[-1].rstrip(f"{REFERENCE}`"))[-_FAR:]
    right = tokens(SENTENCE_END.split(after)[0].lstrip(f"{REFERENCE}`"))[:_FAR]
    return {
        f"just before:{' '.join(left[-1:])}",
        f"just before:{' '.join(left[-2:])}",
        f"just after:{' '.join(right[:1])}",
        f"just after:{' '.join(right[:2])}",
        *(f"before:{token}" for token in left[-_NEAR:]),
        *(f"after:{token}" for token in right[:_NEAR]),
        *(f"sentence:{token}" for token in left + right),
        *(f"opening:{token}" for token in tokens(passage.text[:40])[:2]),
        f"style:{passage.style} {passage.language}",
    }


def setting_terms(note: Note, passage: Passage) -> set[str]:
    """The tokens of what stands over the sentence: headings, a lead-in, the note's own titles."""
    above = (*passage.headings[-2:], passage.lead, passage.header)
    headings = [each.text[:_TITLE] for each in above if each]
    names = (note.path.parent.name, note.path.stem, note.frontmatter.name or "")
    titles = [
        " ".join(names).translate(str.maketrans("_-.", "   ")),
        (note.frontmatter.description or "")[:_TITLE],
        *(heading.text[:_TITLE] for heading in passage.headings[:1]),
    ]
    return {
        *(f"heading:{token}" for text in headings for token in tokens(text)),
        *(f"title:{token}" for text in titles for token in tokens(text)),
    }


def surrounding_terms(note: Note, offset: int) -> set[str]:
    text = note.text[max(0, offset - _AROUND) : offset + _AROUND]
    return {f"around:{token}" for token in tokens(text)}


def note_terms(note: Note) -> set[str]:
    return {f"note:{token}" for token in tokens(note.text[:_NOTE_OPENING])}
