"""What a check may consult."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from verifier.model import Claim, Evidence, Note, Project, Recall, Written
from verifier.repo.repository import Repository
from verifier.settings import Settings


@dataclass(frozen=True, slots=True)
class Context:
    project: Project
    settings: Settings
    notes: Mapping[str, Note]  # by `file`
    repository: Repository | None
    recall: Recall
    now: datetime
    written: Callable[[Claim], Written]


# All claims of one kind at once, so that a check can share work; one answer a claim, in order.
Check = Callable[[Sequence[Claim], Context], list[Evidence]]
