"""Gives each claim and problem the id that it had in the last result.

A new one is named by its text and place. After that its id, and the dismissal and log entries that
hang on the id, follow that very occurrence through edits of the note.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product

from verifier.audit.entries import CheckedNote, ClaimEntry, Dismissal, ProblemEntry
from verifier.audit.recall import Past
from verifier.audit.store import Store
from verifier.identity import stable_id
from verifier.lazy_regex import lazy
from verifier.memory.wording import index_at, likeness, unformatted
from verifier.model import BlockSeen

_ALIKE = 0.3  # of their words, for a sentence elsewhere in the note to be the old one reworded
_MOST_PAIRS = 2500  # compared for one reference; more are paired in their order
_NUMBER = lazy(r"\d[\d,]*")


@dataclass(slots=True, eq=False)
class _Occurrence:
    entry: ClaimEntry | ProblemEntry
    file: str  # for a new one, the note that it may continue
    what: str  # a claim's text, or a problem's message without its numbers
    kind: str
    sentence: str | None  # None for a problem
    block: str | None
    place: range  # the blocks of the earlier version that its own block is, or replaces


def keep_ids(notes: Sequence[CheckedNote], past: Past, dismissals: Mapping[str, Dismissal]) -> None:
    """Changes the ids in `notes`."""
    edited: list[CheckedNote] = []
    settled: list[CheckedNote] = []
    for note in notes:
        (settled if past.has_its_ids(note) else edited).append(note)
    if not edited:
        return
    old: list[_Occurrence] = []
    for file in sorted(({note["file"] for note in edited} | past.gone) & past.reported):
        if result := past.last_result(file):
            old += _occurrences(result, file, past.blocks_before(file), None)
    new: list[_Occurrence] = []
    for note in edited:
        source = past.predecessors.get(note["file"], note["file"])
        today = past.blocks_today(note["file"])
        new += _occurrences(note, source, today, _places(past.blocks_before(source), today))
    kept = {after: before.entry["id"] for before, after in _pairs(old, new)}

    taken = {entry["id"] for note in settled for entry in _entries(note)}
    taken.update(each.entry["id"] for each in old)
    dormant = {(d["text"], d.get("block")): id for id, d in dismissals.items() if id not in taken}
    for each in new:
        id = kept.get(each)
        if id is None:
            name = each.entry.get("text") or each.kind
            id = dormant.pop((str(name), each.block), each.entry["id"])
            while id in taken:
                id = stable_id(id)
            taken.add(id)
        each.entry["id"] = id


def move_dismissals(store: Store, notes: Sequence[CheckedNote], past: Past) -> None:
    """Each says where its finding stands now, and can find it again after an absence."""
    dismissals: dict[str, Dismissal] = store.items("dismissals")
    for note in notes if dismissals else ():
        if own := [entry for entry in _entries(note) if entry["id"] in dismissals]:
            blocks = past.blocks_today(note["file"])
            first_lines = [block.line for block in blocks]
            for entry in own:
                block = blocks[index_at(first_lines, entry["line"])].key if blocks else ""
                place = {"file": note["file"], "line": entry["line"], "block": block}
                store.put("dismissals", entry["id"], {**dismissals[entry["id"]], **place})


def _entries(note: CheckedNote) -> list[ClaimEntry | ProblemEntry]:
    return [*note["claims"], *note["problems"]]


def _occurrences(
    note: CheckedNote, file: str, blocks: Sequence[BlockSeen], places: Sequence[range] | None
) -> Iterator[_Occurrence]:
    first_lines = [block.line for block in blocks]

    def where(line: int) -> tuple[str | None, range]:
        if not blocks:  # format 1 kept none, so the line number is all that there is to go by
            return None, range(-line, 1 - line)
        index = index_at(first_lines, line)
        own = range(index, index + 1) if places is None else range(-line, 1 - line)
        return blocks[index].key, places[index] if places else own

    for claim in note["claims"]:
        what, sentence = unformatted(claim["text"]), claim["detail"]["sentence"]
        yield _Occurrence(claim, file, what, claim["kind"], sentence, *where(claim["line"]))
    for problem in note["problems"]:
        what = _NUMBER.sub("", problem["message"])
        yield _Occurrence(problem, file, what, problem["code"], None, *where(problem["line"]))


def _places(before: Sequence[BlockSeen], today: Sequence[BlockSeen]) -> list[range]:
    old, new = [block.key for block in before], [block.key for block in today]
    if not old or old == new:
        return [range(index, index + 1) for index in range(len(old))]
    places: list[range] = []
    for step, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if step == "equal":
            places += (range(index, index + 1) for index in range(start, end))
        else:
            places += [range(start, end)] * (last - first)
    return places


def _pairs(
    old: Sequence[_Occurrence], new: Sequence[_Occurrence]
) -> Iterator[tuple[_Occurrence, _Occurrence]]:
    """Each occurrence is in one pair at most, the surest first."""
    paired: set[_Occurrence] = set()
    # A problem's id already says what it is about. So does that of a claim in format 1.
    by_id = {each.entry["id"]: each for each in old if each.sentence is None or not each.block}
    steps: list[tuple[Callable[[_Occurrence], Hashable], _Pairing]] = [
        (lambda each: each.entry["id"] if each.entry["id"] in by_id else each, zip),
        (lambda each: (each.file, each.what, each.kind, each.block, each.place), zip),
        (lambda each: (each.file, each.what, each.block, each.place), zip),
        (lambda each: (each.file, each.what, each.block), zip),
        (lambda each: (each.file, each.what), _reworded),
        (lambda each: each if each.sentence is None else (each.what, each.block), zip),
    ]
    for key, pairing in steps:
        groups: dict[Hashable, tuple[list[_Occurrence], ...]] = defaultdict(lambda: ([], []))
        for side, occurrences in enumerate((old, new)):
            for each in occurrences:
                if each not in paired:
                    groups[key(each)][side].append(each)
        for before, after in groups.values():
            for pair in pairing(before, after):
                if paired.isdisjoint(pair):
                    paired.update(pair)
                    yield pair


_Pairing = Callable[
    [list[_Occurrence], list[_Occurrence]], Iterable[tuple[_Occurrence, _Occurrence]]
]


def _reworded(
    old: list[_Occurrence], new: list[_Occurrence]
) -> Iterable[tuple[_Occurrence, _Occurrence]]:
    """In the same place, or else in much the same words."""
    many = len(old) * len(new) > _MOST_PAIRS
    ranked = []
    for before, after in zip(old, new, strict=False) if many else product(old, new):
        in_place = before.place.start in after.place
        if before.sentence is None or after.sentence is None:
            alike = float(before.entry["line"] == after.entry["line"] == 1)  # the whole note's
        else:
            alike = likeness(before.sentence, after.sentence, besides=before.what)
        if in_place or alike >= _ALIKE:
            ranked.append(((alike, in_place, before.kind == after.kind), (before, after)))
    return [pair for _, pair in sorted(ranked, key=lambda each: each[0], reverse=True)]
