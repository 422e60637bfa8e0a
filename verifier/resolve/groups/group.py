"""A set of things in the repository that can be read at any point of history."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from verifier.model import Claim
from verifier.repo.history.past import Past
from verifier.repo.timeline import Files
from verifier.resolve.context import Context


@dataclass(frozen=True, eq=False)
class Group:
    place: str  # "exporters/", "orders.py"
    what: str  # "files", "members of OrderState"
    past: Past
    members: Callable[[Files], Collection[str]]

    @cached_property
    def today(self) -> Collection[str]:
        return self.members(self.past.today)

    @property
    def description(self) -> str:
        return f"{self.what} in {'the repository' if self.place == './' else self.place}"


def written_at(claim: Claim, context: Context) -> float | None:
    """None when the line is older than the history that we have, which then shows nothing."""
    moment = context.written(claim).date.timestamp()
    return moment if context.repo.history.reaches(moment) else None


def is_dated_by_its_file(claim: Claim, context: Context) -> bool:
    """Then the date is only the latest at which the line can have been written."""
    return context.written(claim).source in ("mtime", "frontmatter")
