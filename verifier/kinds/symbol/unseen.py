"""A name that never was in the repository: is there reason to expect it here?"""

from __future__ import annotations

from verifier.kinds.symbol.homes import homes_of
from verifier.lazy_regex import lazy
from verifier.model import Kind
from verifier.reading.fields import SymbolClaim
from verifier.reading.mentions.shapes import has_extension, is_distinctive
from verifier.resolve.context import Context
from verifier.resolve.names import is_on_other_branch
from verifier.resolve.observation import Expected, Observation, absent

_MAX_LOOKALIKES = 30
_TELLING = 7  # characters; shorter endings are `_KEY`, `_URL` and their like
_PART = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")


def never_seen(claim: SymbolClaim, context: Context) -> Observation:
    if not claim.form.is_stated:
        return absent()
    if claim.kind is Kind.ENV:
        cousin = _has_a_cousin(claim.target, context)
        expected, lookalike = Expected.ALWAYS if cousin else Expected.IN_COMPANY, None
    else:
        expected, lookalike = _expected(claim, context), _lookalike(claim.target, context)
    if expected is Expected.NEVER and not lookalike:
        return absent()
    return absent(expected, lookalike, is_on_other_branch(claim.target.rpartition(".")[2], context))


def _expected(claim: SymbolClaim, context: Context) -> Expected:
    qualifier, _, name = claim.target.rpartition(".")
    if not is_distinctive(name) or context.repo.names.sighting(name):
        return Expected.NEVER
    owner = claim.fields.file or qualifier.rpartition(".")[2] or claim.fields.subject
    if (owner[:1].isupper() or has_extension(owner)) and homes_of(owner, context):
        return Expected.ALWAYS
    return Expected.NEVER if qualifier else Expected.AMONG_DEFINITIONS


def _has_a_cousin(variable: str, context: Context) -> bool:
    """The code has a longer name, or one that ends alike: `USE_CACHE` for `ENABLE_CACHE`."""
    if context.repo.code.words.spellings(f"{variable}_"):
        return True
    ending = "_" + variable.rpartition("_")[2]
    others = context.repo.code.words.spellings("", ending) if len(ending) > _TELLING else []
    return any(word.isupper() for word in others)


def _lookalike(name: str, context: Context) -> str | None:
    """A defined name that the note's name is a shortening of: `MaxSize` for `MaxUploadSize`."""
    parts = _PART.findall(name)
    if not name.isidentifier() or name.isupper() or len(parts) < 2:
        return None
    names = context.repo.names
    head = name[: name.rindex(parts[-1])]
    longer = names.code.words.spellings(name) + names.code.words.spellings(head, parts[-1])
    for word in sorted(set(longer) - {name}, key=lambda word: (len(word), word))[:_MAX_LOOKALIKES]:
        found = names.sighting(word) if len(_PART.findall(word)) <= len(parts) + 2 else None
        if found and found.definition and not found.definition.owner:
            return word
    return None
