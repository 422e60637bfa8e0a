"""What an answer rests on: the keys that were looked up for it, misses included.

The tree, history and the indexes record their own keys, and `changed.py` turns a diff into the
same keys. Whatever keeps answers in memory must use `remembered`, which keeps their keys too.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from verifier.model import NoteRefusedError

T = TypeVar("T")
S = TypeVar("S")
P = ParamSpec("P")
Key = tuple[str, str]  # its sort, and what was asked for
_Answer = tuple[T, tuple[Key, ...], tuple[str, ...]]  # tuples take far less room than sets

FILE = "file"  # a file's content, or its history
PATH = "path"  # whether a file or folder exists, or once did
NAME = "name"  # the paths with this last part
STEM = "stem"
BELOW = "below"  # the paths in this folder
WORD = "word"  # the files that hold it, and the changes that removed it
COMMIT = "commit"  # by the start of its id
GLOB = "glob"
NAMES_LIKE = "names like"  # the paths whose last part matches this regular expression
SPELLING = "spelling"  # the words that match `start*end`
SUBJECT = "subject"  # the commits whose subject, in lower case, holds this text
WILDCARDS = (GLOB, NAMES_LIKE, SPELLING, SUBJECT)

ALL_PATHS = ("all paths", "")
ALL_COMMITS = ("all commits", "")  # and all refs
UNCOMMITTED = ("uncommitted", "")
UNMERGED = ("unmerged", "")
OTHER_REFS = ("other refs", "")  # all but where the branch that is checked out stands
REVERTS = ("reverts", "")
EVERYTHING = ("everything", "")

# What a search was about when it stopped at a cap.
TODAY, PAST = "today", "past"


@dataclass(slots=True)
class Recording:
    keys: set[Key] = field(default_factory=set)
    cut_off: set[str] = field(default_factory=set)
    pools: list[set[Key]] = field(default_factory=list)


@dataclass(slots=True)
class _Allowance:
    seconds: float
    ends: float


_recording: ContextVar[Recording | None] = ContextVar("recording", default=None)
_allowance: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)


def record(key: Key) -> None:
    if current := _recording.get():
        current.keys.add(key)


def _pass_on(keys: Iterable[Key], searches: Iterable[str]) -> None:
    if current := _recording.get():
        current.keys.update(keys)
        current.cut_off.update(searches)


@contextmanager
def recording() -> Iterator[Recording]:
    """A recording around this one gets the same keys."""
    current = Recording()
    token = _recording.set(current)
    try:
        yield current
    finally:
        _recording.reset(token)
        for pool in current.pools:
            current.keys |= pool
        for pool in current.pools:
            pool |= current.keys
        _pass_on(current.keys, current.cut_off)


def draw_on(pool: set[Key]) -> None:
    """For an object that may keep answers in its own way: each recording that uses it depends on
    the keys of all that used it before."""
    if current := _recording.get():
        current.pools.append(pool)


def remembered(method: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[S, P], T]:
    """Keeps a method's answers, and records their keys again on each use."""
    slot = f"_answers_of_{method.__name__}"

    def recall(self: S, /, *arguments: P.args, **named: P.kwargs) -> T:
        answers: dict[object, _Answer[T]] = self.__dict__.setdefault(slot, {})
        question = (arguments, *named.items())
        if known := answers.get(question):
            _pass_on(known[1], known[2])
            return known[0]
        check_time()
        with recording() as done:
            answer = method(self, *arguments, **named)
        answers[question] = answer, tuple(done.keys), tuple(done.cut_off)
        return answer

    return wraps(method)(recall)


@contextmanager
def indexing() -> Iterator[None]:
    """Work for all notes: it is not recorded, and counts against no note's time."""
    allowance, started = _allowance.get(), time.thread_time()
    recorded, timed = _recording.set(None), _allowance.set(None)
    try:
        yield
    finally:
        _recording.reset(recorded)
        _allowance.reset(timed)
        if allowance:
            allowance.ends += time.thread_time() - started


class index(cached_property[T]):
    """A property that is built once, and whose users record what they take from it."""

    def __get__(self, instance: Any, owner: type | None = None) -> T:  # type: ignore[override]
        with indexing():
            built: T = super().__get__(instance, owner)
        return built


def capped(items: Iterable[T], limit: int, about: str = TODAY) -> Iterator[T]:
    """The first items. To ask for one more, when there is one, records that the search was cut
    off: what it did not find is then not shown to be absent."""
    for number, item in enumerate(items):
        if number == limit:
            return cut_off(about)
        yield item


def cut_off(about: str = TODAY) -> None:
    if current := _recording.get():
        current.cut_off.add(about)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """In this thread's processor time. It is checked between look-ups, so it needs no signal."""
    token = _allowance.set(_Allowance(seconds, time.thread_time() + seconds))
    try:
        yield
    finally:
        _allowance.reset(token)


def check_time() -> None:
    if (allowance := _allowance.get()) and time.thread_time() > allowance.ends:
        raise NoteRefusedError(f"takes more than the limit of {allowance.seconds} s to check")
