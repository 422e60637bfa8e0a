"""Follows a note's blocks and references back through git.

Like blame, but it sees through formatting, rewording and a note's renaming, and starts no process.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from verifier.memory.deadline import reading_deadline
from verifier.memory.wording import Block, blocks_of, says_the_same, unformatted
from verifier.model import Frontmatter, Note, Stance
from verifier.reading.claims import claims_of
from verifier.reading.mention import Finder
from verifier.repo.history.log import Change
from verifier.repo.repository import Repository

_MAX_VERSIONS = 400
_MAX_OTHER_NOTES = 12  # of one commit, in which moved text is looked for
_NOTE_SUFFIXES = (".md", ".mdc", ".markdown", "rules")


class Origin(NamedTuple):
    """A block, and the change that first had it."""

    block: Block
    change: Change

    @property
    def time(self) -> int | None:
        return self.change.revision.time if self.change.revision.id else None


class NoteHistory:
    def __init__(
        self, note: Note, repository: Repository, path: str, finders: Sequence[Finder]
    ) -> None:
        self._finders = finders
        self._note, self._repository, self._path = note, repository, path
        self._blocks = cache(self._read_blocks)
        self._first = cache(self._read_versions)
        self._lost = cache(self._read_lost)
        self._stances = cache(self._read_stances)

    def of_block(self, block: Block) -> Origin | None:
        """Where it first stood in these very words, under any name of the note."""
        return self._trace(block, lambda old, new: False)

    def of_wording(self, block: Block) -> Origin | None:
        """Where its prose was last changed. Correcting a reference is no such change."""
        return self._trace(block, lambda old, new: old.prose == new.prose)

    def of_reference(self, block: Block, text: str) -> Origin | None:
        def continues(old: Block, new: Block) -> bool:
            return old.mentions(text) and (
                old.prose == new.prose
                or says_the_same(self._stance(old, text), self._stance(new, text))
            )

        return self._trace(block, continues)

    def is_correction(self, origin: Origin) -> bool:
        """The change put other references or numbers into words that stood there already."""
        return any(old.frame == origin.block.frame for old, _ in self._lost(origin.change))

    def _trace(self, block: Block, continues: Callable[[Block, Block], bool]) -> Origin | None:
        origin = self._first(self._path).get(block.key)
        passed = set()
        while origin and origin not in passed:
            passed.add(origin)
            new = origin.block
            earlier = [
                found
                for old, path in self._lost(origin.change)
                if (old.key == new.key or continues(old, new))
                and (found := self._first(path).get(old.key))
            ]
            origin = max(earlier, key=lambda each: _closeness(each.block, new), default=origin)
        return origin

    def _read_versions(self, path: str) -> dict[str, Origin]:
        changes = list(islice(self._repository.history.by_path.get(path, ()), _MAX_VERSIONS))
        first: dict[str, Origin] = {}
        for change in sorted(changes, key=lambda each: (each.revision.time, -each.revision.age)):
            blocks = self._read_blocks(change.new)
            first |= {key: Origin(blocks[key], change) for key in blocks.keys() - first.keys()}
        return first

    def _read_blocks(self, blob: str) -> dict[str, Block]:
        data = self._repository.blobs.read(blob) or b""
        text = data.decode(self._note.encoding, "replace").removeprefix("\ufeff")
        return {block.key: block for block in blocks_of(text.replace("\r\n", "\n"))}

    def _read_lost(self, change: Change) -> list[tuple[Block, str]]:
        """The blocks that this change took out of the note, or out of notes that it continues."""
        lost = [(block, change.path) for block in self._taken_out(change)]
        for other in _possible_sources(change):
            taken = self._taken_out(other)
            if _went_into(taken, self._blocks(change.new)):
                lost += ((block, other.path) for block in taken)
        return lost

    def _taken_out(self, change: Change) -> list[Block]:
        if not change.old:
            return []
        kept = self._blocks(change.new)
        return [block for key, block in self._blocks(change.old).items() if key not in kept]

    def _stance(self, block: Block, text: str) -> Stance:
        return self._stances(block).get(unformatted(text), Stance.CURRENT)

    def _read_stances(self, block: Block) -> dict[str, Stance]:
        """As the block reads on its own."""
        alone = replace(self._note, text=block.source.lstrip(), frontmatter=Frontmatter())
        with reading_deadline():
            claims = claims_of(alone, self._finders)
        return {unformatted(claim.text): claim.stance for claim in reversed(claims)}


def _possible_sources(change: Change) -> list[Change]:
    """A new note may continue any other, and an old one only a note that was deleted."""
    others = [
        other
        for other in change.revision.changes
        if other.old and not (change.old and other.new) and other.path != change.path
        if other.path.endswith(_NOTE_SUFFIXES) or other.old == change.new
    ]
    if renamed := [other for other in others if other.old == change.new]:
        return renamed[:1]
    parts = set(change.path.split("/"))
    name = change.path.rpartition("/")[2]
    others.sort(
        key=lambda other: (
            bool(other.new),
            not f"/{other.path}".endswith(f"/{name}"),
            -len(parts.intersection(other.path.split("/"))),
        )
    )
    return others[:_MAX_OTHER_NOTES]


def _went_into(taken: list[Block], blocks: dict[str, Block]) -> bool:
    """Half of the smaller side is on the other too: its blocks, or else its code spans."""

    def spans(side: list[Block]) -> set[str]:
        return {span for block in side for span in block.source.split("`")[1::2]}

    sides = [({b.key for b in taken}, set(blocks)), (spans(taken), spans([*blocks.values()]))]
    return any(old & new and 2 * len(old & new) >= min(len(old), len(new)) for old, new in sides)


def _closeness(old: Block, new: Block) -> tuple[bool, int]:
    return old.key == new.key, len(set(old.text.split()) & set(new.text.split()))
