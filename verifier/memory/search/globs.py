"""Globs that choose notes, and those by which a rule chooses files."""

from __future__ import annotations

from collections.abc import Callable, Iterable


def matcher(patterns: Iterable[str], *, anchored: bool = False) -> Callable[[str], bool]:
    """`*` stays within a name and `**` crosses folders; a folder stands for all that is in it.

    Unless `anchored`, or begun with "/", a pattern may start at any folder.
    """
    from pathspec import PathSpec

    posix = [pattern.replace("\\", "/").removeprefix("./") for pattern in patterns]
    lines = [("/" if anchored or p[:1] == "/" else "**/") + p.lstrip("/") for p in posix]
    spec = PathSpec.from_lines("gitignore", lines)
    return lambda path: spec.match_file(path.replace("\\", "/").lstrip("/"))
