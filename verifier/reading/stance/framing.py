"""What frames a stated fact."""

from __future__ import annotations

from verifier.memory.passages import Passage
from verifier.reading.stance.lexicon import Cue, lexicon
from verifier.reading.stance.titles import date_in

_OPENING = 40  # characters


def is_struck(passage: Passage, position: int) -> bool:
    return any(start <= position < end for start, end in passage.struck)


def is_logged(passage: Passage, but: Passage | None = None) -> bool:
    """Whether the passage is an entry of a record: true of its day, perhaps not of today.
    `but` is a heading that does not make it one."""
    titles = [heading.text for heading in passage.headings if heading is not but]
    openings = [each.text[:_OPENING] for each in (passage, passage.lead) if each]
    hits = (hit for title in titles for hit in lexicon(("en",), titles=True).hits(title))
    logged = any(map(date_in, titles + openings)) or any(
        Cue.HISTORY_HEADING in h.cues for h in hits
    )
    return logged or bool(passage.ticked)
