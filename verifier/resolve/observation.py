"""What a kind saw when it looked. `verdict/` decides what follows from it."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto

from verifier.model import Claim, Kind
from verifier.repo.history.log import Revision
from verifier.repo.lookups import PAST, TODAY
from verifier.repo.timeline import Timeline

NOWHERE = "is not in this repository, and history does not show it"
EVERYWHERE = ("the working tree", "the history of its files")


class State(Enum):
    """Worst first."""

    BROKEN = auto()  # it does not hold, and once did
    DIFFERENT = auto()  # the thing is there and is otherwise; nothing shows that it ever was so
    PLACEHOLDER = auto()  # by its very shape it claims nothing
    ABSENT = auto()  # a complete search found it neither today nor in history
    UNCERTAIN = auto()  # not ours, ambiguous, out of reach, or the search was cut off
    NO_REFERENCE = auto()  # the text only looked like one
    PRESENT = auto()


class Expected(Enum):
    """What it would take to expect an absent thing in this repository."""

    NEVER = auto()
    AMONG_DEFINITIONS = auto()  # most references around it hold, one of them by a definition
    IN_COMPANY = auto()  # most references around it hold
    BESIDE_ANY = auto()  # one does
    ALWAYS = auto()


@dataclass(frozen=True, slots=True)
class Observation:
    state: State
    reason: str  # a stable slug: "moved", "removed", "offline"
    message: str  # reads on from the reference: "moved to ops/deploy.sh"
    place: str | None = None  # where it holds: "shop/cli.py:12"
    # False when the note may well mean something else, or the evidence allows another reading.
    firm: bool = True
    # The word is here only as a use, a string or a namesake, which a removal may leave behind.
    leftover: bool = False
    timeline: Timeline = field(default_factory=Timeline)
    deleted_in: Revision | None = None  # when the change that broke the claim only moved the thing
    was: str = ""  # what sort of thing went: "file", "folder", "function", "use", "string"
    expected: Expected = Expected.NEVER
    on_other_branch: bool = False
    # How today differs from the letter of the text, where history proves nothing against it.
    objection: str = ""
    named_in: str = ""  # a configuration file that spells out a path which is not there
    suggestion: str | None = None
    replacement: str | None = None  # what to write instead of the claim's text, only when certain
    looked: tuple[str, ...] = ()
    kind: Kind | None = None  # set when the repository shows the name to be of another kind
    checked_at: datetime | None = None  # set when an earlier answer was reused
    rival: Claim | None = None  # another reading of the same text, for another kind to observe

    @property
    def is_present(self) -> bool:
        return self.state is State.PRESENT

    @property
    def is_broken(self) -> bool:
        """Firmly, and by a change that history shows."""
        return self.state is State.BROKEN and self.firm and self.timeline.end is not None

    @property
    def is_conclusive(self) -> bool:
        return self.is_present or self.is_broken


NO_REFERENCE = Observation(State.NO_REFERENCE, "no-reference", "")


def present(
    place: str, message: str = "", kind: Kind | None = None, *, leftover: bool = False
) -> Observation:
    message = message or f"is in {place}"
    return Observation(
        State.PRESENT, "found", message, place, leftover=leftover, looked=(place,), kind=kind
    )


def uncertain(reason: str, message: str) -> Observation:
    return Observation(State.UNCERTAIN, reason, message)


TOO_COMMON = uncertain("too-common", "occurs in more files or changes than are searched")


def unless_cut_off(seen: Observation, searches: set[str]) -> Observation:
    """What was found stands. What rests on finding nothing needs a search that came to its end:
    of today's files for "it is gone", of history for "it never was" and "this is no leftover"."""
    missing = seen.state in (State.BROKEN, State.DIFFERENT, State.ABSENT)
    unexplained = seen.state is State.ABSENT or (seen.is_present and seen.leftover)
    if (missing and TODAY in searches) or (unexplained and PAST in searches):
        return TOO_COMMON
    return seen


def placeholder(reason: str, message: str) -> Observation:
    return Observation(State.PLACEHOLDER, reason, message)


def absent(
    expected: Expected = Expected.NEVER,
    suggestion: str | None = None,
    on_other_branch: bool = False,
) -> Observation:
    return Observation(
        State.ABSENT,
        "never-seen",
        NOWHERE,
        expected=expected,
        on_other_branch=on_other_branch,
        suggestion=suggestion,
        looked=EVERYWHERE,
    )


def different(
    message: str, suggestion: str | None = None, *, firm: bool = True, reason: str = "differs"
) -> Observation:
    return Observation(State.DIFFERENT, reason, message, firm=firm, suggestion=suggestion)


def broken(
    reason: str,
    message: str,
    end: Revision | None = None,
    born: int = 0,
    *,
    firm: bool = True,
    suggestion: str | None = None,
    replacement: str | None = None,
    looked: tuple[str, ...] = (),
    kind: Kind | None = None,
    was: str = "",
    leftover: bool = False,
    deleted_in: Revision | None = None,
) -> Observation:
    return Observation(
        State.BROKEN,
        reason,
        message,
        firm=firm,
        timeline=Timeline(end, born),
        was=was,
        leftover=leftover,
        deleted_in=deleted_in,
        suggestion=suggestion,
        replacement=replacement,
        looked=looked,
        kind=kind,
    )
