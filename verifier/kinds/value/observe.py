"""A stated value against the one literal that code or configuration gives the name."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verifier.filetypes import Standing, standing, stem
from verifier.kinds.value import line_number, signature
from verifier.masking import mask
from verifier.model import Claim, Evidence
from verifier.reading.mentions.shapes import is_distinctive
from verifier.repo.history.file_versions import edits
from verifier.repo.history.log import Change
from verifier.repo.outline.literals import Setting, meaning, settings
from verifier.repo.outline.shapes import Sort
from verifier.resolve.context import Context
from verifier.verdict import facts, judgement
from verifier.verdict.judgement import NO_REFERENCE

_MAX_FILES = 40
_MAX_VERSIONS = 30
_CREDENTIAL = re.compile(r"(?i)(?:secret|passw(?:or)?d|pwd|token|key|credentials?|dsn)$")


def check(claims: Sequence[Claim], context: Context) -> list[Evidence]:
    return [_check_one(claim, context) for claim in claims]


def _check_one(claim: Claim, context: Context) -> Evidence:
    if "parameters" in claim.detail:
        return signature.check_one(claim, context)
    if "first" in claim.detail:
        return line_number.check_one(claim, context)
    found = _settings_meant(claim, context)
    literals = [setting.literal for setting in found if setting.literal is not None]
    if not literals or any(_is_secret(claim.target, literal) for literal in literals):
        return NO_REFERENCE
    if len(literals) < len(found) or len(set(map(meaning, literals))) > 1:
        places = ", ".join(setting.place for setting in found[:3])
        return facts.undecided(claim, "ambiguous", f"has no single value: see {places}")
    stated, setting, actual = claim.detail["literal"], found[0], literals[0]
    if meaning(stated) == meaning(actual):
        return facts.agrees(setting.place, f"is {actual} in {setting.place}")
    firm = "firm" in claim.detail
    if change := _last_held(stated, setting, context):
        held = judgement.held_when_written(claim, context, 0, change.revision)
        message = f"changed from {stated} to {actual} ({setting.place})"
        return facts.outdated(
            claim,
            "changed",
            message,
            change.revision,
            sure=firm or held,
            suggestion=actual,
            place=setting.place,
        )
    if type(meaning(stated)) is not type(meaning(actual)):
        return NO_REFERENCE  # "`retries` is `int`"
    message = f"is {actual} in {setting.place}, not {stated}"
    may_override = "default" in claim.detail and setting.definition.sort is Sort.KEY
    firm = firm and _is_fixed(setting) and not may_override
    return facts.differs(claim, message, actual, firm=firm)


def _settings_meant(claim: Claim, context: Context) -> list[Setting]:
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
    touching = set(repository.names.losses(name))
    changes = [change for change in edits(repository.history, setting.path) if change in touching]
    for change in changes[:_MAX_VERSIONS]:
        before = settings(repository.code, name, change.path, change.old)
        literals = [s.literal for s in before if s.definition.owner == setting.definition.owner]
        if literals and all(each and meaning(each) == meaning(stated) for each in literals):
            return change
    return None
