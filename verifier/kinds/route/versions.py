"""The table of routes at each point of history."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, lru_cache

from verifier.kinds.route.matching import Routes
from verifier.repo.history.past import Past
from verifier.repo.repository import Repository
from verifier.repo.routes.table import RouteTable
from verifier.repo.timeline import Files


class Versions:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._table = RouteTable(repository)
        self._of = lru_cache(maxsize=256)(lambda files: Routes(self._table.of(dict(files))))
        self.at = lru_cache(maxsize=256)(lambda step: self.of(self.past.at(step)))

    @cached_property
    def today(self) -> Routes:
        return Routes(self._table.today)

    @cached_property
    def past(self) -> Past:
        repository = self._repository
        return Past(repository.history, repository.tree.files, self._table.paths, edits=True)

    def of(self, files: Files) -> Routes:
        return self._of(frozenset(files.items()))

    def steps_before_losing(self, word: str) -> Iterator[int]:
        """Newest first: those after which a file of routes lost the word, or went."""
        lost = {(c.revision, c.path) for c in self._repository.code.removed_words.holding(word)}
        for step, revision in reversed(list(enumerate(self.past.revisions))):
            for change in revision.changes:
                went = not change.new and word in change.path
                if (went or (revision, change.path) in lost) and change.path in self._paths:
                    yield step
                    break

    @cached_property
    def _paths(self) -> set[str]:
        return set(self._table.paths)
