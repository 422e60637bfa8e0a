"""A stated value against the one literal that code or configuration gives the name."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.filetypes import Standing, standing, stem
from verifier.kinds.value.fields import ValueFields
from verifier.lazy_regex import lazy
from verifier.masking import mask
from verifier.model import Claim
from verifier.reading.mentions.shapes import is_distinctive
from verifier.repo.history.file_versions import edits
from verifier.repo.history.log import Change
from verifier.repo.outline.literals import Setting, meaning, settings
from verifier.repo.outline.shapes import Sort
from verifier.repo.timeline import last_break
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.observation import (
    NO_REFERENCE,
    Observation,
    broken,
    different,
    present,
    uncertain,
)

_MAX_FILES = 40
_MAX_VERSIONS = 30
_CREDENTIAL = lazy(r"(?i)(?:secret|passw(?:or)?d|pwd|token|key|credentials?|dsn)$")


def observe(claims: Sequence[Claim[ValueFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[ValueFields], context: Context) -> Observation:
    found = _settings_meant(claim, context)
    literals = [setting.literal for setting in found if setting.literal is not None]
    if not literals or any(_is_secret(claim.target, literal) for literal in literals):
        return NO_REFERENCE
    if len(literals) < len(found) or len(set(map(meaning, literals))) > 1:
        places = ", ".join(setting.place for setting in found[:3])
        return uncertain("ambiguous", f"has no single value: see {places}")
    stated, setting, actual = claim.fields.literal, found[0], literals[0]
    if meaning(stated) == meaning(actual):
        return present(setting.place, f"is {actual} in {setting.place}")
    firm = claim.fields.firm
    if change := _last_held(stated, setting, context):
        held = held_when_written(claim, context, 0, change.revision)
        message = f"changed from {stated} to {actual} ({setting.place})"
        return broken(
            "changed",
            message,
            change.revision,
            firm=firm or held,
            suggestion=actual,
            looked=(setting.place,),
        )
    if type(meaning(stated)) is not type(meaning(actual)):
        return NO_REFERENCE  # "`retries` is `int`"
    message = f"is {actual} in {setting.place}, not {stated}"
    may_override = claim.fields.is_default and setting.definition.sort is Sort.KEY
    firm = firm and _is_fixed(setting) and not may_override
    return different(message, actual, firm=firm)


def _settings_meant(claim: Claim[ValueFields], context: Context) -> list[Setting]:
    *owners, name = claim.target.split(".")
    repository = context.repo
    files = [p for p in repository.names.files_with(name) if standing(p) <= Standing.CONFIG]
    named = [p for p in files if any(f"/{p}".endswith(f"/{near}") for near in claim.near)]
    # A word such as `timeout` means something else in every file.
    may_be_anywhere = (owners or is_distinctive(name) or name.isupper()) and len(
        files
    ) <= _MAX_FILES
    for paths in (named, files if may_be_anywhere else []):
        found = [setting for path in paths for setting in settings(repository.code, name, path)]
        if found := [s for s in found if not owners or _belongs(s, owners[-1])]:
            return found
    return []


def _belongs(setting: Setting, owner: str) -> bool:
    """`settings.port` may be the `port` of a class `Settings`, or of a file settings.py."""
    return owner.lower() in (setting.definition.owner.lower(), stem(setting.path).lower())


def _is_secret(name: str, literal: str) -> bool:
    """The evidence would copy it from the repository into reports."""
    pair = f"{name} = {literal}"
    return mask(pair) != pair or bool(_CREDENTIAL.search(name))


def _is_fixed(setting: Setting) -> bool:
    """Not a mere starting value, and not a sample."""
    definition = setting.definition
    is_sample = any(word in setting.path for word in ("example", "sample", "template"))
    return not is_sample and (definition.sort is Sort.KEY or definition.name.isupper())


def _last_held(stated: str, setting: Setting, context: Context) -> Change | None:
    """The change that ended the last stretch in which the setting had the stated value."""
    repository, name = context.repo, setting.definition.name
    touching = set(repository.names.changes_removing(name))
    changes = [change for change in edits(repository.history, setting.path) if change in touching]

    def holds(path: str, blob: str) -> bool:
        found = settings(repository.code, name, path, blob)
        literals = [s.literal for s in found if s.definition.owner == setting.definition.owner]
        return bool(literals) and all(x and meaning(x) == meaning(stated) for x in literals)

    ended = last_break(changes[:_MAX_VERSIONS], holds)
    return ended.change if ended else None
