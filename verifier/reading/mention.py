"""What a finder reports. Position, stance and scope are added afterwards."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, NamedTuple

from verifier.memory.passages import Passage
from verifier.model import Fields, Form, Kind, Stance


class Reading(NamedTuple):
    """A stance, and the words that it was read from."""

    stance: Stance = Stance.CURRENT
    cue: str = ""
    pointed: bool = False
    firm: bool = False

    @property
    def excuses(self) -> bool:
        """Whether the reference is no claim, whatever history shows."""
        return self.pointed or self.firm or self.stance is Stance.HISTORY


@dataclass(frozen=True, slots=True)
class Mention(Generic[Fields]):
    kind: Kind
    start: int  # into the passage's text; a mention never crosses a line end
    end: int
    target: str
    fields: Fields
    form: Form = Form.LOOSE
    # For a finder whose own wording is a cue: "not yet merged" is neither history nor a plan.
    overrules: Callable[[Reading], bool] | None = None
    told: str = ""  # why the finder knows this to be history
    observer: str = ""  # filled in from the finder's row in the registry


class Finder(NamedTuple):
    """For a kind with a wording of its own."""

    observer: str
    find: Callable[[Passage], Iterable[Mention]]
    exclusive: bool  # what it finds is nothing else as well: a URL's path is no file


def unless_example(reading: Reading) -> bool:
    return reading.stance is not Stance.EXAMPLE


def if_pointed(reading: Reading) -> bool:
    return reading.pointed


def if_vaguely_foreign(reading: Reading) -> bool:
    """For a statement that only history can show to be ours. "MCP" or "library" is its subject."""
    return reading.stance is Stance.FOREIGN and not reading.pointed
