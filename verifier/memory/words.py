"""English words and the parts of identifiers, reduced so that the two can be compared."""

from __future__ import annotations

import re
from functools import lru_cache

from verifier.lazy_regex import lazy

_PART = lazy(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_ENDING = lazy(r"(?<=...)(?:ies|ing|ed|es|(?<!s)s|e|y)$")


def parts(identifier: str) -> list[str]:
    """`PAGE_SIZE` and `pageSize` each have two."""
    return _PART.findall(identifier)


def has_name(text: str, name: str) -> bool:
    """As a whole: `get_user_by_id` does not hold `get_user`."""
    start, end = (r"\b" * bool(re.match(r"\w", edge, re.ASCII)) for edge in (name[:1], name[-1:]))
    return re.search(rf"{start}{re.escape(name)}{end}(?!(?<=\w)-\w)", text, re.ASCII) is not None


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    return _ENDING.sub("", word.lower())


# What any sentence or any program may hold.
_COMMON = """
a about add after all also always an and any are as at be because been before being between both but
by call can check class code const create current data def default define do does done each else
error every example export false file first follow for from function get handle has have here how if
implement import in include into is it its just keep let like logic made main make may method module
more most must name need new no none not now null of off on once one only or other our out over own
pass per provide return run same see self set should so some src still string such support than that
the their them then there these they this those through to true two type under up update use used
using value via was way we were what when where whether which while why will with work would you
"""
COMMON = frozenset(map(stem, _COMMON.split()))
