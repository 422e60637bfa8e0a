"""A thing said to be missing against what has arrived since."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.kinds.absence import readings
from verifier.kinds.absence.facilities import facility_called
from verifier.kinds.absence.features import Features, is_code, is_named_exactly
from verifier.kinds.absence.fields import Wording
from verifier.kinds.absence.readings import AbsenceClaim
from verifier.model import Role
from verifier.repo.timeline import Timeline
from verifier.resolve.context import Context
from verifier.resolve.dates import may_be_older
from verifier.resolve.groups.folders import Folders
from verifier.resolve.groups.group import Group, written_at
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present, uncertain

_MAX_WORDS = 4
_STATE = set("session user data result token item message record entry value response row".split())


def observe(claims: Sequence[AbsenceClaim], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: AbsenceClaim, context: Context) -> Observation:
    thing, wording = claim.fields.thing, claim.fields.wording
    if wording is Wording.TASK and context.notes[claim.file].role is Role.SKILL:
        return NO_REFERENCE  # its boxes are ticked anew on each use
    if thing.name:
        group = None if wording is Wording.BARE else readings.of_name(claim, context)
        return _of_group(claim, group, context) if group else NO_REFERENCE
    claim = readings.with_leading_folder(claim, context)
    if facility := facility_called(claim.fields.thing.words):
        if facility.what == "code" and wording is not Wording.PENDING:
            return NO_REFERENCE  # "no code in titles"
        group = readings.of_facility(facility, claim, context)
        return _of_group(claim, group, context) if group else NO_REFERENCE
    return NO_REFERENCE if wording is Wording.BARE else _of_feature(claim, context)


def _when_empty(claim: AbsenceClaim, group: Group, context: Context) -> Timeline | None:
    past, written = group.past, written_at(claim, context)
    if written is None:
        return None
    step = past.step_at(written)
    if step < past.last and not group.members(past.at(step)):
        return Timeline(past.stretch(lambda files: not group.members(files), step).end)
    return None


def _of_group(claim: AbsenceClaim, group: Group, context: Context) -> Observation:
    is_task, name = claim.fields.wording is Wording.TASK, claim.fields.thing.name
    if not group.today:
        is_plain = not (is_task or claim.fields.scope or claim.fields.wording is Wording.BARE)
        message = f"holds: a search for {name or group.what} finds nothing"
        return present(group.place, message) if is_plain and not name else NO_REFERENCE
    timeline = _when_empty(claim, group, context)
    if timeline is None and claim.fields.wording is Wording.PENDING and group.past.last:
        first = group.past.stretch(lambda files: not group.members(files), 0)
        timeline = first if first.end and may_be_older(claim, context, first.end) else None
    found = _witness(group, timeline)
    if timeline is None:
        message = f"may mean something other than {found}, which was there when this was written"
        return uncertain("predates", message) if name and not is_task else NO_REFERENCE
    # "[ ] `a.py` with retries" may ask for more than the file.
    is_remark = (claim.fields.wording is Wording.BARE and claim.near) or (
        is_task and name and claim.text.lstrip("`").startswith(name)
    )
    return _arrived(claim, f"it arrived with {found}", timeline, not is_remark, group.description)


def _witness(group: Group, timeline: Timeline | None) -> str:
    """If possible, a file of the commit that the report names."""
    changed = {c.path for c in timeline.end.changes} if timeline and timeline.end else set()
    return min(group.today, key=lambda path: (path not in changed, len(path), path))


def _arrived(
    claim: AbsenceClaim, evidence: str, timeline: Timeline, firm: bool, looked: str
) -> Observation:
    if claim.fields.wording is Wording.TASK:
        outcome = "has been done" if firm else "may have been done"
    else:
        outcome = "no longer holds" if firm else "may no longer hold"
    return broken("arrived", f"{outcome}: {evidence}", timeline.end, firm=firm, looked=(looked,))


def _is_about_a_run(claim: AbsenceClaim) -> bool:
    """In "`register` (no session yet)" the program lacks it at that moment, not the project."""
    words = claim.fields.thing.words
    is_aside = f"({claim.text}" in claim.sentence and len(words) == 1
    return claim.text.lower().startswith("no ") and (is_aside or _STATE.issuperset(words))


def _of_feature(claim: AbsenceClaim, context: Context) -> Observation:
    """New code of that name is one witness, and a commit that says it adds it another. It takes
    both, unless the note says "yet" and the code has that very name."""
    fields = claim.fields
    words = (*fields.thing.words, *fields.scope.words)
    if fields.scope.name or len(words) > _MAX_WORDS or _is_about_a_run(claim):
        return NO_REFERENCE
    features = context.shared(Features)
    paths = list(filter(is_code, features.files_named(words)))
    group = Group("./", "code", Folders(context.repo).past_of(paths), sorted)
    timeline = _when_empty(claim, group, context) if group.today else None
    if timeline is None and (group.today or len(words) < 2):
        return NO_REFERENCE  # the note knew of it and means more; or one word is too little
    announced = features.announcements(words)
    if announced and announced[-1].time <= (written_at(claim, context) or context.now.timestamp()):
        return NO_REFERENCE
    looked = f"the names of files, and the subjects of commits, for {' '.join(words)}"
    is_exact = any(is_named_exactly(path, words) for path in group.today)
    if fields.wording is Wording.STATED and not is_exact:
        return NO_REFERENCE  # "there is no reason" is about no feature
    if timeline:
        is_telling = is_exact or len(words) > 1  # "edit" is in the name of many a file
        firm = is_telling if announced else is_exact and fields.wording is Wording.PENDING
        return _arrived(
            claim, f"it arrived with {_witness(group, timeline)}", timeline, firm, looked
        )
    if announced:
        return _arrived(claim, "its arrival is announced", Timeline(announced[-1]), False, looked)
    return NO_REFERENCE
