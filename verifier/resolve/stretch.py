"""When a statement that is false today was true, judged from the date of its line."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from verifier.model import Claim
from verifier.repo.history.log import Revision
from verifier.repo.history.past import Past
from verifier.repo.timeline import SAME_WORK, Files
from verifier.resolve.context import Context
from verifier.resolve.dates import may_be_older
from verifier.resolve.groups.group import is_dated_by_its_file, written_at

_MAX_STEPS_BACK = 5


class Stretch(NamedTuple):
    files: Files  # as the line knew them
    end: Revision
    born: int


def stretch_when_written(
    claim: Claim, context: Context, past: Past, holds: Callable[[Files], object]
) -> Stretch | None:
    """A line dated by its file may have been saved just before its commit, or be older."""
    written = written_at(claim, context)
    if written is None:
        return None
    then = past.step_at(written)
    steps = [then]
    if is_dated_by_its_file(claim, context):
        steps += [past.step_at(written + SAME_WORK), *range(then - 1, 0, -1)[:_MAX_STEPS_BACK]]
    for step in dict.fromkeys(steps):
        if step >= past.last:
            continue
        if step < then and not may_be_older(claim, context, past.revisions[step]):
            break
        if holds(files := past.at(step)):
            timeline = past.stretch(holds, step)
            assert timeline.end
            return Stretch(files, timeline.end, timeline.born)
    return None
