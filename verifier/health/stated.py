"""What a checked claim says, in a form that other wordings can be compared with."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.health.survey import Survey
from verifier.lazy_regex import lazy
from verifier.model import Claim, Kind, Note, Result, Stance

_LITERAL = lazy(
    r"(?<![\w.])v?(\d+(?:[_,]\d{3})*(?:\.\d+)*)|(?<![\w)])[`\"']([\w./-]+)[`\"']"
    r"|\b((?i:true|false|on|off|enabled|disabled))\b"
)


def asserted(survey: Survey, *kinds: Kind) -> Iterator[tuple[Note, Result]]:
    """The claims of these kinds that notes make about today."""
    for note in survey.notes:
        report = survey.reports.get(note.file)
        for result in report.results if report else ():
            if result.claim.kind in kinds and result.claim.stance is Stance.CURRENT:
                yield note, result


def stated_value(claim: Claim) -> str:
    """The literal that follows the name of a value or a version; empty if there is none."""
    name = claim.target.rpartition(".")[2]
    start = claim.sentence.find(name, max(0, claim.sentence.find(claim.text)))
    match = _LITERAL.search(claim.sentence, start + len(name)) if start >= 0 else None
    return match[match.lastindex or 0] if match else ""
