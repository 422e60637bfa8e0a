"""When each reference of a note was written: the earliest credible date.

The date belongs to the reference. It outlives rewording, formatting and the note's renaming.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from verifier.memory.wording import Block, blocks_by_line, index_at, recognised
from verifier.model import Claim, Note, Recall, Written
from verifier.reading.mention import Finder
from verifier.repo.repository import Repository
from verifier.verdict.note_history import NoteHistory, Origin

_EARLIEST_CREDIBLE = datetime(2000, 1, 1, tzinfo=UTC)  # some archives and stores reset dates


class Dating:
    def __init__(
        self,
        note: Note,
        repository: Repository | None,
        recall: Recall,
        finders: Sequence[Finder] = (),
    ) -> None:
        """`finders` read earlier wordings for the kinds that have their own."""
        self._note, self._lines = note, note.text.split("\n")
        self._blocks = blocks_by_line(note.text) or {1: Block("")}
        self._first_lines = list(self._blocks)
        self._seen = {block.key: block for block in recall.blocks_seen.get(note.file, ())}
        dates = [(note.mtime, "mtime"), (note.frontmatter.modified, "frontmatter")]
        self._whole = _earliest(dates) or Written(note.mtime, "mtime")
        path = repository.inside(note.path) if repository else None
        self._repository = repository
        self._history = (
            NoteHistory(note, repository, path, finders) if repository and path else None
        )
        self._origins: dict[tuple[Block, str], Origin | None] = {}
        self._wordings: dict[Block, Written] = {}
        self._answers: dict[tuple[object, ...], Written] = {}

    @property
    def last_edit(self) -> datetime:
        return self.last_changed(1, len(self._lines)).date

    def last_changed(self, first: int, last: int) -> Written:
        """When the words of these lines last changed. Formatting, moving them, renaming the note
        and correcting a reference are no such change."""
        start, end = (index_at(self._first_lines, line) for line in (first, last))
        blocks = [self._blocks[line] for line in self._first_lines[start : end + 1]]
        # Tracing only makes a block older, so the newest few settle it.
        blocks.sort(key=lambda block: self._as_it_stands(block).date, reverse=True)
        latest = self._worded(blocks[0])
        for block in blocks[1:]:
            if self._as_it_stands(block).date <= latest.date:
                break
            latest = max(latest, self._worded(block), key=lambda written: written.date)
        return latest

    def of(self, claim: Claim) -> Written:
        key = (claim.line, claim.text, claim.stance, claim.dated)
        if key not in self._answers:
            self._answers[key] = self._dated(claim, self._origin(claim))
        return self._answers[key]

    def at_a_glance(self, claim: Claim) -> Written:
        """Like `of`, but git is not asked about other wordings of the claim's block."""
        block = self._block_at(claim.line)
        return self._dated(claim, self._history.of_block(block) if self._history else None)

    def _dated(self, claim: Claim, origin: Origin | None) -> Written:
        block = self._block_at(claim.line)
        known = self._seen.get(block.key)
        seen = recognised(known, claim.text, claim.stance) if known else None
        committed = origin.time if origin else None
        # `fix` keeps the note's mtime, and nobody moves a heading's date to correct a number.
        corrected = bool(origin and self._history and self._history.is_correction(origin))
        if corrected and committed:
            written = Written(_moment(committed), "correction")
        elif seen and seen.corrected and not committed:
            written = Written(_moment(seen.since), "correction")
        elif corrected:
            written = Written(self._note.mtime, "correction")
        else:
            written = self._earliest(origin, seen.since if seen else None, claim.dated)
        worded = self._worded(block).date
        return replace(written, reworded=min(worded, claim.dated or worded))

    def _as_it_stands(self, block: Block) -> Written:
        seen = self._seen.get(block.key)
        origin = self._history.of_block(block) if self._history else None
        return self._earliest(origin, seen.worded if seen else None, None)

    def _worded(self, block: Block) -> Written:
        if block not in self._wordings:
            origin = self._history.of_wording(block) if self._history else None
            seen = self._seen.get(block.key)
            self._wordings[block] = self._earliest(origin, seen.worded if seen else None, None)
        return self._wordings[block]

    def first_place(self, claim: Claim) -> tuple[str, str]:
        """The note's name and the claim's line when git first had the reference."""
        origin, line = self._origin(claim), self._lines[claim.line - 1]
        if origin is None or self._repository is None:
            return self._note.file, line
        lines = origin.block.source.split("\n")
        if line not in lines:
            line = next((each for each in lines if claim.text in each), lines[0])
        renamed = origin.change.path != self._repository.inside(self._note.path)
        former = origin.change.path.removeprefix(self._repository.prefix)
        return former if renamed else self._note.file, line

    def _block_at(self, line: int) -> Block:
        return self._blocks[self._first_lines[index_at(self._first_lines, line)]]

    def _origin(self, claim: Claim) -> Origin | None:
        key = (self._block_at(claim.line), claim.text)
        if key not in self._origins:
            self._origins[key] = self._history.of_reference(*key) if self._history else None
        return self._origins[key]

    def _earliest(
        self, origin: Origin | None, seen: float | None, heading: datetime | None
    ) -> Written:
        dates = [
            (_moment(origin.time) if origin and origin.time else None, "blame"),
            (heading, "heading"),
            (self._whole.date, self._whole.source),
            (_moment(seen) if seen else None, "earlier run"),
        ]
        return _earliest(dates) or self._whole


def _moment(time: float) -> datetime:
    return datetime.fromtimestamp(time, UTC)


def _earliest(dates: list[tuple[datetime | None, str]]) -> Written | None:
    credible = [
        Written(date, source) for date, source in dates if date and date > _EARLIEST_CREDIBLE
    ]
    return min(credible, key=lambda written: written.date, default=None)
