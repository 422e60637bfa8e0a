"""Files, folders and globs in the repository."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from verifier.checks import judgement, symbol
from verifier.checks.context import Context
from verifier.checks.judgement import NO_REFERENCE, Break
from verifier.checks.locate import PLACEHOLDER, is_pattern, joined, tidy
from verifier.checks.meaning import Meaning, NotePaths
from verifier.checks.outside_path import within_repository
from verifier.extract.braces import expand
from verifier.extract.names import has_extension, is_distinctive
from verifier.filetypes import CODE_EXTENSIONS, Standing, extension, is_sample, parent, standing
from verifier.model import Claim, Evidence, Verdict
from verifier.repo.places import Departure, ancestors

_MAX_FILES_READ = 20
_WORST_FIRST = (Verdict.STALE, Verdict.SUSPECT, Verdict.IGNORED, Verdict.UNKNOWN, Verdict.FRESH)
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
        self.repository = context.repo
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
        if meaning is None and (found := self._by_fixed_part(claim, path)):
            return found
        if meaning is None:
            return self._unmatched(claim, path)
        if meaning.exists and self._climbs_out(claim):
            message = f"leads out of the repository; there is {meaning.path}"
            return Evidence(Verdict.SUSPECT, "phantom", message, suggestion=meaning.path)
        if meaning.exists:
            return judgement.holds(claim, meaning.path, f"exists: {meaning.path}")
        if (
            self._is_ignored(meaning.path)
            or self.places.held_ignored_files(meaning.path)
            or (not meaning.exact and self._is_overlooked(claim, path))
        ):
            return _ignored_file(claim)
        return self._behind_portal(claim, meaning.path) or self._gone(claim, path, meaning)

    def _by_fixed_part(self, claim: Claim, path: str) -> Evidence | None:
        """`api/handlers/<name>.py` still says that `api/handlers/` exists."""
        placeholder = PLACEHOLDER.search(path)
        folder = parent(path[: placeholder.start()]) if placeholder else ""
        meaning = self.paths.meaning(claim, f"{folder}/") if "/" in folder else None
        if meaning is None or self._is_overlooked(claim, path):
            return None
        if meaning.exists:
            return judgement.holds(claim, meaning.path, f"its folder exists: {meaning.path}")
        return replace(self._gone(claim, f"{folder}/", meaning), replacement=None)

    def _climbs_out(self, claim: Claim) -> bool:
        home = self.paths.home if claim.detail.get("form") == "link" else None
        return home is not None and joined(home, tidy(claim.target)).startswith("../")

    def _is_made_at_run_time(self, name: str, meaning: Meaning) -> bool:
        """A bare name that the code still spells out, and that git only held as a sample."""
        plain_folder = self.places.is_folder(meaning.path) and name.rstrip("/").isalpha()
        if extension(name) in CODE_EXTENSIONS or is_pattern(name) or plain_folder:
            return False
        names, name = self.repository.names, tidy(name)
        files = [path for path in names.files_with(name) if standing(path) is Standing.SOURCE]
        spelt = any(names.in_file(name, path) for path in files[:_MAX_FILES_READ])
        return spelt or (is_sample(meaning.path) and not self.places.is_folder(meaning.path))

    def _is_rooted(self, claim: Claim) -> bool:
        """An entry of a tree, under a folder that the repository has or had."""
        above = claim.detail.get("parent", "")
        return any(
            any(self.context.locator.ending_in(p)) for p in (above, above.partition("/")[2]) if p
        )

    def _gone(self, claim: Claim, path: str, meaning: Meaning) -> Evidence:
        left = self.places.departure(meaning.path)
        held = judgement.held_when_written(claim, self.context, left.born, left.revision)
        shaped = has_extension(path) or path.endswith("/") or claim.detail.get("form") != "loose"
        shaped = shaped and claim.detail.get("form") != "label"
        placed = "/" in tidy(path).strip("/") or is_distinctive(path)
        placed = (placed or self._is_rooted(claim)) and not path.startswith("$")
        if not meaning.exact and "/" not in tidy(path) and self._is_made_at_run_time(path, meaning):
            return judgement.unknown(
                claim, "run-time-file", "is a file that the program reads or writes"
            )
        if is_pattern(path):
            found = Break("no-match", "matches nothing any more", left.revision, left.born)
        else:
            found = self._departure(claim, path, meaning.path, left)
        telling = placed or has_extension(path)  # any project may have had a `tools/` somewhere
        source = extension(path) in CODE_EXTENSIONS and judgement.is_stated(claim)
        ours = (meaning.exact or placed or source or (held and telling)) and (
            shaped or (meaning.exact and (held or placed))
        )
        return judgement.broken(
            claim, self.context, replace(found, ours=ours, looked=(meaning.path,))
        )

    def _departure(self, claim: Claim, written: str, path: str, left: Departure) -> Break:
        if left.successor is None:
            subject = "" if tidy(written) == path else f"{path} "
            return Break("removed", f"{subject}removed", left.revision, left.born)
        successor = left.successor + "/" * self.places.is_folder(left.successor)
        replacement = self._rewritten(claim, path, left.successor) if left.certain else None
        message = f"moved to {successor}"
        return Break("moved", message, left.revision, left.born, True, successor, replacement)

    def _rewritten(self, claim: Claim, old: str, new: str) -> str | None:
        """The claim's text with the new path, in the manner in which the old one was written."""
        text = claim.target
        if (
            "parent" in claim.detail
            or "within" in claim.detail
            or "line" in claim.detail
            or text != claim.text
        ):
            return None
        if " " in new or not new.isascii() or claim.detail.get("folder") or "{" in text:
            return None
        slash, bare = "/" * text.endswith("/"), text.rstrip("/")
        home = self.paths.home if claim.detail.get("form") in ("link", "import") else None
        if home is not None and joined(home, bare) == old:
            relative = posixpath.relpath(f"/{new}", f"/{home}")
            dot = bare.startswith("./") and not relative.startswith("../")
            return "./" * dot + relative + slash
        for start in ("", "./"):
            if bare == start + old:
                return start + new + slash
        left_out = old.removesuffix(bare)
        if left_out.endswith("/") and new.startswith(left_out):
            return new.removeprefix(left_out) + slash
        return new + slash if left_out.endswith("/") and bare != old and "/" in bare else None

    def _unmatched(self, claim: Claim, path: str) -> Evidence:
        form = claim.detail.get("form")
        if _DOTTED_NAME.fullmatch(path) and form not in ("link", "tree"):
            as_symbol = symbol.check_one(claim, self.context)  # `response.json`
            if as_symbol.verdict is Verdict.FRESH and symbol.is_spelt_out(path, self.context):
                return as_symbol
        if not (has_extension(path) or path.endswith("/") or form in ("link", "import")):
            return _ignored_file(claim) if self._is_overlooked(claim, path) else NO_REFERENCE
        if PLACEHOLDER.search(claim.detail.get("parent", "") + path) and judgement.is_stated(claim):
            return Evidence(Verdict.IGNORED, "example", "is a pattern with a placeholder")
        if self._is_overlooked(claim, path):
            return _ignored_file(claim)
        other = self.context.locator.in_other_case(path)
        if other and (has_extension(path) or "/" in path.strip("/")):
            found = judgement.unknown(claim, "letter-case", f"differs in letter case from {other}")
            if found.reason == "letter-case":
                return replace(found, verdict=Verdict.SUSPECT, suggestion=other)
        return self._behind_portal(claim, tidy(path)) or judgement.never_seen(claim)

    def _is_overlooked(self, claim: Claim, path: str) -> bool:
        """Whether git would ignore the path as written, from any folder that it may start in."""
        above = claim.detail.get("parent") or claim.detail.get("folder", "")
        root, _, rest = above.partition("/")
        if "parent" in claim.detail and not self.places.is_folder(root):
            above = rest  # the project's name, which the ignore file may list as its binary
        bases = ["", above, rest, *self.context.locator.folders_of(claim.near)]
        if claim.detail.get("form") in ("link", "import") and self.paths.home:
            bases.append(self.paths.home)
        candidates = {joined(base, tidy(path)).replace("*", "x") for base in bases}
        return any(self._is_ignored(p) for p in candidates if not p.startswith(".."))

    def _is_ignored(self, path: str) -> bool:
        """By the repository's rules, or by the user's own, which show as a file that git omits."""
        if self.places.is_ignored(path):
            return True
        reachable = self.repository.on_disk and self.places.portals.isdisjoint(ancestors(path))
        if (
            not reachable
            or self.places.exists(path)
            or self.places.is_folder(path)
            or self.context.locator.in_other_case(path)
        ):
            return False
        return self.context.on_disk(self.repository.top / path)

    def _behind_portal(self, claim: Claim, path: str) -> Evidence | None:
        portal = next((p for p in ancestors(path) if p in self.places.portals), None)
        if portal is None:
            return None
        return judgement.unknown(claim, "elsewhere", f"lies behind the submodule or link {portal}")


def _ignored_file(claim: Claim) -> Evidence:
    return judgement.unknown(claim, "ignored-file", "is generated or ignored by git")


def _worst(answers: list[Evidence]) -> Evidence:
    worst = min(answers, key=lambda answer: _WORST_FIRST.index(answer.verdict))
    if len(answers) > 1 and worst.suggestion:
        folder = parent(worst.suggestion.rstrip("/")) + "/"
        return replace(worst, message=f"moved to {folder}", suggestion=folder, replacement=None)
    return worst
