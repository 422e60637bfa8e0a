"""A feature in plain words against the files and the commits that bear its name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from verifier.filetypes import (
    CODE_EXTENSIONS,
    Standing,
    base_name,
    extension,
    is_sample,
    parent,
    standing,
    stem,
)
from verifier.lazy_regex import lazy
from verifier.reading.nouns import traces_of, words_in
from verifier.repo.history.log import Revision
from verifier.repo.repository import Repository
from verifier.resolve.groups.folders import is_ours

_ENDING = lazy(r"(?<=\w{4})(?:ing|er|e)$")
_ADDING = {"add", "added", "feat", "feature", "implement", "implemented", "introduce", "create"}
_NOT_THE_THING = {"doc", "plan", "todo", "spec", "stub", "placeholder", "revert", "remove", "wip"}


def is_code(path: str) -> bool:
    is_program = standing(path) is Standing.SOURCE and extension(path) in CODE_EXTENSIONS
    return is_program and is_ours(path) and not is_sample(path) and not path.startswith(".")


def _stems(words: Iterable[str]) -> set[str]:
    """The same for "caching" and `cache`, and for "rate limiting" and `RateLimiter`."""
    return {_ENDING.sub("", word) for word in words}


def is_named_exactly(path: str, words: tuple[str, ...]) -> bool:
    """`refunds.py` and `refunds/views.py` for "refunds", but not `refund_policy.py`."""
    names = (stem(path), base_name(parent(path)))
    return any(_stems(words_in(name)) == _stems(words) for name in names)


class Features:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    @cached_property
    def _paths(self) -> dict[str, set[str]]:
        """Present and former files, by the words of their name and of their folder's."""
        index, paths = self._repository.path_index, defaultdict(set)
        for path in (*index.files, *index.gone_files):
            for part in path.rpartition(".")[0].split("/")[-2:]:
                for word in _stems(words_in(part)):
                    paths[word].add(path)
        return paths

    def files_named(self, words: tuple[str, ...]) -> list[str]:
        return sorted(set.intersection(*(self._paths.get(word, set()) for word in _stems(words))))

    def announcements(self, words: tuple[str, ...]) -> list[Revision]:
        """The commits that change code and say that they add this, newest first."""
        history, stems = self._repository.history, _stems(words)
        traces = traces_of(max(sorted(stems), key=len, default=""))
        likely = {revision for trace in traces for revision in history.saying(trace)}
        saying = (r for r in sorted(likely, key=lambda r: r.age) if _says_it_adds(r.subject, stems))
        return [r for r in saying if any(is_code(change.path) for change in r.changes)]


def _says_it_adds(subject: str, stems: set[str]) -> bool:
    words = set(words_in(subject))
    return bool(words & _ADDING) and not words & _NOT_THE_THING and _stems(words) >= stems
