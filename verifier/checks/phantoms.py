"""References that never held: worth a look when those around them do hold."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from verifier.checks import judgement
from verifier.checks.context import Context
from verifier.checks.judgement import NEVER_SEEN
from verifier.checks.locate import is_pattern, tidy
from verifier.checks.subject import homes_of
from verifier.extract.names import has_extension, is_distinctive
from verifier.filetypes import base_name, parent
from verifier.model import Claim, Evidence, Kind, Stance, Verdict

_NEARBY_LINES = 2
_MAX_NEIGHBOURS = 40
_MAX_LOOKALIKES = 30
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
    """Whether its place and its company say that it should be in this repository."""
    holding = sum(peer.found_at is not None or peer.broke_at is not None for peer in peers)
    company = holding >= 2 and not any(peer.reason == NEVER_SEEN for peer in peers)
    listed = claim.sentence.lstrip("`*").startswith(claim.text)
    if claim.kind is Kind.PATH:
        path = tidy(f"{claim.detail.get('parent', '')}/{claim.target}").lstrip("/")
        if claim.detail.get("form") in ("link", "import"):
            return (
                has_extension(path)
                and context.repo.inside(context.notes[claim.file].path) is not None
            )
        housed = bool(parent(path) and any(context.locator.ending_in(parent(path))))
        whole = has_extension(path) or "parent" in claim.detail or holding >= 1
        blind = not context.repo.history.complete
        return not is_pattern(path) and ((housed and whole) or (company and blind))
    if claim.kind is Kind.COMMAND:
        return True
    if claim.kind is Kind.FLAG:
        return "program" in claim.detail
    name = claim.target.rpartition(".")[2]
    if claim.kind is Kind.ENV:
        return company
    defined = sum(":" in (peer.found_at or "") or peer.broke_at is not None for peer in peers)
    owner = claim.target.rpartition(".")[0].rpartition(".")[2] or claim.detail.get("subject", "")
    if owner[:1].isupper() and is_distinctive(name) and homes_of(owner, context):
        return (listed or "." in claim.target) and context.repo.names.sighting(name) is None
    return company and listed and defined >= 1 and is_distinctive(name) and "." not in claim.target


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
