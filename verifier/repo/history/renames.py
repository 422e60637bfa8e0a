"""Which file continues a deleted one: by a move, a split into a package, or a merger.

Git's own rename detection stops at the first missing object, and fetches in a partial clone.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from verifier.filetypes import CODE_EXTENSIONS, base_name, extension, parent, stem
from verifier.lazy_regex import lazy
from verifier.repo.cache import Cache
from verifier.repo.git.blobs import Blobs
from verifier.repo.history.log import Change, Revision
from verifier.repo.index.word_diff import text_of, words_of
from verifier.repo.lookups import remembered

_MAX_CANDIDATES = 30
_MAX_EDITED = 8  # files that may have taken the content in
_SIMILAR = 0.5  # git's threshold too
_SIMILAR_WITH_SAME_NAME = 0.2
_SAME_VOCABULARY = 0.35  # of a file that was reformatted, or ported to another language
_CERTAIN = 0.7
_CLEAR_LEAD = 0.05
_MERGED = 0.6
_WORTH_MERGING = 120  # bytes; anything less is a heading and some imports
_NAME_PART = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PROGRAMS = CODE_EXTENSIONS - {"css", "scss", "sass", "less", "html", "h", "hpp"}
# Names that give a file's role in its folder, and so say nothing about which file it is.
_ROLES = frozenset(
    "__init__ __main__ index main mod lib page +page layout route loading error readme skill "
    "package cargo pyproject tsconfig build pom makefile dockerfile conftest config settings "
    "types utils helpers constants models views urls styles spec plan tasks .gitkeep".split()
)


class Move(NamedTuple):
    path: str
    certain: bool


class _Text(NamedTuple):
    lines: frozenset[bytes]
    size: int


def _kinship(old: str, new: str) -> tuple[bool, bool, int]:
    shared = set(old.split("/")) & set(new.split("/"))
    return base_name(old) == base_name(new), stem(old) == stem(new), len(shared)


def _ranked(old: str, paths: Iterable[str]) -> list[str]:
    parts = set(_NAME_PART.findall(stem(old)))

    def rank(path: str) -> tuple[object, ...]:
        return _kinship(old, path), len(parts.intersection(_NAME_PART.findall(stem(path))))

    return sorted(paths, key=rank, reverse=True)


def _keeps_its_name(old: str, new: str) -> bool:
    """Whatever its language, but `cart.test.js` and `cart.css` do not continue `cart.js`."""
    (one, _, kind), (other, _, new_kind) = (base_name(p).rpartition(".") for p in (old, new))
    ported = one == other and {kind, new_kind} <= _PROGRAMS
    if not (ported or base_name(old) == base_name(new)):
        return False
    return stem(old).lower() not in _ROLES or base_name(parent(old)) == base_name(parent(new))


class Moves:
    def __init__(self, blobs: Blobs, cache: Cache) -> None:
        self._blobs = blobs
        self._cache = cache
        self._text = lru_cache(maxsize=64)(self._read_text)

    @remembered
    def _added_in(self, revision: Revision) -> dict[str, str]:
        return {change.path: change.new for change in revision.changes if not change.old}

    @remembered
    def _carried_over(self, revision: Revision) -> set[str]:
        """The added files that have the very content of a deleted one."""
        deleted = {change.old for change in revision.changes if not change.new}
        return {path for path, blob in self._added_in(revision).items() if blob in deleted}

    @remembered
    def of(self, deletion: Change) -> Move | None:
        added, taken = self._added_in(deletion.revision), self._carried_over(deletion.revision)
        free = {
            path: blob for path, blob in added.items() if path not in taken or blob == deletion.old
        }
        return self._package(deletion, added) or self.best(deletion, free, True)

    def _package(self, deletion: Change, added: Mapping[str, str]) -> Move | None:
        """The module became a folder of modules, one of which may have most of it."""
        folder, _, kind = deletion.path.rpartition(".")
        inside = {p: blob for p, blob in added.items() if p.startswith(f"{folder}/")}
        if not (folder and any(path.endswith(f".{kind}") for path in inside)):
            return None
        parts = _ranked(deletion.path, inside)[:_MAX_CANDIDATES]
        main = max(parts, key=lambda path: self._likeness(deletion.old, inside[path]))
        whole = self._likeness(deletion.old, inside[main]) >= _SIMILAR
        # Where a module held its own tests, they may have been the greater part of it.
        only_tests = "test" in stem(main).lower() and "test" not in deletion.path.lower()
        return Move(main if whole and not only_tests else folder, False)

    def best(self, deletion: Change, files: Mapping[str, str], at_once: bool) -> Move | None:
        """`at_once` says that the files came in the commit of the deletion."""
        old = deletion.path
        copies = _ranked(old, (path for path, blob in files.items() if blob == deletion.old))
        if copies and (_keeps_its_name(old, copies[0]) or self._text(deletion.old).lines):
            rival = len(copies) > 1 and _kinship(old, copies[0]) == _kinship(old, copies[1])
            return None if rival else Move(copies[0], at_once)
        kind, name = extension(old), stem(old)
        related = _ranked(old, (p for p in files if extension(p) == kind or stem(p) == name))
        scores = {p: self._likeness(deletion.old, files[p]) for p in related[:_MAX_CANDIDATES]}
        namesakes = [path for path in scores if _keeps_its_name(old, path)]
        least = _SIMILAR_WITH_SAME_NAME if at_once else _SIMILAR
        for pool, enough in ((namesakes, least), (list(scores), _SIMILAR)):
            alike = sorted((p for p in pool if scores[p] >= enough), key=lambda p: -scores[p])
            if alike:
                close = [
                    p for p in scores if p in alike and scores[p] > scores[alike[0]] - _CLEAR_LEAD
                ]
                if len(close) > 1 and _kinship(old, close[0]) == _kinship(old, close[1]):
                    return None  # split, or copied from one template
                sure = [p for p in scores if scores[p] >= _CERTAIN]
                # Among the files that were not compared, there may be one as good.
                alone = len(related) <= _MAX_CANDIDATES or namesakes == close[:1]
                return Move(close[0], at_once and alone and sure == close[:1])
        if at_once and len(namesakes) == 1:
            in_place = parent(namesakes[0]) == parent(old)
            if in_place or self._shares_vocabulary(deletion.old, files[namesakes[0]]):
                return Move(namesakes[0], False)
        return None

    @remembered
    def merger(self, deletion: Change) -> Move | None:
        """The one file that gained most of the deleted one's lines in the same commit."""
        kind = extension(deletion.path)
        edits = {
            c.path: c for c in deletion.revision.changes if c.new and extension(c.path) == kind
        }
        text = self._text(deletion.old) if edits else None
        if text is None or text.size < _WORTH_MERGING:
            return None
        takers = []
        for path in _ranked(deletion.path, edits)[:_MAX_EDITED]:
            shared = text.lines & self._text(edits[path].new).lines
            if _size(shared) >= _MERGED * text.size:
                own = text.size - _size(shared & self._text(edits[path].old).lines)
                gained = own - text.size + _size(shared)
                takers += [path] * (own >= _WORTH_MERGING and gained >= _MERGED * own)
        return Move(takers[0], False) if len(takers) == 1 else None

    def _likeness(self, old: str, new: str) -> float:
        key = old[:16] + new[:16]
        likeness = self._cache.load(key, float)
        if likeness is None:
            before, after = self._text(old), self._text(new)
            if not (before.size and after.size):
                return 0.0
            likeness = _size(before.lines & after.lines) / max(before.size, after.size)
            self._cache.store(key, likeness)
        return likeness

    def _shares_vocabulary(self, old: str, new: str) -> bool:
        before, after = (words_of(text_of(self._blobs.read(blob))) for blob in (old, new))
        return len(before & after) >= _SAME_VOCABULARY * max(len(before), len(after))

    def _read_text(self, blob: str) -> _Text:
        content = self._blobs.read(blob) if blob else None
        lines = frozenset(map(bytes.strip, (content or b"").split(b"\n"))) - {b""}
        return _Text(lines, _size(lines))


def _size(lines: Iterable[bytes]) -> int:
    return sum(map(len, lines))
