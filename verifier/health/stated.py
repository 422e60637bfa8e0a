"""The claims that other lines can repeat or contradict."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.health.survey import Survey
from verifier.model import Kind, Note, Result, Stance


def asserted(survey: Survey, *kinds: Kind) -> Iterator[tuple[Note, Result]]:
    """The claims of these kinds that notes make about today."""
    for note in survey.notes:
        report = survey.reports.get(note.file)
        for result in report.results if report else ():
            if result.claim.kind in kinds and result.claim.stance is Stance.CURRENT:
                yield note, result
