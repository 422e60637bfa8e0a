"""A duration, a size or a number of things beside a constant's name, in the note's own unit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

import msgspec

from verifier.filetypes import Standing, is_sample, standing
from verifier.kinds.value.find import is_asserted
from verifier.kinds.value.units import UNIT, Amount, amounts, evaluated, in_unit
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Claim, Kind
from verifier.reading.mention import Mention, if_vaguely_foreign
from verifier.reading.mentions.shapes import is_distinctive
from verifier.reading.nouns import NUMBER_WORDS
from verifier.repo.history.past import Past
from verifier.repo.outline.literals import expressions
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present
from verifier.resolve.stretch import stretch_when_written

_SPELT = {"a": 1, "an": 1, **{word: n for n, word in enumerate(NUMBER_WORDS) if n}}
_NUMBER = rf"(?<![\w.,–~-])(?P<number>\d{{1,9}}(?:\.\d{{1,3}})?|(?:{'|'.join(_SPELT)})(?=[ -]))"
_QUANTITY = lazy(rf"{_NUMBER}[ -]?(?P<unit>{UNIT})\b(?!/)")
# "3 times (`MAX_RETRIES`)": without a unit, only a constant that follows at once is meant.
_PLAIN = lazy(
    rf"{_NUMBER}(?<!\ba)(?<!\ban)(?! {UNIT}\b)(?P<unit>)"
    r"(?=(?: [a-z]+){0,3}(?: \(|,? \(?(?:see|per|set by) )`(?:\w+\.)?[A-Z][A-Z\d_]+`)"
)
_NAME = r"(?:\w{1,40}\.)?(?P<name>[A-Za-z_]\w{3,60})"
_NAME_BEFORE = lazy(
    rf"`{_NAME}`\**(?:[ (,:=|—–*-]|\b(?:is|of|to|set|currently|defaults?)\b){{1,12}}$", re.ASCII
)
_NAME_AFTER = lazy(
    rf"\**(?: [a-z]+){{0,3}}?(?:,(?= see| per| set))? \(?"
    rf"(?:(?:see|via|per|configurable via|set by) )?`{_NAME}`",
    re.ASCII,
)
_MAX_FILES = 20


class QuantityFields(msgspec.Struct, frozen=True):
    number: str
    unit: str


def find(passage: Passage) -> Iterator[Mention]:
    text = passage.text
    if passage.style is Style.FENCE or not passage.code:
        return
    for match in (*_QUANTITY.finditer(text), *_PLAIN.finditer(text)):
        start, end = match.span()
        before = _NAME_BEFORE.search(text, max(0, start - 130), start) if match["unit"] else None
        named = before or _NAME_AFTER.match(text, end)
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
    number = claim.fields.number
    stated = amounts(Fraction(_SPELT.get(number, number)), unit)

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
    is_article = number in ("a", "an")  # its unit would need a plural
    corrected = claim.text.replace(number, figure, 1) if figure and not is_article else None
    path, (expression, *_) = next(iter(given.items()))
    message = f"no longer holds: {name} is {expression.rstrip(',; ')} in {path}"
    return broken(
        "quantity-changed", message, stretch.end, stretch.born, suggestion=corrected, looked=(path,)
    )
