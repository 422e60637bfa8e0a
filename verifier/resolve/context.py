"""What a kind may consult."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from verifier.model import Claim, Note, Project, Recall, RepositoryError, Written
from verifier.repo import lookups
from verifier.repo.repository import Repository
from verifier.settings import Settings

if TYPE_CHECKING:
    from verifier.resolve.paths import Locator

T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    project: Project
    settings: Settings
    notes: Mapping[str, Note]  # by `file`
    repository: Repository | None
    recall: Recall
    now: datetime
    witnesses: dict[str, bool] = field(default_factory=dict)
    _reader_keys: dict[object, set[lookups.Key]] = field(default_factory=dict)
    _readers: dict[object, object] = field(default_factory=dict)
    _written: dict[tuple[str, int, int], Written] = field(default_factory=dict)
    _datings: dict[str, Callable[[Claim], Written]] = field(default_factory=dict)

    @property
    def repo(self) -> Repository:
        """For the kinds that are only asked when there is a repository."""
        if self.repository is None:
            raise RepositoryError(f"{self.project.label} has no repository")
        return self.repository

    @cached_property
    def locator(self) -> Locator:
        from verifier.resolve.paths import Locator  # an unchanged run needs none

        return Locator(self.repo.path_index)

    def written(self, claim: Claim) -> Written:
        if known := self._written.get((claim.file, claim.line, claim.column)):
            return known
        dating = self._datings.get(claim.file)
        return dating(claim) if dating else Written(self.now, "mtime")

    def date_by(self, note: Note, dating: Callable[[Claim], Written]) -> None:
        """Dating reads the note's history, so it is left until a kind asks."""
        self._datings.clear()  # one note's versions in memory at a time
        self._datings[note.file] = dating

    def note_written(self, claim: Claim, written: Written) -> None:
        self._written[claim.file, claim.line, claim.column] = written

    def on_disk(self, path: Path) -> bool:
        """Whether something outside git is there. A cached answer then depends on it."""
        name = str(path)
        self.witnesses[name] = os.path.lexists(name)
        return self.witnesses[name]

    def shared(self, reader: Callable[[Repository], T]) -> T:
        """One reader for all the notes of a run. It may keep answers, so a note depends on all
        that it has looked up so far."""
        lookups.draw_on(self._reader_keys.setdefault(reader, set()))
        if reader not in self._readers:
            self._readers[reader] = reader(self.repo)
        return cast(T, self._readers[reader])
