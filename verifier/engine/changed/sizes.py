"""A number that gave the size of what the passage names: a file's lines, a folder's entries.

That the number matched when it was written shows what it meant.
"""

from __future__ import annotations

import re
from functools import partial

from verifier.engine.changed.loss import Loss
from verifier.engine.changed.subjects import Subject, whole_file
from verifier.engine.changed.terms import NUMBER, Term
from verifier.filetypes import base_name, stem
from verifier.lazy_regex import lazy
from verifier.memory import words
from verifier.model import Kind, Result
from verifier.resolve.context import Context
from verifier.resolve.groups.folders import Folders, is_scaffolding

_SCORE = 0.5
_FEWEST_LINES, _FEWEST_ENTRIES = 40, 4  # a smaller number matches by chance
_MISCOUNTED = 0.03  # of a file's lines
_OUTGROWN = 0.2
_ENTRIES = "files folders directories modules"
_REACH = 30  # characters between the name and the number
_NUMBER = lazy(r"(?<![\w.:#/,-])(?<!line )\d{1,3}(?:,?\d{3})?(?![\w%/]|[.,:-]\d|-)")


def outgrown(result: Result, text: str, since: float, context: Context) -> Loss | None:
    claim, path = result.claim, (result.evidence.found_at or "").partition(":")[0].rstrip("/")
    if claim.kind is not Kind.PATH and not (claim.kind is Kind.SYMBOL and stem(path) == claim.text):
        return None
    before, _, after = text.partition(claim.text)
    near = f"{' '.join(before.split())[-_REACH:]} {' '.join(after.split())[:_REACH]}"
    numbers = [n for n in _NUMBER.findall(near) if n in _NUMBER.findall(text)]
    if not (path and numbers):
        return None
    measure = _entries if context.repo.path_index.is_folder(path) else _lines
    if measure is _lines:  # "200)" is a status, and "200 LOC" a size
        numbers = [number for number in numbers if re.search(rf"{number}\+? ?[^\W\d]", near)]
    elif not _stems(f"{_ENTRIES} {base_name(path)}") & _stems(near):
        return None  # it counts something else
    return measure(path, numbers, since, context)


def _lines(path: str, numbers: list[str], since: float, context: Context) -> Loss | None:
    numbers = [number for number in numbers if _amount(number) >= _FEWEST_LINES]
    subject = whole_file(path, since, context) if numbers else None
    if subject is None:
        return None
    then, now = (context.repo.code.content(path, b).count(b"\n") for b in subject.blobs)
    for number in numbers:
        stated = _amount(number)
        if abs(stated - then) <= _MISCOUNTED * then and abs(stated - now) > _OUTGROWN * stated:
            return _loss(subject, number, now, "lines")
    return None


def _entries(folder: str, numbers: list[str], since: float, context: Context) -> Loss | None:
    numbers = [number for number in numbers if _amount(number) >= _FEWEST_ENTRIES]
    if not numbers:
        return None
    folders = context.shared(Folders)
    for what, is_folder in (("files", False), ("folders", True)):
        group = folders.children(folder, what, partial(_is_entry, is_folder))
        then = set(group.members(group.past.at(group.past.step_at(since))))
        if str(len(then)) in numbers and len(group.today) != len(then):
            differing = tuple(then.symmetric_difference(group.today))
            changes = [
                change
                for path in folders.below(folder)
                if path.startswith(differing)
                for change in context.repo.history.arrivals_and_departures(path)
                if change.revision.id and change.revision.time > since
            ]
            changes.sort(key=lambda change: change.revision.age)
            if each_once := tuple({change.revision: change for change in changes}.values()):
                subject = Subject(None, group.place, None, each_once)
                return _loss(subject, str(len(then)), len(group.today), what)
    return None


def _is_entry(is_folder: bool, member: str) -> bool:
    return member.endswith("/") == is_folder and not is_scaffolding(member)


def _stems(text: str) -> set[str]:
    return set(map(words.stem, words.parts(text)))


def _amount(number: str) -> int:
    return int(number.replace(",", ""))


def _loss(subject: Subject, number: str, now: int, what: str) -> Loss:
    lost, happened = {number: Term(NUMBER, number)}, f"went from {number} to {now} {what}"
    return Loss(subject, lost, False, _SCORE, happened, str(now), is_size=True)
