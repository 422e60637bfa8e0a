"""The routes of a tree. Only files that can hold routes are read, and each version once."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from verifier.filetypes import (
    VENDORED_FOLDERS,
    Standing,
    base_name,
    extension,
    is_archived,
    is_sample,
    parent,
    standing,
)
from verifier.repo.repository import Repository
from verifier.repo.routes.frameworks import file_based
from verifier.repo.routes.linking import link
from verifier.repo.routes.shapes import Declared, Route
from verifier.repo.timeline import Files

_MAX_BYTES = 1_000_000
_ROUTE_FOLDERS = ("routes", "routers", "endpoints", "api")


class _Family(NamedTuple):
    module: str
    extensions: str
    markers: str  # a file without any of these words is not read


_SCRIPTS = "js mjs cjs ts mts tsx"
_FAMILIES = (
    _Family("express", _SCRIPTS, "express Router Hono fastify FastifyInstance Elysia req"),
    _Family("nest", "ts", "Controller NestFactory setGlobalPrefix"),
    _Family("flask", "py", "fastapi flask router route"),
    _Family("django", "py", "urlpatterns"),
    _Family("go", "go", "http chi gin echo fiber"),
    _Family("spring", "java kt", "RestController Controller"),
    _Family("rails", "rb", "draw resources"),
    _Family("laravel", "php", "Route withRouting"),
    _Family("axum", "rs", "Router"),
    _Family("aspnet", "cs", "Mvc ControllerBase Route Map MapGet MapPost MapPut MapPatch "
            "MapDelete MapGroup WebApplication"),
    _Family("openapi", "json yaml yml", "openapi swagger"),
)  # fmt: skip
MARKERS = frozenset(word for family in _FAMILIES for word in family.markers.split())
_SPECIFICATIONS = _FAMILIES[-1].extensions.split()


class RouteTable:
    """`today` gives the tree's routes, and `of(files)` those of any version of `paths`.

    It keeps answers, so get it with `context.shared(RouteTable)`.
    """

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._declared: dict[tuple[str, str], Declared] = {}
        repository.code.expect(MARKERS)

    @cached_property
    def today(self) -> list[Route]:
        files = self._repository.tree.files
        return self.of({path: files[path] for path in self._present})

    def of(self, files: Files) -> list[Route]:
        declared = ((path, self._read(path, files[path])) for path in sorted(files))
        return link({path: each for path, each in declared if each.endpoints or each.mounts})

    @cached_property
    def paths(self) -> list[str]:
        """The files that declare routes, or may once have."""
        history, files = self._repository.history, self._repository.tree.files
        found = {p for p in self._present if self._read(p, files[p]) != Declared()}
        found.update(filter(_is_ours, filter(file_based.is_route, history.by_path)))
        for family in _families_among(history.by_path):
            for marker in family.markers.split():
                for change in self._repository.code.removed_words.holding(marker):
                    unsure = change.path not in found and _can_hold(change.path, family)
                    if unsure and self._read(change.path, change.old) != Declared():
                        found.add(change.path)
        moved = {change.path for path in found for change in history.lineage(path)}
        return sorted(found.union(filter(_is_ours, moved)))

    @cached_property
    def _present(self) -> set[str]:
        files = self._repository.tree.files
        found = set(filter(_is_ours, filter(file_based.is_route, files)))
        for family in _families_among(files):
            for marker in family.markers.split():
                holding = self._repository.code.words.holding(marker)
                found.update(path for path in holding if _can_hold(path, family))
        return found

    def _read(self, path: str, blob: str) -> Declared:
        if (path, blob) not in self._declared:
            cache, key = self._repository.caches["routes"], f"{blob[:20]} {path}"
            declared = cache.load(key, Declared)
            if declared is None:
                content = self._repository.blobs.read(blob, _MAX_BYTES)
                declared = declared_in(path, (content or b"").decode(errors="replace"))
                if content is not None:
                    cache.store(key, declared)
            self._declared[path, blob] = declared
        return self._declared[path, blob]


def is_specified(route: Route) -> bool:
    """By an OpenAPI file, which may lag behind the code."""
    return extension(route.file) in _SPECIFICATIONS


def declared_in(path: str, text: str) -> Declared:
    declared = file_based.read(path, text) if file_based.is_route(path) else Declared()
    for family in _families_among([path]):
        if any(marker in text for marker in family.markers.split()):
            reader = importlib.import_module(f"verifier.repo.routes.frameworks.{family.module}")
            found: Declared = reader.read(path, text)
            declared.endpoints += found.endpoints
            declared.mounts += found.mounts
    return declared


def _families_among(paths: Iterable[str]) -> list[_Family]:
    present = set(map(extension, paths))
    return [family for family in _FAMILIES if not present.isdisjoint(family.extensions.split())]


def _can_hold(path: str, family: _Family) -> bool:
    return extension(path) in family.extensions.split() and _is_ours(path)


def _is_ours(path: str) -> bool:
    """Below the top, a name may be a feature's: `com/example/`, `app/api/test/route.ts`."""
    if file_based.is_route(path):
        path = file_based.project_of(path) + "page.js"
    elif base_name(parent(path)) in _ROUTE_FOLDERS and path.endswith("_tests.py"):
        path = parent(path) + "/routes.py"
    top = "/".join(path.partition("src/")[0].split("/")[:2]) + "/"
    aside = is_sample(top) or is_archived(top) or path.partition("/")[0] in VENDORED_FOLDERS
    return standing(path) <= Standing.CONFIG and not aside
