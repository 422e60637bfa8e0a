"""`file:line`: is the line that the note meant still at that number?"""

from __future__ import annotations

import re
from collections.abc import Sequence

from verifier.kinds.line_number.fields import LineFields
from verifier.lazy_regex import lazy
from verifier.model import Claim
from verifier.reading.mentions.shapes import is_distinctive
from verifier.repo.code import Code
from verifier.repo.history.file_versions import edits, edits_after
from verifier.repo.history.log import Change
from verifier.repo.lookups import PAST, capped, recording
from verifier.repo.timeline import last_break
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    NO_REFERENCE,
    TOO_COMMON,
    Observation,
    broken,
    different,
    present,
    uncertain,
)

_MAX_VERSIONS = 40
_SLACK = 2  # lines: a note points at a decorator, a comment or the first statement
_CONTEXT = 4  # lines on either side that tell equal lines apart
_NAME = lazy(r"[A-Za-z_]\w{2,}", re.ASCII)
_FILE = lazy(r"[\w./@-]{1,200}+(?::L?|#L)\d[\dL–-]*", re.ASCII)
_NUMBERS = lazy(r"(\d+)(?:([-–]L?)\d+)?$")


def observe(claims: Sequence[Claim[LineFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[LineFields], context: Context) -> Observation:
    """Whether the file exists is a claim of its own."""
    live = context.locator.ending_in(claim.target).live
    files = [claim.target] if claim.target in live else live
    code = context.repo.code
    if len(files) != 1 or not code.content(files[0]):
        return NO_REFERENCE
    path, number = files[0], claim.fields.first
    today, anchors = _lines(code, path, None), _anchors(claim)
    place = f"{path}:{number}"
    if _was_just_corrected(claim, context) and _is_anchored(today, number, anchors):
        return present(place, "has not moved since this was written")
    later = edits_after(context.repo.history, path, context.written(claim).date.timestamp())
    if not _is_anchored(_lines(code, path, later[-1].old) if later else today, number, anchors):
        # The line may be older than its date; the names beside it tell which version it meant.
        with recording() as search:
            later = _back_to_anchor(path, number, anchors, context) or later
        if not later and PAST in search.cut_off and number <= len(today):
            return TOO_COMMON
    if not later:
        if number > len(today):
            message = f"is past the end of {path}, which has {len(today)} lines"
            return different(message, firm=False)
        return present(place, "has not moved since this was written")
    then = _lines(code, path, later[-1].old)
    now = _follow(then, number, today)
    if now == number or (now is None and _is_anchored(today, number, anchors)):
        return present(place, "has not moved since this was written")
    if now is None:
        return uncertain("line-changed", "points at a line that has since changed")
    # The move that ended the last stretch at the stated number.
    moved = last_break(
        later, lambda p, blob: _follow(then, number, _lines(code, p, blob)) == number
    )
    text = _renumbered(claim, now, then, today)
    return broken(
        "line-moved",
        f"moved to {text}",
        moved.change.revision if moved else later[-1].revision,
        firm=_is_anchored(then, number, anchors) and not _is_anchored(today, number, anchors, 0),
        suggestion=text,
        replacement=text,
        looked=(f"{path}:{now}",),
    )


def _was_just_corrected(claim: Claim[LineFields], context: Context) -> bool:
    """Then the number is about the working tree, which may be ahead of every commit."""
    note = context.repo.inside(context.notes[claim.file].path)
    uncommitted = any(path == note for path, _, _ in context.repo.tree.uncommitted)
    return uncommitted and context.written(claim).source == "correction"


def _lines(code: Code, path: str, blob: str | None) -> list[bytes]:
    return [line.strip() for line in code.content(path, blob).removesuffix(b"\n").split(b"\n")]


def _anchors(claim: Claim[LineFields]) -> set[str]:
    """The names in the sentence, other than those of files."""
    sentence = _FILE.sub("", claim.sentence)
    quoted = {span.removesuffix("()") for span in sentence.split("`")[1::2]}
    return {name for name in _NAME.findall(sentence) if is_distinctive(name) or name in quoted}


def _is_anchored(lines: list[bytes], number: int, anchors: set[str], slack: int = _SLACK) -> bool:
    nearby = b" ".join(lines[max(0, number - 1 - slack) : number + slack])
    return not anchors.isdisjoint(_NAME.findall(nearby.decode(errors="replace")))


def _back_to_anchor(path: str, number: int, anchors: set[str], context: Context) -> list[Change]:
    """The edits since a name from the sentence was last defined on exactly that line."""
    code = context.repo.code
    defined = {d.name for d in code.outline(path).definitions if d.name in anchors}
    versions = capped(edits(context.repo.history, path), _MAX_VERSIONS, PAST)
    changes = list(versions) if defined else []
    for count, change in enumerate(changes, 1):
        if _is_anchored(_lines(code, path, change.old), number, defined, 0):
            definitions = code.outline(path, change.old).definitions
            if any(d.name in defined and d.line == number for d in definitions):
                return changes[:count]
    return []


def _follow(then: list[bytes], number: int, now: list[bytes]) -> int | None:
    """Where a line is now, if one place fits clearly best."""
    if number > len(then):
        return None
    if then is now or then == now:
        return number
    offsets = [n for n in range(-_CONTEXT, _CONTEXT + 1) if 0 < number + n <= len(then)]

    def fit(at: int) -> int:
        pairs = ((then[number + n - 1], now[at + n - 1]) for n in offsets if 0 < at + n <= len(now))
        return sum(old == new for old, new in pairs)

    line = then[number - 1]
    ranked = sorted(((fit(at), at) for at, each in enumerate(now, 1) if each == line), reverse=True)
    if len(ranked) == 1 and then.count(line) == 1 and _NAME.search(line.decode(errors="replace")):
        return ranked[0][1]
    tied = len(ranked) > 1 and ranked[0][0] == ranked[1][0]
    return ranked[0][1] if ranked and not tied and 2 * ranked[0][0] > len(offsets) + 1 else None


def _renumbered(claim: Claim[LineFields], first: int, then: list[bytes], today: list[bytes]) -> str:
    numbers = _NUMBERS.search(claim.text)
    assert numbers
    text = f"{claim.text[: numbers.start()]}{first}"
    if not numbers[2]:
        return text
    old_last = claim.fields.last or first
    last = _follow(then, old_last, today)
    if last is None or last < first:
        last = first + old_last - int(numbers[1])
    return f"{text}{numbers[2]}{last}"
