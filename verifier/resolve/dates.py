"""A line's date against a change's. It says which thing the line meant."""

from __future__ import annotations

from verifier.model import Claim
from verifier.repo.history.log import Revision
from verifier.repo.timeline import Timeline
from verifier.resolve.context import Context

_NOTE_LIFETIME = 60 * 86_400


def held_when_written(claim: Claim, context: Context, born: int, end: Revision | None) -> bool:
    return Timeline(end, born).held_at(context.written(claim).date)


def may_be_older(claim: Claim, context: Context, end: Revision) -> bool:
    """A file's date is that of its last edit, and most of its lines are older."""
    written = context.written(claim)
    edited_since = 0 <= written.date.timestamp() - end.time < _NOTE_LIFETIME
    return edited_since and written.source in ("mtime", "frontmatter")
