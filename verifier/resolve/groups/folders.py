"""What a folder holds, in each of the ways that people count it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from verifier.filetypes import (
    GENERATED_FOLDERS,
    VENDORED_FOLDERS,
    Standing,
    base_name,
    parent,
    standing,
    stem,
)
from verifier.model import Claim
from verifier.reading.nouns import plural, words_in
from verifier.repo import lookups
from verifier.repo.history.past import Past
from verifier.repo.repository import Repository
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.groups.group import Group
from verifier.resolve.paths import is_pattern, joined, tidy

_SCAFFOLDING = {"index", "mod", "readme", "claude", "agents", "conftest", "license", "package-info"}
_SIDE_FOLDERS = {"test", "tests", "__tests__", "testdata", "fixtures", "concerns"}
_NOT_OURS = GENERATED_FOLDERS | VENDORED_FOLDERS

Keep = Callable[[str], object]  # given a member: a path, with a slash at the end for a folder


def is_scaffolding(member: str) -> bool:
    """In the folder for the sake of the others: an index, a README, their tests."""
    name = base_name(member.rstrip("/"))
    if name.startswith((".", "_")) or name in _SIDE_FOLDERS:
        return True
    if member.endswith("/"):
        return False
    is_for_tests = is_test(name) or not {"test", "testdata", "story"}.isdisjoint(words_in(name))
    among_tests = standing(f"{parent(member)}/-") is Standing.TEST
    return stem(name).lower() in _SCAFFOLDING or (is_for_tests and not among_tests)


def is_test(path: str) -> bool:
    """By the file's own name, so that helpers and fixtures are none."""
    name = base_name(path)
    return standing(name) is Standing.TEST and not name.startswith("conftest")


def is_ours(path: str) -> bool:
    return _NOT_OURS.isdisjoint(path.split("/"))


class Folders:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._index = repository.path_index
        self._pasts: dict[str, Past] = {}

    def below(self, folder: str) -> list[str]:
        """Present and former files."""
        return self._files_among(self._index.below(folder))

    def _files_among(self, paths: list[str]) -> list[str]:
        with lookups.indexing():  # the search that found them is recorded
            return [p for p in paths if p in self._index.files or p in self._index.gone_files]

    def past_of(self, paths: Iterable[str], edits: bool = False) -> Past:
        return Past(self._repository.history, self._index.files, paths, edits)

    def _past(self, folder: str) -> Past:
        if folder not in self._pasts:
            self._pasts[folder] = self.past_of(self.below(folder))
        return self._pasts[folder]

    def children(self, folder: str, what: str, keep: Keep) -> Group:
        skip = len(folder) + 1 if folder else 0

        def members(files: Files) -> list[str]:
            found = {path[: path.find("/", skip) + 1] or path for path in files}
            return list(filter(keep, found))

        return Group(f"{folder or '.'}/", what, self._past(folder), members)

    def descendants(self, folder: str, what: str, keep: Keep) -> Group:
        return Group(
            f"{folder or '.'}/", what, self._past(folder), lambda files: [*filter(keep, files)]
        )

    def called(self, noun: str) -> list[str]:
        """Today's folders of this name, in the singular or the plural."""
        named = (path for name in (plural(noun), noun) for path in self._index.named(name))
        return [path for path in named if path in self._index.folders and is_ours(path)]

    def files_called(self, noun: str) -> list[str]:
        """Present and former: `OrderService.java` and `order.service.ts` for "service"."""
        name = re.compile(rf".+(?:[._-]{re.escape(noun)}|{re.escape(noun.title())})\.\w+")
        files = self._files_among(self._index.named_like(name))
        return [path for path in files if standing(path) is Standing.SOURCE and is_ours(path)]


def note_folder(claim: Claim, context: Context) -> str:
    """The part of the repository that a nested instruction file is about; empty for all of it."""
    path = context.repo.inside(context.notes[claim.file].path)
    if path is None:
        return context.repo.prefix.rstrip("/")
    return f"/{parent(path)}".partition("/.")[0].lstrip("/") if _is_nested(claim) else ""


def _is_nested(claim: Claim) -> bool:
    return stem(claim.file).upper() in ("AGENTS", "CLAUDE", "GEMINI") or "/." in claim.file


def locate(written: str, claim: Claim, context: Context) -> str | None:
    """The one file or folder of today that a path means. A tree's top may be any name."""
    if is_pattern(written):
        return None
    path, index = tidy(written), context.repo.path_index
    for tail in (path, path.partition("/")[2]):
        for whole in (joined(note_folder(claim, context), tail), joined("", tail)):
            if tail and index.exists(whole):
                return whole
        live, gone = context.locator.ending_in(tail) if tail else ([], [])
        if live or gone:
            return live[0] if len(live) == 1 else None
    return None
