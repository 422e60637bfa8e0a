"""Turns what the repository shows, and how the note speaks, into a verdict."""

from __future__ import annotations

from dataclasses import dataclass, replace

from verifier.lazy_regex import lazy
from verifier.model import Claim, Evidence, Kind, Stance, Verdict
from verifier.repo.history.log import Revision
from verifier.resolve.context import Context

# The text only looked like a reference; the engine leaves it out.
NO_REFERENCE = Evidence(Verdict.UNKNOWN, "no-reference", "")
NEVER_SEEN = "never-seen"
SAME_WORK = 86_400  # seconds by which a note may precede the commit of what it describes
_SPLIT_OFF = lazy(r"(?i)\b(?:extract|mov|split|spun|spin|migrat)\w* .{0,80}\brepo(?:sitory)?\b")
_NOTE_LIFETIME = 60 * 86_400
_SOON = 7 * 86_400
NOWHERE = "is not in this repository, and history does not show it"
PERHAPS_TOLD = "may not be meant as current; "
_EVERYWHERE = ("the working tree", "the history of its files")
_STATED_FORMS = ("marked", "link", "import", "tree")
_ABOUT_THE_PRESENT = (Stance.CURRENT, Stance.DOUBTFUL, Stance.ENDING, Stance.FOREIGN)


@dataclass(frozen=True, slots=True)
class Break:
    """Something that once held and no longer does."""

    reason: str
    message: str
    revision: Revision | None
    born: int = 0
    ours: bool = True  # False when the note may well mean something else of that name
    suggestion: str | None = None
    replacement: str | None = None
    kind: Kind | None = None
    looked: tuple[str, ...] = ()


def is_stated(claim: Claim) -> bool:
    """Written as a reference, not merely shaped like one."""
    return claim.detail.get("form") in _STATED_FORMS


def held_when_written(claim: Claim, context: Context, born: int, end: Revision | None) -> bool:
    return (
        end is not None and born - SAME_WORK <= context.written(claim).date.timestamp() < end.time
    )


def may_be_older(claim: Claim, context: Context, end: Revision) -> bool:
    """A file's date is that of its last edit, and most of its lines are older."""
    written = context.written(claim)
    edited_since = 0 <= written.date.timestamp() - end.time < _NOTE_LIFETIME
    return edited_since and written.source in ("mtime", "frontmatter")


def ignored(claim: Claim) -> Evidence:
    return Evidence(Verdict.IGNORED, claim.stance.value, f"is no claim about today: {claim.cue}")


def holds(claim: Claim, place: str, message: str = "", kind: Kind | None = None) -> Evidence:
    # The note says that it is gone, so this is a namesake, unless it is the very file.
    if claim.pointed and claim.stance in (Stance.HISTORY, Stance.PLAN) and place != claim.target:
        return ignored(claim)
    message = message or f"is in {place}"
    return Evidence(Verdict.FRESH, "found", message, found_at=place, looked=(place,), kind=kind)


def unknown(claim: Claim, reason: str, message: str) -> Evidence:
    if not is_stated(claim):
        return NO_REFERENCE
    if claim.stance not in _ABOUT_THE_PRESENT:
        return ignored(claim)
    return Evidence(Verdict.UNKNOWN, reason, message)


def never_seen(claim: Claim) -> Evidence:
    """`phantoms` decides later, from its neighbours, whether this is worth a look."""
    found = unknown(claim, NEVER_SEEN, NOWHERE)
    found = found if found is NO_REFERENCE else replace(found, looked=_EVERYWHERE)
    return replace(found, reason=NEVER_SEEN) if found.reason == Stance.EXAMPLE else found


def broken(claim: Claim, context: Context, found: Break) -> Evidence:
    if _left_for_another_repository(claim, context, found):
        return unknown(claim, "elsewhere", "had moved to another repository when this was written")
    if not found.suggestion and _made_submodules(found.revision, context):
        return unknown(claim, "elsewhere", "left in a commit that moved code into a submodule")
    held = held_when_written(claim, context, found.born, found.revision)
    verdict = _verdict(
        claim,
        held and not _was_announced(claim, context, found),
        _builds_on(claim, context, found),
        found,
    )
    if verdict is Verdict.IGNORED and not _may_have_held(claim, context, found):
        return ignored(claim)
    if verdict is Verdict.IGNORED:
        verdict, found = Verdict.SUSPECT, replace(found, message=f"{PERHAPS_TOLD}{found.message}")
    if verdict is Verdict.UNKNOWN:
        return unknown(claim, "namesake", "is not here; something of that name once was")
    return Evidence(
        verdict,
        found.reason,
        found.message,
        broke_at=found.revision.commit if found.revision else None,
        uncommitted=found.revision is not None and not found.revision.id,
        suggestion=found.suggestion,
        replacement=None if claim.cue else found.replacement,
        looked=found.looked or _EVERYWHERE,
        kind=found.kind,
    )


def _left_for_another_repository(claim: Claim, context: Context, found: Break) -> bool:
    """Then a later note is about the code in its new home."""
    end = found.revision
    earlier = end is not None and end.time < context.written(claim).date.timestamp()
    return bool(end and earlier and not found.suggestion and _SPLIT_OFF.search(end.subject))


def _made_submodules(revision: Revision | None, context: Context) -> bool:
    changes = revision.changes if revision and ".gitmodules" in context.repo.tree.files else []
    portals = context.repo.tree.portals
    return any(change.path == ".gitmodules" for change in changes) and any(
        change.path in portals and not change.old for change in changes
    )


def _may_have_held(claim: Claim, context: Context, found: Break) -> bool:
    """A weak cue would not excuse the line if it is as old as it may be."""
    weak = (
        claim.stance in (Stance.DOUBTFUL, Stance.EXAMPLE) and not claim.excused and is_stated(claim)
    )
    end = found.revision
    return weak and found.ours and end is not None and may_be_older(claim, context, end)


def _builds_on(claim: Claim, context: Context, found: Break) -> bool:
    """A plan names the files that it will make, but also older ones that it takes for granted."""
    older = 0 < found.born < context.written(claim).date.timestamp() - SAME_WORK
    return claim.stance is Stance.PLAN and not claim.pointed and older


def _was_announced(claim: Claim, context: Context, found: Break) -> bool:
    """The note speaks of removing things, and this one went within days."""
    soon = context.written(claim).date.timestamp() + _SOON
    return (
        claim.stance is Stance.ENDING and found.revision is not None and found.revision.time < soon
    )


def _verdict(claim: Claim, held: bool, builds_on_it: bool, found: Break) -> Verdict:
    """A line that was true when written cannot have been recounting the removal, or planning it
    into being, so only a plain cue excuses it. Any other line gets the benefit of the doubt."""
    if claim.excused and not builds_on_it:
        return Verdict.UNKNOWN if claim.stance is Stance.FOREIGN else Verdict.IGNORED
    if not held and claim.stance not in (Stance.CURRENT, Stance.FOREIGN):
        return Verdict.IGNORED
    return Verdict.STALE if found.ours and found.revision else Verdict.UNKNOWN
