"""An alarm is only `suspect` when several signs say that the note may be recounting the past."""

from __future__ import annotations

from dataclasses import replace

from verifier.model import Claim, Evidence, Kind, Sign, Stance, Verdict
from verifier.resolve.context import Context
from verifier.verdict.judgement import PERHAPS_TOLD, SAME_WORK, is_stated

_TOO_MANY = 4
_SIGNS = {
    Sign.WORK_ITEM: (2, "it is named after a work item"),
    Sign.REPORT_TITLE: (1, "its title is a report's"),
    Sign.MANY_OCCASIONS: (1, "it is full of dates and tickets"),
    Sign.LONG_LINE: (1, "the line is a long account"),
    Sign.LESSON: (1, "it tells a lesson"),
    Sign.WEAK_CUE: (1, "a word nearby suggests a story, a plan or an example"),
    Sign.UNMARKED: (1, "the name is not marked as a reference"),
    Sign.GONE_ALREADY: (1, "the line was written after the change"),
}


def weighed(claim: Claim, answer: Evidence, context: Context) -> Evidence:
    if answer.verdict is not Verdict.STALE or claim.detail.get("form") in ("link", "import"):
        return answer
    found = {
        Sign.WEAK_CUE: claim.stance in (Stance.DOUBTFUL, Stance.EXAMPLE, Stance.PLAN),
        Sign.UNMARKED: claim.kind is Kind.SYMBOL and not is_stated(claim),
        Sign.GONE_ALREADY: _was_gone_already(claim, answer, context),
    }
    signs = {*claim.detail.get("signs", "").split(), *(sign for sign in found if found[sign])}
    counted = [row for sign, row in _SIGNS.items() if sign in signs]
    if sum(weight for weight, _ in counted) < _TOO_MANY:
        return answer
    doubts = f"the note's manner: {'; '.join(words for _, words in counted)}"
    return replace(
        answer,
        verdict=Verdict.SUSPECT,
        message=PERHAPS_TOLD + answer.message,
        replacement=None,
        looked=(*answer.looked, doubts),
    )


def _was_gone_already(claim: Claim, answer: Evidence, context: Context) -> bool:
    """A file's own date says little about one line, unless the edit closely follows the change."""
    written = context.written(claim)
    lead = (written.date - answer.broke_at.date).total_seconds() if answer.broke_at else 0
    return lead > 0 and (lead < SAME_WORK or written.source not in ("mtime", "frontmatter"))
