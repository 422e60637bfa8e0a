"""The globs that choose notes."""

from __future__ import annotations

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(path: str, patterns: Iterable[str], *, anchored: bool = False) -> bool:
    """`*` stays within a name and `**` crosses folders; a folder stands for all that is in it.

    Unless `anchored`, or begun with "/", a pattern may start at any folder.
    """
    names = path.replace("\\", "/").strip("/").split("/")
    for pattern in patterns:
        posix = pattern.replace("\\", "/").removeprefix("./")
        parts = posix.strip("/").split("/")
        from_top = anchored or posix.startswith("/")
        if _starts_with(names, parts if from_top else ["**", *parts]):
            return True
    return False


def _starts_with(names: list[str], parts: list[str]) -> bool:
    reached = {0}  # how many names the parts so far can have used up
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(names) and fnmatchcase(names[n], part)}
        if not reached:
            return False
    return True
