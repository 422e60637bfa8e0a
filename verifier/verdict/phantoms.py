"""References that never held: worth a look when those around them do hold."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from verifier.filetypes import CODE_EXTENSIONS, base_name, extension, parent
from verifier.kinds.symbol.homes import homes_of
from verifier.model import Claim, Evidence, Kind, Stance, Verdict
from verifier.reading.mentions.shapes import has_extension, is_distinctive
from verifier.resolve.context import Context
from verifier.resolve.paths import is_pattern, tidy
from verifier.verdict import judgement
from verifier.verdict.judgement import NEVER_SEEN

_NEARBY_LINES = 2
_MAX_NEIGHBOURS = 40
_MAX_LOOKALIKES = 30
_TELLING = 7  # characters; shorter endings are `_KEY`, `_URL` and their like
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")
_MAY_BE_MEANT = (Stance.CURRENT, Stance.DOUBTFUL, Stance.EXAMPLE)


def review(claims: Sequence[Claim], answers: list[Evidence], context: Context) -> list[Evidence]:
    order = sorted(range(len(claims)), key=lambda index: claims[index].line)
    lines = [claims[index].line for index in order]
    reviewed = list(answers)
    for index, (claim, answer) in enumerate(zip(claims, answers, strict=True)):
        if answer.reason != NEVER_SEEN:
            continue
        first = bisect_left(lines, claim.line - _NEARBY_LINES)
        last = min(bisect_right(lines, claim.line + _NEARBY_LINES), first + _MAX_NEIGHBOURS)
        peers = [i for i in order[first:last] if i != index and claims[i].kind is claim.kind]
        reviewed[index] = _reviewed(claim, answer, [answers[i] for i in peers], context)
    return reviewed


def _reviewed(claim: Claim, answer: Evidence, peers: list[Evidence], context: Context) -> Evidence:
    if claim.excused or claim.stance not in _MAY_BE_MEANT:
        return judgement.ignored(claim) if claim.stance is Stance.EXAMPLE else answer
    lookalike = _lookalike(claim, context) if claim.kind is Kind.SYMBOL else None
    if not (lookalike or (claim.stance is Stance.CURRENT and _is_expected(claim, peers, context))):
        return judgement.ignored(claim) if claim.stance is Stance.EXAMPLE else answer
    if _is_unmerged(claim, context):
        return Evidence(Verdict.UNKNOWN, "unmerged", "exists only on another branch")
    message = judgement.NOWHERE + (f"; there is {lookalike}" if lookalike else "")
    return Evidence(Verdict.SUSPECT, "phantom", message, suggestion=lookalike)


def _is_expected(claim: Claim, peers: list[Evidence], context: Context) -> bool:
    """Whether its place or its company says that it should be in this repository."""
    holding = [peer for peer in peers if peer.found_at or peer.broke_at]
    in_company = len(holding) > max(1, sum(peer.reason == NEVER_SEEN for peer in peers))
    if claim.kind is Kind.PATH:
        return _is_expected_path(claim, bool(holding), in_company, context)
    if claim.kind is Kind.SYMBOL:
        defined = any(peer.broke_at or ":" in (peer.found_at or "") for peer in holding)
        return _is_expected_symbol(claim, in_company and defined, context)
    if claim.kind is Kind.FLAG:
        return "program" in claim.detail
    return claim.kind is Kind.COMMAND or in_company or _has_a_cousin(claim.target, context)


def _is_expected_path(claim: Claim, any_holds: bool, in_company: bool, context: Context) -> bool:
    path = tidy(f"{claim.detail.get('parent', '')}/{claim.target}").lstrip("/")
    if claim.detail.get("form") in ("link", "import"):
        tracked = context.repo.inside(context.notes[claim.file].path) is not None
        return tracked and has_extension(path)
    housed = bool(parent(path) and any(context.locator.ending_in(parent(path))))
    whole = has_extension(path) or "parent" in claim.detail or any_holds
    source_file = extension(path) in CODE_EXTENSIONS or not context.repo.history.complete
    if is_pattern(path):
        return False
    return (housed and whole) or (in_company and source_file) or _is_misplaced(path, context)


def _is_misplaced(path: str, context: Context) -> bool:
    """A source file of that name is here, and the path starts in a folder that is here too."""
    places, top = context.repo.places, path.partition("/")[0]
    twins = filter(places.exists, places.named(base_name(path)))
    return extension(path) in CODE_EXTENSIONS and top in places.folders and any(twins)


def _is_expected_symbol(claim: Claim, in_company: bool, context: Context) -> bool:
    qualifier, _, name = claim.target.rpartition(".")
    if not is_distinctive(name) or context.repo.names.sighting(name):
        return False
    owner = qualifier.rpartition(".")[2] or claim.detail.get("subject", "")
    owner = claim.detail.get("file", owner)
    ours = (owner[:1].isupper() or has_extension(owner)) and bool(homes_of(owner, context))
    return ours or (in_company and not qualifier)


def _has_a_cousin(variable: str, context: Context) -> bool:
    """The code has a longer name, or one that ends alike: `USE_CACHE` for `ENABLE_CACHE`."""
    if context.repo.code.words.spellings(f"{variable}_"):
        return True
    ending = "_" + variable.rpartition("_")[2]
    others = context.repo.code.words.spellings("", ending) if len(ending) > _TELLING else []
    return any(word.isupper() for word in others)


def _lookalike(claim: Claim, context: Context) -> str | None:
    """A defined name that the note's name is a shortening of: `MaxSize` for `MaxUploadSize`."""
    name, parts = claim.target, _PART.findall(claim.target)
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


def _is_unmerged(claim: Claim, context: Context) -> bool:
    work = context.repo.unmerged
    if claim.kind is Kind.PATH:
        name = base_name(tidy(claim.target))
        return any(f"/{name}/" in f"/{path}/" for path in work.by_path)
    word = claim.target.split()[-1].rpartition(".")[2]
    return bool(context.repo.unmerged_words.holding(word))
