"""The finders of claims other than paths, symbols, flags and commands."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from verifier.extract import (
    branches,
    commits,
    dates,
    tickets,
    tools,
    urls,
    values,
    versions,
    wikilinks,
)
from verifier.extract.mention import Mention
from verifier.memory.passages import Passage

Finder = Callable[[Passage], Iterable[Mention]]

# What these find is nothing else as well: a URL's path is no file.
EXCLUSIVE: tuple[Finder, ...] = (urls.find, wikilinks.find)
FURTHER: tuple[Finder, ...] = (
    tickets.find,
    tools.find,
    dates.find,
    values.find,
    versions.find,
    commits.find,
    branches.find,
)
