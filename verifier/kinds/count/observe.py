"""A count against the group that had this many members when the line was written."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verifier.kinds.count import readings
from verifier.kinds.count.fields import Bound, CountFields
from verifier.kinds.count.readings import CountClaim
from verifier.lazy_regex import lazy
from verifier.model import Role
from verifier.reading.nouns import NUMBER_WORDS, words_in
from verifier.reading.stance.reports import stands_in_a_report
from verifier.repo.timeline import SAME_WORK, Files, Timeline
from verifier.resolve.context import Context
from verifier.resolve.groups.group import Group, is_dated_by_its_file, written_at
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present

_CLOSE = 0.1  # how near "about 40" must have been
_FAR = 0.25  # and how far off it must be now
_OUTCOME = lazy(r"(?i)\b(?:pass(?:ed|ing)?|green|failures?)\b")
_LEAST_RUN = 20  # tests
_DRIFT = 0.03
_MAX_STEPS = 3  # tried on either side of the line's date


class _Match(NamedTuple):
    group: Group
    timeline: Timeline


def observe(claims: Sequence[CountClaim], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: CountClaim, context: Context) -> Observation:
    for read in (readings.placed, readings.unplaced):
        groups = [group for group in read(claim, context) if group.today]
        for group in groups:
            if _describes(claim.fields, len(group.today)):
                return present(group.place, f"matches the {_tally(group)}")
        if not groups:
            continue
        if matches := _matches(claim, groups, context, placed=read is readings.placed):
            return _changed(claim, matches, context)
        if groups[0].what == "tests" and claim.fields.number >= _LEAST_RUN:
            return NO_REFERENCE if _is_record(claim, context) else _drifted(claim, groups, context)
    return NO_REFERENCE


def _is_record(claim: CountClaim, context: Context) -> bool:
    """A note on one piece of work gives the figures of its day, and a test run's most of all."""
    note = context.notes[claim.file]
    if note.role is Role.INSTRUCTIONS:
        return False
    return bool(_OUTCOME.search(claim.sentence)) or stands_in_a_report(note, claim.line)


def _describes(fields: CountFields, actual: int) -> bool:
    """Closely enough to show that this group was meant."""
    if fields.bound is Bound.AT_LEAST:
        return fields.number <= actual <= fields.number * (1 + _FAR)
    slack = _CLOSE * fields.number if fields.bound is Bound.ABOUT else 0
    return abs(actual - fields.number) <= slack


def _allows(fields: CountFields, actual: int) -> bool:
    if fields.bound is Bound.AT_LEAST:
        return actual >= fields.number
    slack = max(1, _FAR * fields.number) if fields.bound is Bound.ABOUT else 0
    return abs(actual - fields.number) <= slack


def _matches(
    claim: CountClaim, groups: list[Group], context: Context, placed: bool
) -> list[_Match]:
    """The groups that it described when written. Failing that, a placed count may have been saved
    just before its commit, or be older than its file's date."""
    fields, written = claim.fields, written_at(claim, context)
    if written is None:
        return []
    offsets = [0]
    if is_dated_by_its_file(claim, context):
        offsets += [*range(1, _MAX_STEPS + 1), *(range(-1, -_MAX_STEPS - 1, -1) if placed else ())]
    for offset in offsets:
        found = []
        for group in groups:
            past = group.past
            step = past.step_at(written) + offset
            if not 0 < step <= min(past.last - 1, past.step_at(written + SAME_WORK)):
                continue
            if _describes(fields, len(group.members(past.at(step)))):
                if _allows(fields, len(group.today)):
                    return []
                found.append(_Match(group, _stretch(fields, group, step)))
        if found:
            return found
    return []


def _stretch(fields: CountFields, group: Group, step: int) -> Timeline:
    return group.past.stretch(lambda files: _allows(fields, len(group.members(files))), step)


def _changed(claim: CountClaim, matches: list[_Match], context: Context) -> Observation:
    fields, (group, timeline) = claim.fields, matches[0]
    actual = len(group.today)
    corrected = claim.text.replace(fields.numeral, _spelt(actual, fields.numeral), 1)
    agreed = all(len(match.group.today) == actual for match in matches)
    certain = agreed and actual > 1 and fields.bound is Bound.EXACT and not fields.itemised
    certain = certain and not (group.what == "tests" and group.place.endswith("/"))  # see _drifted
    # Of "three report skills", nothing shows that a fourth skill is for reports too.
    certain = certain and set(fields.words[:-1]) <= set(words_in(group.description))
    return broken(
        "count-changed",
        f"is now {actual} ({group.description}), having first changed",
        timeline.end,
        timeline.born,
        firm=not _is_record(claim, context),
        suggestion=corrected if agreed else None,
        replacement=corrected if certain else None,
        looked=(*dict.fromkeys(match.group.description for match in matches), group.place),
    )


def _drifted(claim: CountClaim, groups: list[Group], context: Context) -> Observation:
    """A runner counts each parameter of a test, so its figure is only near that of the source."""
    fields, written = claim.fields, written_at(claim, context)
    if written is None or fields.bound is Bound.AT_LEAST:
        return NO_REFERENCE
    steps = {group: group.past.step_at(written) for group in groups}
    then = {group: len(group.members(group.past.at(step))) for group, step in steps.items()}
    group = min(groups, key=lambda group: abs(then[group] - fields.number))
    slack = fields.number * (_DRIFT if fields.bound is Bound.EXACT else _FAR)

    def is_as_then(files: Files) -> bool:
        return abs(len(group.members(files)) - then[group]) <= slack

    if not 1 - _FAR <= then[group] / fields.number <= 1 + _CLOSE or is_as_then(group.past.today):
        return NO_REFERENCE
    message = f"is probably out of date: the {_tally(group)} were {then[group]}, and first drifted"
    end = group.past.stretch(is_as_then, steps[group]).end
    return broken("count-changed", message, end, firm=False, looked=(group.description,))


def _tally(group: Group) -> str:
    return f"{len(group.today)} {group.description}"


def _spelt(number: int, like: str) -> str:
    if like.isalpha() and number < len(NUMBER_WORDS):
        return NUMBER_WORDS[number].title() if like[0].isupper() else NUMBER_WORDS[number]
    return f"{number:,}" if "," in like else str(number)
