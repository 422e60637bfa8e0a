"""The finders of claims other than paths, symbols, flags and commands."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from verifier.kinds.branch import find as branches
from verifier.kinds.commit import find as commits
from verifier.kinds.date import find as dates
from verifier.kinds.link import find as wikilinks
from verifier.kinds.ticket import find as tickets
from verifier.kinds.tool import find as tools
from verifier.kinds.url import find as urls
from verifier.kinds.value import find as values
from verifier.kinds.version import find as versions
from verifier.memory.passages import Passage
from verifier.reading.mention import Mention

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
