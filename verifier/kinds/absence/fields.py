"""A thing that the note says is not there."""

from __future__ import annotations

from enum import Enum, auto

import msgspec


class Wording(Enum):
    BARE = auto()  # "No mocks": as likely a rule as a fact
    STATED = auto()  # "there is no", "does not exist"
    PENDING = auto()  # "not yet", "not implemented"
    TASK = auto()  # an open task


class Subject(msgspec.Struct, frozen=True):
    """A code span, plain words, or both: "a `lint` script"."""

    name: str = ""
    words: tuple[str, ...] = ()  # singular, in lower case, without filler

    def __bool__(self) -> bool:
        return bool(self.name or self.words)


class AbsenceFields(msgspec.Struct, frozen=True):
    thing: Subject
    wording: Wording
    scope: Subject = Subject()  # "no tests for X", "X has no tests"
