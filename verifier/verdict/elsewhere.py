"""Code that left the repository to live on in another, which a note may rightly describe."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.model import Claim
from verifier.resolve.context import Context
from verifier.resolve.observation import Observation

_SPLIT_OFF = lazy(r"(?i)\b(?:extract|mov|split|spun|spin|migrat)\w* .{0,80}\brepo(?:sitory)?\b")


def where_it_went(claim: Claim, seen: Observation, context: Context) -> str | None:
    end = seen.timeline.end
    if end is None or seen.suggestion:
        return None
    if _SPLIT_OFF.search(end.subject) and end.time < context.written(claim).date.timestamp():
        return "had moved to another repository when this was written"
    tree = context.repo.tree
    if ".gitmodules" in tree.files and any(change.path == ".gitmodules" for change in end.changes):
        added = (change.path for change in end.changes if not change.old)
        if any(path in tree.portals for path in added):
            return "left in a commit that moved code into a submodule"
    return None
