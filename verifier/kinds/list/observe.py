"""A list against the group of which it named every member."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from verifier.filetypes import base_name
from verifier.kinds.list.fields import Shape
from verifier.kinds.list.readings import ListClaim, Reading, readings
from verifier.reading.nouns import NUMBER_WORDS, folded, words_in
from verifier.repo.timeline import Files, Timeline
from verifier.resolve.context import Context
from verifier.resolve.groups.group import is_dated_by_its_file, written_at
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present

_FEWEST = 3
_SHARE = 0.75  # of the listed names must be members
_MAX_NAMED = 5
_NO_LIMIT = "all the only valid supported available possible allowed database db".split()


def observe(claims: Sequence[ListClaim], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: ListClaim, context: Context) -> Observation:
    lacking = []
    for reading in readings(claim, context):
        group, listed, key = reading
        members = set(map(key, group.today))
        if len(members & listed) < max(_FEWEST, _SHARE * len(listed)):
            continue
        if members == listed:
            return present(group.place, f"has all the {group.description}")
        if members < listed:
            return NO_REFERENCE  # what has gone is reported by its name
        lacking.append(reading)
    for reading in lacking:
        if timeline := _when_complete(claim, reading, context):
            return _incomplete(claim, reading, timeline, context)
    return NO_REFERENCE


def _when_complete(claim: ListClaim, reading: Reading, context: Context) -> Timeline | None:
    """A list of several lines is as new as its newest member, whatever its first line's date."""
    (group, listed, key), written = reading, written_at(claim, context)
    if written is None:
        return None
    past, kept = group.past, listed.intersection(map(key, group.today))

    def members(files: Files) -> set[str]:
        return set(map(key, group.members(files)))

    def is_complete(files: Files) -> bool:
        return members(files) <= listed

    step = past.first(lambda files: kept <= members(files), past.step_at(written))
    if is_complete(past.at(step)):
        return Timeline(past.stretch(is_complete, step).end)
    if claim.fields.complete and is_dated_by_its_file(claim, context):
        step = past.first(lambda files: kept <= members(files), 0)
        return past.stretch(is_complete, step) if is_complete(past.at(step)) else None
    return None


def _completed(claim: ListClaim, members: Iterable[str], missing: list[str]) -> str | None:
    """A list on one line with the missing names added, if it spells names as the code does."""
    items, text = claim.fields.items, claim.text
    if claim.fields.shape not in (Shape.INLINE, Shape.WORDS):
        return None
    if not set(items) <= {name for member in members for name in (member, base_name(member))}:
        return None
    mark = "[`\"']*"
    name = rf"({mark}){re.escape(items[-1])}({mark})"
    end = re.search(rf"{re.escape(items[-2])}{mark}(, |,? and |,? or | ?[|/] ?){name}$", text)
    if end is None:
        return None
    joint, opening, closing = end.groups()
    if "|" in joint and not opening:
        closing = ""  # `a|b|c` is one code span
    *others, last = (opening + each + closing for each in (items[-1], *missing))
    between = ", " if joint.strip(", ").isalpha() else joint
    added = "".join(between + each for each in others) + joint + last
    return text[: end.start(1)] + added + end[3].removeprefix(closing)


def _is_narrowed(claim: ListClaim, description: str) -> bool:
    """ "4 sorting pages" may still be all that sort, though they were once all the pages."""
    label = claim.fields.label
    return len(label) > 1 and label[0] not in (*words_in(description), *_NO_LIMIT, *NUMBER_WORDS)


def _incomplete(
    claim: ListClaim, reading: Reading, timeline: Timeline, context: Context
) -> Observation:
    group, listed, key = reading
    missing = sorted(member for member in group.today if key(member) not in listed)
    if not claim.fields.complete:  # the note may give it a place of its own
        said = folded(context.notes[claim.file].text)
        missing = [member for member in missing if len(key(member)) < 5 or key(member) not in said]
    if not missing:
        return NO_REFERENCE
    names = [member.removeprefix(group.place) or base_name(member) for member in missing]
    more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
    verb = {Shape.BLOCK: "opens a list that lacks", Shape.TREE: "is drawn without"}
    message = f"{verb.get(claim.fields.shape, 'lacks')} {', '.join(names[:_MAX_NAMED])}{more}"
    return broken(
        "incomplete",
        f"{message} ({group.description}), having fallen behind",
        timeline.end,
        timeline.born,
        firm=claim.fields.complete and not _is_narrowed(claim, group.description),
        suggestion=None if more else _completed(claim, group.today, names),
        looked=(group.description,),
    )
