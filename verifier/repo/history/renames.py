"""Which added file continues a deleted one.

Git's own rename detection stops at the first missing object, and fetches in a partial clone.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from verifier.filetypes import base_name, extension, stem
from verifier.repo.cache import Cache
from verifier.repo.git.blobs import Blobs
from verifier.repo.history.log import Change, Revision
from verifier.repo.lookups import remembered

_MAX_CANDIDATES = 30
_SIMILAR = 0.5  # git's threshold too
_SIMILAR_WITH_SAME_NAME = 0.2
_CERTAIN = 0.7


class Move(NamedTuple):
    path: str
    certain: bool


def _kinship(old: str, new: str) -> tuple[bool, bool, int]:
    shared = set(old.split("/")) & set(new.split("/"))
    return base_name(old) == base_name(new), stem(old) == stem(new), len(shared)


class Moves:
    def __init__(self, blobs: Blobs, cache: Cache) -> None:
        self._blobs = blobs
        self._cache = cache

    @remembered
    def _added_in(self, revision: Revision) -> dict[str, str]:
        return {change.path: change.new for change in revision.changes if not change.old}

    @remembered
    def of(self, deletion: Change) -> Move | None:
        added = self._added_in(deletion.revision)
        package = deletion.path.rpartition(".")[0]
        if package and any(path.startswith(f"{package}/") for path in added):
            return Move(package, False)  # the module became a folder of modules
        return self.best(deletion, added, True)

    def best(self, deletion: Change, files: Mapping[str, str], at_once: bool) -> Move | None:
        old = deletion.path

        def ranked(paths: Iterable[str]) -> list[str]:
            return sorted(paths, key=lambda path: _kinship(old, path), reverse=True)

        copies = ranked(path for path, blob in files.items() if blob == deletion.old)
        if copies and (base_name(copies[0]) == base_name(old) or self._lines(deletion.old)):
            rival = len(copies) > 1 and _kinship(old, copies[0]) == _kinship(old, copies[1])
            return Move(copies[0], at_once and not rival)
        kind, name = extension(old), stem(old)
        related = ranked(p for p in files if extension(p) == kind or stem(p) == name)
        scores = {p: self._likeness(deletion.old, files[p]) for p in related[:_MAX_CANDIDATES]}
        namesakes = [p for p in scores if stem(p) == stem(old)]
        for pool, enough in ((namesakes, _SIMILAR_WITH_SAME_NAME), (list(scores), _SIMILAR)):
            alike = sorted((p for p in pool if scores[p] >= enough), key=lambda p: -scores[p])
            if alike:
                sure = [p for p in scores if scores[p] >= _CERTAIN]
                # Among the files that were not compared, there may be one as good.
                alone = len(related) <= _MAX_CANDIDATES or namesakes == alike[:1]
                return Move(alike[0], at_once and alone and sure == alike[:1])
        return Move(namesakes[0], False) if at_once and len(namesakes) == 1 else None

    def _likeness(self, old: str, new: str) -> float:
        key = old[:16] + new[:16]
        likeness = self._cache.load(key, float)
        if likeness is None:
            before, after = self._lines(old), self._lines(new)
            if not (before and after):
                return 0.0
            likeness = sum(map(len, before & after)) / max(
                sum(map(len, s)) for s in (before, after)
            )
            self._cache.store(key, likeness)
        return likeness

    def _lines(self, blob: str) -> set[bytes]:
        return set(map(bytes.strip, (self._blobs.read(blob) or b"").split(b"\n"))) - {b""}
