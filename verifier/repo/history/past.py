"""Some files as they were: today's tree with later changes undone."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from verifier.repo.git.blobs import OPAQUE
from verifier.repo.history.log import Change, History, Revision
from verifier.repo.lookups import check_time
from verifier.repo.timeline import Files, Timeline


class Past:
    """A step is a number of revisions applied: 0 is before the first, `last` is today.

    Without `edits`, only arrivals and departures are steps, and the blobs say nothing.
    """

    def __init__(self, history: History, files: Files, paths: Iterable[str], edits: bool) -> None:
        self._history = history
        self._paths = list(dict.fromkeys(paths))
        self._edits = edits
        self.today: Files = {p: files[p] if edits else OPAQUE for p in self._paths if p in files}

    @cached_property
    def _changes(self) -> dict[Revision, list[Change]]:
        changes: dict[Revision, list[Change]] = defaultdict(list)
        history = self._history
        steps = history.by_path.get if self._edits else history.arrivals_and_departures
        for path in self._paths:
            for change in steps(path) or ():
                changes[change.revision].append(change)
        return changes

    @cached_property
    def revisions(self) -> list[Revision]:
        """Oldest first."""
        return sorted(self._changes, key=lambda revision: (revision.time, -revision.age))

    @property
    def last(self) -> int:
        return len(self.revisions)

    def step_at(self, moment: float) -> int:
        return bisect_right(self.revisions, moment, key=lambda revision: revision.time)

    def at(self, step: int) -> Files:
        check_time()
        files = dict(self.today)
        for revision in reversed(self.revisions[step:]):
            for change in self._changes[revision]:
                files[change.path] = change.old
        return {path: blob for path, blob in files.items() if blob}

    def first(self, test: Callable[[Files], object], start: int) -> int:
        """The first step from `start` on that passes a test which today passes. Strides double,
        so that few versions are read; a brief pass between two of them goes unseen."""
        failed, step, stride = start - 1, start, 1
        while step < self.last and not test(self.at(step)):
            failed, step, stride = step, min(step + stride, self.last), stride * 2
        while step - failed > 1:
            middle = (failed + step) // 2
            failed, step = (failed, middle) if test(self.at(middle)) else (middle, step)
        return step

    def stretch(self, holds: Callable[[Files], object], step: int) -> Timeline:
        """For a statement that holds at this step and not today."""
        end = self.first(lambda files: not holds(files), step + 1)
        return Timeline(self.revisions[end - 1], self.revisions[step - 1].time if step else 0)
