"""Checks new text against the repository before it is written into a note."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from verifier.edit.plans import Plan, Rewrite
from verifier.edit.substitution import as_edited
from verifier.model import Note, Project
from verifier.report.document import ClaimEntry
from verifier.run.live import Live, look_at
from verifier.settings import Settings


def faults_of(plan: Plan, project: Project, settings: Settings) -> list[ClaimEntry]:
    """What its new words name that is not there. Raises NoteRefusedError."""
    with look_at(project, settings) as live:
        return [claim for rewrite in plan for claim in _faults(rewrite, live)]


def _faults(rewrite: Rewrite, live: Live) -> list[ClaimEntry]:
    page = rewrite.page
    note = next((note for note in live.notes if note.path == page.path), page.note)
    draft = as_edited(note, page.patched(rewrite.patches), live.project)
    sentences = [finding.sentence for finding in rewrite.findings if finding.sentence]

    def moved(at: int) -> int:
        return at + sum(len(p.new) - (p.end - p.start) for p in rewrite.patches if p.end <= at)

    def stale_within(text: Note, spans: Sequence[tuple[int, int]]) -> list[ClaimEntry]:
        starts = [0, *accumulate(len(line) + 1 for line in text.text.split("\n"))]
        return [
            claim
            for claim in live.stale_in_draft(text, note.text)
            if any(a <= starts[claim["line"] - 1] + claim["column"] - 1 < b for a, b in spans)
        ]

    # What was wrong before and is left as it was stays on the card, and stops nothing.
    known = {(claim["text"], claim["message"]) for claim in stale_within(note, sentences)}
    faults = stale_within(draft, [(moved(start), moved(end)) for start, end in sentences])
    return [claim for claim in faults if (claim["text"], claim["message"]) not in known]
