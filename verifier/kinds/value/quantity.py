"""A duration or a size beside a constant's name, in whichever unit the note chose."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from verifier.filetypes import Standing, is_sample, standing
from verifier.kinds.value.find import is_asserted
from verifier.kinds.value.units import UNIT, Amount, amounts, evaluated, in_unit
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Claim, Kind
from verifier.reading.mention import Mention, if_vaguely_foreign
from verifier.reading.mentions.shapes import is_distinctive
from verifier.repo.history.past import Past
from verifier.repo.outline.literals import expressions
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present
from verifier.resolve.stretch import stretch_when_written

_QUANTITY = lazy(
    rf"(?<![\w.,–~-])(?P<number>\d{{1,9}}(?:\.\d{{1,3}})?)[ -]?(?P<unit>{UNIT})\b(?!/)"
)
_NAME = r"(?:\w{1,40}\.)?(?P<name>[A-Za-z_]\w{3,60})"
_NAME_BEFORE = lazy(
    rf"`{_NAME}`\**(?:[ (,:=|—–*-]|\b(?:is|of|to|set|currently|defaults?)\b){{1,12}}$", re.ASCII
)
_NAME_AFTER = lazy(
    rf"\**(?: [a-z]+){{0,3}}? \(?(?:(?:see|via|per|configurable via|set by) )?`{_NAME}`", re.ASCII
)
_MAX_FILES = 20


@dataclass(frozen=True, slots=True)
class QuantityFields:
    number: str
    unit: str


def find(passage: Passage) -> Iterator[Mention]:
    text = passage.text
    if passage.style is Style.FENCE or not passage.code:
        return
    for match in _QUANTITY.finditer(text):
        start, end = match.span()
        named = _NAME_BEFORE.search(text, max(0, start - 130), start) or _NAME_AFTER.match(
            text, end
        )
        if not (named and (is_distinctive(named["name"]) or named["name"].isupper())):
            continue
        if is_asserted(passage, min(start, named.start()), max(end, named.end())):
            fields = QuantityFields(match["number"], match["unit"])
            yield Mention(
                Kind.VALUE, start, end, named["name"], fields, overrules=if_vaguely_foreign
            )


def observe(claims: Sequence[Claim[QuantityFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[QuantityFields], context: Context) -> Observation:
    repository, name, unit = context.repo, claim.target, claim.fields.unit
    holders = [p for p in repository.names.files_with(name) if standing(p) <= Standing.CONFIG]
    if len(holders) > _MAX_FILES:
        return NO_REFERENCE
    given = {
        p: e for p in holders if not is_sample(p) and (e := expressions(repository.code, name, p))
    }
    stated = amounts(Fraction(claim.fields.number), unit)

    def readings(files: Files) -> Iterator[tuple[str, set[Amount]]]:
        for path, blob in files.items():
            for expression in expressions(repository.code, name, path, blob):
                yield from evaluated(expression, name, unit).items()

    def fitting(files: Files) -> list[str]:
        return [taken_as for taken_as, found in readings(files) if found & stated]

    past = Past(repository.history, repository.tree.files, given, edits=True)
    if fitting(past.today):
        path = next(p for p, blob in past.today.items() if fitting({p: blob}))
        return present(path, f"is the value of {name} in {path}")
    stretch = stretch_when_written(claim, context, past, fitting) if given else None
    if stretch is None or not all(evaluated(e, name, unit) for es in given.values() for e in es):
        return NO_REFERENCE
    meant = fitting(stretch.files)[0]
    now = {in_unit(found, unit) for taken_as, found in readings(past.today) if taken_as == meant}
    figure = now.pop() if len(now) == 1 else None
    corrected = claim.text.replace(claim.fields.number, figure, 1) if figure else None
    path, (expression, *_) = next(iter(given.items()))
    message = f"no longer holds: {name} is {expression.rstrip(',; ')} in {path}"
    return broken(
        "quantity-changed", message, stretch.end, stretch.born, suggestion=corrected, looked=(path,)
    )
