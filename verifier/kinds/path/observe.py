"""Files, folders and globs in the repository."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from verifier.filetypes import parent
from verifier.kinds.path import untracked
from verifier.kinds.path.former import observe_former
from verifier.kinds.path.on_host import within_repository
from verifier.kinds.path.referent import NotePaths, Referent
from verifier.kinds.path.unseen import never_seen
from verifier.lazy_regex import lazy
from verifier.memory import skills
from verifier.model import Claim, Form, Kind
from verifier.reading.fields import PathClaim, SymbolFields
from verifier.reading.mentions.braces import expand
from verifier.reading.mentions.shapes import has_extension
from verifier.repo.index.paths import ancestors
from verifier.resolve.context import Context
from verifier.resolve.names import is_spelt_out
from verifier.resolve.observation import (
    NO_REFERENCE,
    Observation,
    State,
    different,
    placeholder,
    present,
    uncertain,
)
from verifier.resolve.paths import PLACEHOLDER, joined, tidy

_SELECTOR = lazy(r"\.[a-z]\w*(?:-+\w+)+|\.[a-z]+(?:[A-Z][a-z]+)+")
_DOTTED_NAME = lazy(r"\w+(?:\.\w+)+")


def observe(claims: Sequence[PathClaim], context: Context) -> list[Observation]:
    answers: list[Observation] = []
    for _, group in groupby(claims, key=lambda claim: claim.file):
        of_note = list(group)
        answers += map(_Observer(of_note, context).observe, of_note)
    return [_with_configuration(*pair, context) for pair in zip(claims, answers, strict=True)]


def _with_configuration(claim: PathClaim, seen: Observation, context: Context) -> Observation:
    """Only a draft's verdict turns on it, so the search is spared for other notes."""
    missing = seen.state in (State.ABSENT, State.BROKEN) and not seen.suggestion
    if not (missing and context.notes[claim.file].is_draft):
        return seen
    return replace(seen, named_in=untracked.configuration_naming(claim.target, context))


class _Observer:
    def __init__(self, claims: list[PathClaim], context: Context) -> None:
        self.context = context
        self.path_index = context.repo.path_index
        self.paths = NotePaths(claims, context, context.repo, context.locator)
        self.listed = {(c.line, c.fields.whole) for c in claims if c.fields.whole}
        self._lists: dict[tuple[int, str], list[Observation]] = {}

    def observe(self, claim: PathClaim) -> Observation:
        """A brace list is reported whole when its members agree, and else member by member."""
        whole = claim.fields.whole or claim.target
        key = (claim.line, whole)
        if key not in self.listed:
            return _worst([self._one(claim, path) for path in expand(whole)])
        if key not in self._lists:
            self._lists[key] = [self._one(claim, path) for path in expand(whole)]
        answers = self._lists[key]
        by_member = any(a.is_present for a in answers) and any(a.is_broken for a in answers)
        if by_member != bool(claim.fields.whole):
            return NO_REFERENCE
        return self._one(claim, claim.target) if by_member else _worst(answers)

    def _one(self, claim: PathClaim, written: str) -> Observation:
        path = within_repository(written, self.context) or skills.from_folder(written)
        if tidy(path).strip("./*") == "":
            return NO_REFERENCE
        if (
            path[0] == "/"
            and not has_extension(path)
            and not self.path_index.exists(path.strip("/"))
        ):
            return NO_REFERENCE  # a route or a slash command
        referent = self.paths.referent(claim, path)
        if referent is None:
            return self._by_fixed_part(claim, path) or replace(
                self._unmatched(claim, path), rival=self._as_name(claim, path)
            )
        if not referent.exists:
            return self._gone(claim, path, referent)
        if self._climbs_out(claim):
            message = f"leads out of the repository; there is {referent.path}"
            return different(message, referent.path, reason="phantom")
        namesake = referent.path != tidy(path) and self.context.locator.ending_in(path).gone
        return present(referent.path, f"exists: {referent.path}", leftover=bool(namesake))

    def _climbs_out(self, claim: PathClaim) -> bool:
        home = self.paths.home if claim.form is Form.LINK else None
        return home is not None and joined(home, tidy(claim.target)).startswith("../")

    def _gone(self, claim: PathClaim, path: str, referent: Referent) -> Observation:
        if untracked.left_git_only(claim, self.context, path, referent):
            return untracked.IGNORED_FILE
        found = self._behind_portal(referent.path) or observe_former(
            claim, self.context, path, referent
        )
        if found.suggestion and self.paths.is_one_of_several(claim, path, referent):
            message = f"{referent.path} {found.message}"
            return replace(found, message=message, suggestion=None, replacement=None)
        return found

    def _by_fixed_part(self, claim: PathClaim, path: str) -> Observation | None:
        """`api/handlers/<name>.py` still says that `api/handlers/` exists."""
        placeholder = PLACEHOLDER.search(path)
        folder = parent(path[: placeholder.start()]) if placeholder else ""
        referent = self.paths.referent(claim, f"{folder}/") if "/" in folder else None
        if referent is None or untracked.would_be_ignored(claim, self.context, path):
            return None
        if referent.exists:
            return present(referent.path, f"its folder exists: {referent.path}")
        return replace(self._gone(claim, f"{folder}/", referent), replacement=None)

    def _as_name(self, claim: PathClaim, path: str) -> Claim | None:
        """`response.json` may be a method, and `.cart-row` a style class or a member."""
        dotted = _DOTTED_NAME.fullmatch(path) and claim.form not in (Form.LINK, Form.TREE)
        if not (_SELECTOR.fullmatch(path) or (dotted and is_spelt_out(path, self.context))):
            return None
        as_read: Claim = claim
        return replace(
            as_read,
            kind=Kind.SYMBOL,
            observer="symbol",
            target=path.lstrip("."),
            fields=SymbolFields(),
        )

    def _unmatched(self, claim: PathClaim, path: str) -> Observation:
        context = self.context
        shaped = has_extension(path) or path.endswith("/") or claim.form.is_link
        patterned = PLACEHOLDER.search((claim.fields.parent or "") + path) or path[0] == "["
        if shaped and patterned and claim.form.is_stated:
            return placeholder("example", "is a pattern with a placeholder")
        if untracked.would_be_ignored(claim, context, path):
            return untracked.IGNORED_FILE
        if not shaped:
            return NO_REFERENCE
        other = context.locator.in_other_case(path)
        if other and (has_extension(path) or "/" in path.strip("/")):
            return different(f"differs in letter case from {other}", other, reason="letter-case")
        return self._behind_portal(tidy(path)) or never_seen(claim, context)

    def _behind_portal(self, path: str) -> Observation | None:
        portal = next((p for p in ancestors(path) if p in self.path_index.portals), None)
        if portal is None:
            return None
        return uncertain("elsewhere", f"lies behind the submodule or link {portal}")


def _worst(answers: list[Observation]) -> Observation:
    worst = min(answers, key=lambda answer: (not answer.is_broken, answer.state.value))
    if len(answers) > 1 and worst.suggestion:
        folder = parent(worst.suggestion.rstrip("/")) + "/"
        return replace(worst, message=f"moved to {folder}", suggestion=folder, replacement=None)
    return worst
