"""Hands the dates of a note's last version on to today's, block by block."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from verifier.audit.entries import CheckedNote, ClaimEntry
from verifier.identity import line_key, stable_id
from verifier.lazy_regex import lazy
from verifier.memory.wording import Block, blocks_by_line, index_at, recognised, reference_key
from verifier.model import BlockSeen, Note, ReferenceSeen, Stance

_KEPT_TIME = 2  # seconds by which `fix` may move the mtime that it keeps
# A line number gets no verdict of its own until it has moved, but needs its date by then.
_LINE_NUMBER = lazy(r"(?<![\w./@-])[\w./@-]++(?::L?|#L)\d+(?:[-–]L?\d+)?", re.ASCII)


def followed(
    today: Mapping[int, Block],
    *,
    known: Mapping[str, BlockSeen],
    lost: Sequence[BlockSeen],
    lines: Mapping[str, float],
    saved: float,
    saved_before: float | None,
    now: float,
) -> list[BlockSeen]:
    """A new block is as old as the file, but may hold any reference of the blocks just lost.

    `lines` is what a record of format 1 knows instead of blocks.
    """
    references: dict[str, list[ReferenceSeen]] = {}
    for old in lost:
        for key, each in old.references.items():
            references.setdefault(key, []).extend(each)
    wordings = {old.prose: old.worded for old in lost}
    frames = {old.frame for old in lost}
    time_was_kept = saved_before is not None and saved <= saved_before + _KEPT_TIME
    edited = now if time_was_kept else saved

    def follow(line: int, block: Block) -> BlockSeen:
        if block.key in known:
            return known[block.key]._replace(line=line)
        since = saved
        if lines:
            own = (lines.get(line_key(each), saved) for each in block.source.split("\n"))
            since = min(saved, max(own))
        worded = min(since, wordings.get(block.prose, since))
        corrected = edited if block.frame in frames else None
        keys = (block.key, block.prose, block.frame)
        return BlockSeen(*keys, line, since, worded, references, corrected)

    return [follow(line, block) for line, block in today.items()]


def with_references(
    blocks: Sequence[BlockSeen], note: Note, claims: Sequence[ClaimEntry]
) -> list[BlockSeen]:
    """Once a note is checked, each block keeps the references that it turned out to hold."""
    first_lines = [block.line for block in blocks]
    found = [(claim["line"], claim["text"], claim["detail"]["stance"]) for claim in claims]
    if ":" in note.text or "#L" in note.text:
        for line, block in blocks_by_line(note.text).items():
            found += ((line, text, Stance.CURRENT) for text in _LINE_NUMBER.findall(block.source))
    held: list[dict[str, list[ReferenceSeen]]] = [{} for _ in blocks]
    for line, text, stance in found if blocks else ():
        index = index_at(first_lines, line)
        seen = recognised(blocks[index], text, stance)
        namesakes = held[index].setdefault(reference_key(text), [])
        if seen not in namesakes:
            namesakes.append(seen)
    return [
        block._replace(references=own, corrected_at=None)
        for block, own in zip(blocks, held, strict=True)
    ]


def of_claims(result: CheckedNote | None) -> list[BlockSeen]:
    """A record of format 1 has no blocks, but its result gives each claim's date."""
    found = []
    for claim in result["claims"] if result else ():
        detail = claim["detail"]
        if detail["written_source"] != "heading":
            since = datetime.fromisoformat(detail["written"]).timestamp()
            references = {reference_key(claim["text"]): [ReferenceSeen(detail["stance"], since)]}
            found.append(BlockSeen(claim["id"], "", "", claim["line"], since, since, references))
    return found


def giver(lost: Mapping[str, Sequence[BlockSeen]], today: Mapping[int, Block]) -> str | None:
    """The note that a new one continues: half of the smaller side, in blocks or in references,
    is on the other too."""
    if not lost:
        return None
    keys = {block.key for block in today.values()}
    spans = {reference_key(s) for block in today.values() for s in block.source.split("`")[1::2]}

    def shared(file: str) -> int:
        old_keys = {block.key for block in lost[file]}
        old_spans = {key for block in lost[file] for key in block.references}
        return sum(
            len(old & new)
            for old, new in ((old_keys, keys), (old_spans, spans))
            if 2 * len(old & new) >= min(len(old), len(new))
        )

    best = max(lost, key=shared)
    return best if shared(best) else None


def stamp(blocks: Sequence[BlockSeen], saved: float) -> str:
    """Changes with every date that is not simply the file's own. Empty if there is none."""
    facts: list[object] = [(b.key, b.since, b.worded) for b in blocks if b.worded != saved]
    facts += [(b.key, b.corrected_at) for b in blocks if b.corrected_at]
    # New blocks share one mapping.
    for block in {id(block.references): block for block in blocks}.values():
        facts += [
            (block.key, key, seen)
            for key, each in block.references.items()
            for seen in each
            if seen.corrected or seen.since != block.since
        ]
    return stable_id(repr(facts)) if facts else ""
