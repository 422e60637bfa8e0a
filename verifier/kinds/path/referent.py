"""Chooses among a path's candidates: what did it mean on the day it was written?"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from verifier.filetypes import Standing, is_archived, parent, standing
from verifier.lazy_regex import lazy
from verifier.memory import skills
from verifier.model import Form, Role
from verifier.reading.fields import PathClaim
from verifier.reading.mentions.shapes import is_distinctive
from verifier.repo.index.paths import ancestors
from verifier.repo.outline.shapes import Outline
from verifier.repo.repository import Repository
from verifier.repo.timeline import SAME_WORK
from verifier.repo.usage import Usage
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.paths import PLACEHOLDER, Locator, is_pattern, joined, tidy

_MAX_HOPS = 10
_MAX_RIVALS = 20
_QUOTED_NAME = lazy(r"`(\w+)[`(]")
# A script that is handed to an interpreter is named from the working folder, not in shorthand.
_RUN = Usage(rb"\b(?:python3?|node|bash|sh|ruby|tsx|php|uv run) ")
_CLEAR_LEAD = 2  # folders more in common with the note's other paths


class Referent(NamedTuple):
    path: str
    exists: bool
    exact: bool = True  # the note gives the whole path, or the folder that it is in


class NotePaths:
    """The paths of one note, which shed light on each other."""

    def __init__(
        self,
        claims: Sequence[PathClaim],
        context: Context,
        repository: Repository,
        locator: Locator,
    ) -> None:
        self._claims = claims
        self._context = context
        self._locator = locator
        self._path_index = repository.path_index
        self._code = repository.code
        self._prefix = repository.prefix.rstrip("/")
        note = context.notes[claims[0].file]
        self.home = repository.inside(note.path.parent)
        self._nested = self.home if note.role is Role.INSTRUCTIONS else None
        skill = skills.folder_of(note)
        self._skill = repository.inside(skill) if skill else None

    def referent(self, claim: PathClaim, path: str) -> Referent | None:
        above = claim.fields.parent
        if not above:
            return self._listed(claim, path) or self._choose(claim, path, self._bases(claim))
        # A tree's root is often the project's own name, which is no folder in it.
        above = PLACEHOLDER.sub("*", above)
        root, _, rest = above.partition("/")
        starts = [above, rest]
        found = [self._choose(claim, f"{s}/{path}".lstrip("/"), self._bases(claim)) for s in starts]
        if self._path_index.is_folder(root):  # or a package that is named like its project
            starts, whole = [above], f"{rest}/{tidy(path)}".lstrip("/")
            found = [
                found[0] or (Referent(whole, True) if self._path_index.exists(whole) else None)
            ]
        if best := max(filter(None, found), key=lambda referent: referent.exists, default=None):
            return best
        live, gone = self._locator.ending_in(path)
        below = self._locator.folders_of(starts)
        if inside := [p for p in live + gone if _is_under(p, below)]:  # trees skip levels
            return Referent(inside[0], inside[0] in live)
        holder = self._locator.ending_in(above)
        return Referent(holder.gone[0], False) if holder.gone and not holder.live else None

    def is_one_of_several(self, claim: PathClaim, path: str, referent: Referent) -> bool:
        """Another former path fits the line as well, and did not end in the same place."""
        if referent.exact or claim.fields.parent:
            return False
        successor, closeness = (
            self._path_index.departure(referent.path).successor,
            self._closeness(referent.path),
        )
        return any(
            self._closeness(other) >= closeness
            and self._held(claim, other)
            and self._path_index.departure(other).successor != successor
            for other in self._locator.ending_in(path).gone[:_MAX_RIVALS]
        )

    def _listed(self, claim: PathClaim, path: str) -> Referent | None:
        """An item under a folder's item, if that folder holds it or did."""
        within = claim.fields.within
        anywhere = "/" in tidy(path) or path.startswith("README")
        if not within or (anywhere and self._path_index.exists(tidy(path))):
            return None
        found = self._choose(claim, within + path, self._bases(claim))
        return found and found._replace(exact=True)

    def _bases(self, claim: PathClaim) -> list[str]:
        """The folders that a path may start from, likeliest first."""
        own = self.home if claim.form.is_link or claim.target[0] == "." else self._nested
        stated = [claim.fields.folder] if claim.fields.folder else []
        scoped = self._locator.folders_of([*stated, *claim.near])
        return [
            *([own] if own else []),
            *([self._skill] if self._skill else []),
            *scoped,
            self._prefix,
            "",
            *([self.home] if self.home else []),
        ]

    def _choose(self, claim: PathClaim, path: str, bases: list[str]) -> Referent | None:
        live, gone = self._locator.ending_in(path)
        exact = self._locator.split(
            () if is_pattern(path) else (joined(b, tidy(path)) for b in bases)
        )
        if exact.live:
            return Referent(exact.live[0], True)
        if not live:
            best = exact.gone[0] if exact.gone else self._likeliest(claim, gone)
            return Referent(best, False, bool(exact.gone)) if best else None
        rival = None if is_pattern(path) else self._vanished_rival(claim, path, bases, live, gone)
        return (
            Referent(rival, False) if rival else Referent(max(live[:50], key=self._closeness), True)
        )

    def _vanished_rival(
        self, claim: PathClaim, path: str, bases: list[str], live: list[str], gone: list[str]
    ) -> str | None:
        """A former path that the line meant, although a namesake exists."""
        in_use = [candidate for candidate in gone if not is_archived(candidate)]
        if in_use and "/" in path and all(map(is_archived, live)):
            return self._likeliest(claim, in_use)
        held = (former for former in gone if self._held(claim, former))
        meant = [former for former in held if not self._knows_move(claim, former, live)]
        in_program = [
            candidate
            for candidate in meant
            if not _in_tests(candidate)
            and ("/" in tidy(path) or self._path_index.departure(candidate).successor not in live)
        ]
        if in_program and "/" in path and all(map(_in_tests, live)):  # tests mirror the old layout
            return self._likeliest(claim, in_program)
        scoped = [base for base in bases if base not in ("", self._prefix, self.home)]
        whole = "/" in path.strip("/") or claim.form in (Form.TREE, Form.TREE_WORD)
        placed = whole or path.endswith("/") or _RUN.occurs(claim.text, claim.sentence.encode())
        for base in bases:
            candidate = joined(base, tidy(path))
            stated = base in scoped and self._is_stated(claim, base)
            if (
                candidate in meant
                and (placed or stated)
                and (whole or base not in scoped or stated)
            ):
                others = [f for f in scoped if f != base and self._is_stated(claim, f)]
                return None if any(_is_under(p, others) for p in live) else candidate
        closest = max(map(self._closeness, live)) if meant else 0
        for candidate in meant:
            moved_on = self._path_index.departure(candidate).successor in live
            lead = self._closeness(candidate) - closest
            named = "/" in candidate and (candidate in self._spelt_out or lead >= _CLEAR_LEAD)
            if self._stood_with_its_neighbours(claim, candidate, live):
                return candidate
            if not moved_on and (
                named
                or self._all_younger(claim, live, candidate)
                or self._held_its_names(claim, candidate, live)
            ):
                return candidate
        return None

    def _knows_move(self, claim: PathClaim, former: str, live: list[str]) -> bool:
        """Its whole top folder went into a new one that the note names, so this is shorthand.
        A drawn tree is no shorthand: it says where things are."""
        if claim.fields.parent is not None:
            return False
        homes = (path.removesuffix(f"/{former}") for path in live if path.endswith(f"/{former}"))
        moved_whole = self._path_index.is_gone(former.partition("/")[0])
        return moved_whole and any(home in self._neighbourhood for home in homes)

    def _stood_with_its_neighbours(self, claim: PathClaim, former: str, live: list[str]) -> bool:
        """Two paths beside it were in the former file's folder, and none is in a namesake's."""
        beside = (path for path in claim.near if path in claim.sentence and "/" not in tidy(path))
        folders = [{*map(parent, chain(*self._locator.ending_in(path)))} for path in beside]
        theirs = [each for each in folders if each.isdisjoint(map(parent, live))]
        return theirs == folders and sum(parent(former) in each for each in theirs) >= 2

    def _held_its_names(self, claim: PathClaim, former: str, live: list[str]) -> bool:
        """The sentence names things that were in the former file, and are in no namesake."""
        deletion = self._code.history.deletion(former)
        if deletion is None:
            return False
        quoted = {word for word in _QUOTED_NAME.findall(claim.sentence) if is_distinctive(word)}
        before = self._code.outline(former, deletion.old) if quoted else Outline()
        own = [word.encode() for word in quoted if before.defining(word)]
        return bool(own) and not any(w in self._code.content(p) for p in live for w in own)

    def _all_younger(self, claim: PathClaim, files: list[str], former: str) -> bool:
        """Namesakes that came after the line cannot be what it meant, unless they continue it."""
        written = self._context.written(claim).date.timestamp() + SAME_WORK
        index = self._path_index
        older = (p for p in self._locator.ending_in(claim.target).gone if p != former)
        younger = all(path in index.files and index.born(path) > written for path in files)
        return younger and not any(index.departure(path).successor in files for path in older)

    def _is_stated(self, claim: PathClaim, folder: str) -> bool:
        """Named as a folder, rather than inferred from a neighbouring file."""
        stated = (claim.fields.folder, *claim.near)
        linked = folder == self.home and claim.form is Form.LINK
        return linked or any(f"/{folder}".endswith(f"/{tidy(path)}") for path in stated if path)

    def _held(self, claim: PathClaim, path: str) -> bool:
        born, end = self._path_index.born(path), self._path_index.left_in(path)
        return held_when_written(claim, self._context, born, end)

    def _likeliest(self, claim: PathClaim, gone: list[str]) -> str | None:
        def rank(path: str) -> tuple[bool, int, int]:
            end = self._path_index.left_in(path)
            held = self._held(claim, path)
            closeness = self._closeness(path) if held and not is_pattern(claim.target) else 0
            return held, closeness, -end.age if end else -(1 << 30)

        best = max(gone, key=rank, default=None)
        # Shorthand stays true through a move that keeps its ending, and breaks only afterwards.
        for _ in gone[:_MAX_HOPS]:
            later = self._path_index.next_place(best) if best else None
            if later not in gone:
                break
            best = later
        return best

    @cached_property
    def _spelt_out(self) -> set[str]:
        """The paths that the note names without ambiguity."""
        found = set()
        for target in {claim.target for claim in self._claims if not is_pattern(claim.target)}:
            live, gone = self._locator.ending_in(target)
            candidates = [path for path in live + gone if path == tidy(target)] or live + gone
            if len(candidates) == 1:
                found.add(candidates[0])
        return found

    @cached_property
    def _neighbourhood(self) -> set[str]:
        return {folder for path in self._spelt_out for folder in (path, *ancestors(path))}

    def _closeness(self, path: str) -> int:
        return sum(folder in self._neighbourhood for folder in (path, *ancestors(path)))


def _in_tests(path: str) -> bool:
    return standing(f"{path}/any") is Standing.TEST


def _is_under(path: str, folders: list[str]) -> bool:
    return any(folder and f"{parent(path)}/".startswith(f"{folder}/") for folder in folders)
