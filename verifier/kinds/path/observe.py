"""Files, folders and globs in the repository."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from verifier.filetypes import parent
from verifier.kinds.path import untracked
from verifier.kinds.path.former import departed
from verifier.kinds.path.on_host import within_repository
from verifier.kinds.path.referent import Meaning, NotePaths
from verifier.kinds.symbol import observe as symbol
from verifier.model import Claim, Evidence, Kind, Stance, Verdict
from verifier.reading.mentions.braces import expand
from verifier.reading.mentions.shapes import has_extension
from verifier.repo.index.paths import ancestors
from verifier.resolve.context import Context
from verifier.resolve.paths import PLACEHOLDER, joined, tidy
from verifier.verdict import judgement
from verifier.verdict.judgement import NO_REFERENCE

_WORST_FIRST = (Verdict.STALE, Verdict.SUSPECT, Verdict.IGNORED, Verdict.UNKNOWN, Verdict.FRESH)
_SELECTOR = re.compile(r"\.[a-z]\w*(?:-+\w+)+|\.[a-z]+(?:[A-Z][a-z]+)+")
_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)+")


def check(claims: Sequence[Claim], context: Context) -> list[Evidence]:
    answers: list[Evidence] = []
    for _, group in groupby(claims, key=lambda claim: claim.file):
        of_note = list(group)
        answers += map(_Checker(of_note, context).check, of_note)
    return answers


class _Checker:
    def __init__(self, claims: list[Claim], context: Context) -> None:
        self.context = context
        self.places = context.repo.places
        self.paths = NotePaths(claims, context, context.repo, context.locator)
        self.listed = {(c.line, c.detail["whole"]) for c in claims if "whole" in c.detail}
        self._lists: dict[tuple[int, str], list[Evidence]] = {}

    def check(self, claim: Claim) -> Evidence:
        """A brace list is reported whole when its members agree, and else member by member."""
        whole = claim.detail.get("whole", claim.target)
        key = (claim.line, whole)
        if key not in self.listed:
            return _worst([self._one(claim, path) for path in expand(whole)])
        if key not in self._lists:
            self._lists[key] = [self._one(claim, path) for path in expand(whole)]
        answers = self._lists[key]
        verdicts = {answer.verdict for answer in answers}
        by_member = Verdict.FRESH in verdicts and Verdict.STALE in verdicts
        if by_member != ("whole" in claim.detail):
            return NO_REFERENCE
        return self._one(claim, claim.target) if by_member else _worst(answers)

    def _one(self, claim: Claim, written: str) -> Evidence:
        path = within_repository(written, self.context) or written
        if tidy(path).strip("./*") == "":
            return NO_REFERENCE
        if path[0] == "/" and not has_extension(path) and not self.places.exists(path.strip("/")):
            return NO_REFERENCE  # a route or a slash command
        meaning = self.paths.meaning(claim, path)
        if meaning is None:
            return self._by_fixed_part(claim, path) or self._unmatched(claim, path)
        if not meaning.exists:
            return self._gone(claim, path, meaning)
        namesake = meaning.path != tidy(path) and self.context.locator.ending_in(path).gone
        if claim.stance is Stance.HISTORY and namesake:
            return judgement.ignored(claim)  # the story may be about the former one
        if self._climbs_out(claim):
            message = f"leads out of the repository; there is {meaning.path}"
            return Evidence(Verdict.SUSPECT, "phantom", message, suggestion=meaning.path)
        return judgement.holds(claim, meaning.path, f"exists: {meaning.path}")

    def _climbs_out(self, claim: Claim) -> bool:
        home = self.paths.home if claim.detail.get("form") == "link" else None
        return home is not None and joined(home, tidy(claim.target)).startswith("../")

    def _gone(self, claim: Claim, path: str, meaning: Meaning) -> Evidence:
        if untracked.left_git_only(claim, self.context, path, meaning):
            return untracked.evidence(claim)
        return self._behind_portal(claim, meaning.path) or departed(
            claim, self.context, path, meaning
        )

    def _by_fixed_part(self, claim: Claim, path: str) -> Evidence | None:
        """`api/handlers/<name>.py` still says that `api/handlers/` exists."""
        placeholder = PLACEHOLDER.search(path)
        folder = parent(path[: placeholder.start()]) if placeholder else ""
        meaning = self.paths.meaning(claim, f"{folder}/") if "/" in folder else None
        if meaning is None or untracked.would_be_ignored(claim, self.context, path):
            return None
        if meaning.exists:
            return judgement.holds(claim, meaning.path, f"its folder exists: {meaning.path}")
        return replace(self._gone(claim, f"{folder}/", meaning), replacement=None)

    def _unmatched(self, claim: Claim, path: str) -> Evidence:
        context, form = self.context, claim.detail.get("form")
        dotted = _DOTTED_NAME.fullmatch(path) and form not in ("link", "tree")
        if dotted and symbol.is_spelt_out(path, context):  # `response.json`
            as_symbol = symbol.check_one(claim, context)
            if as_symbol.verdict is Verdict.FRESH:
                return as_symbol
        if _SELECTOR.fullmatch(path):  # a style class, or a member without its owner
            as_class = symbol.check_name(claim, context, path[1:])
            if as_class.verdict in (Verdict.FRESH, Verdict.STALE):
                return replace(as_class, kind=Kind.SYMBOL)
        shaped = has_extension(path) or path.endswith("/") or form in ("link", "import")
        patterned = PLACEHOLDER.search(claim.detail.get("parent", "") + path) or path[0] == "["
        if shaped and patterned and judgement.is_stated(claim):
            return Evidence(Verdict.IGNORED, "example", "is a pattern with a placeholder")
        if untracked.would_be_ignored(claim, context, path):
            return untracked.evidence(claim)
        if not shaped:
            return NO_REFERENCE
        other = context.locator.in_other_case(path)
        if other and (has_extension(path) or "/" in path.strip("/")):
            found = judgement.unknown(claim, "letter-case", f"differs in letter case from {other}")
            if found.reason == "letter-case":
                return replace(found, verdict=Verdict.SUSPECT, suggestion=other)
        return self._behind_portal(claim, tidy(path)) or judgement.never_seen(claim)

    def _behind_portal(self, claim: Claim, path: str) -> Evidence | None:
        portal = next((p for p in ancestors(path) if p in self.places.portals), None)
        if portal is None:
            return None
        return judgement.unknown(claim, "elsewhere", f"lies behind the submodule or link {portal}")


def _worst(answers: list[Evidence]) -> Evidence:
    worst = min(answers, key=lambda answer: _WORST_FIRST.index(answer.verdict))
    if len(answers) > 1 and worst.suggestion:
        folder = parent(worst.suggestion.rstrip("/")) + "/"
        return replace(worst, message=f"moved to {folder}", suggestion=folder, replacement=None)
    return worst
