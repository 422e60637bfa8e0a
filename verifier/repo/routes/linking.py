"""Follows mounts from file to file, to give each endpoint its whole path."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from verifier.filetypes import extension, parent, stem
from verifier.repo.routes.shapes import (
    ROOT,
    UNKNOWN,
    Declared,
    Endpoint,
    Mount,
    Route,
    segments_of,
    shape_of,
)

_Router = tuple[str, str]  # a file, and a name in it
_FOLDER_MODULES = ("index", "__init__", "mod")
_MAX_PREFIXES = 8  # of one router


def link(files: Mapping[str, Declared]) -> list[Route]:
    mounts = _Mounts(files)
    return [
        _route(path, endpoint, prefix)
        for path, declared in files.items()
        for endpoint in declared.endpoints
        for prefix in mounts.prefixes((path, endpoint.router))
    ]


@lru_cache(maxsize=1 << 14)  # most routes are the same from one commit to the next
def _route(file: str, endpoint: Endpoint, prefix: str) -> Route:
    _, unknown, known = f"{prefix}/{endpoint.path}".rpartition(UNKNOWN)
    segments = segments_of(known.partition("/")[2] if unknown else known)
    return Route(
        endpoint.method,
        segments,
        shape_of(segments),
        not unknown,
        file,
        endpoint.line,
        endpoint.handler,
    )


class _Mounts:
    def __init__(self, files: Mapping[str, Declared]) -> None:
        self._routers = {
            path: {e.router for e in declared.endpoints} | {m.parent for m in declared.mounts}
            for path, declared in files.items()
        }
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_module: dict[str, list[str]] = defaultdict(list)
        for path, routers in self._routers.items():
            self._by_module[_module(path).rpartition("/")[2]].append(path)
            for router in routers:
                self._by_name[router].append(path)
        self._nested = {
            (path, mount.child)
            for path, declared in files.items()
            for mount in declared.mounts
            if not mount.module
        }
        self._parents: dict[_Router, list[tuple[_Router, str]]] = defaultdict(list)
        for path, declared in files.items():
            for mount in declared.mounts:
                for child in self._children(path, mount):
                    self._parents[child].append(((path, mount.parent), mount.prefix))
        self._known: dict[_Router, list[str]] = {}

    def prefixes(self, router: _Router, depth: int = 0) -> list[str]:
        if router[1] == ROOT:
            return [""]
        if router not in self._known:
            self._known[router] = [UNKNOWN]  # also the answer within a cycle
            found = dict.fromkeys(
                f"{outer}/{prefix}"
                for above, prefix in (self._parents.get(router, ()) if depth < 50 else ())
                for outer in self.prefixes(above, depth + 1)
            )
            if 0 < len(found) <= _MAX_PREFIXES:
                self._known[router] = list(found)
        return self._known[router]

    def _children(self, path: str, mount: Mount) -> Iterator[_Router]:
        named = self._by_name.get(mount.child, [])
        if not mount.module:
            yield path, mount.child
        elif mount.module.endswith("**"):
            folder = posixpath.normpath(posixpath.join("/", parent(path), mount.module[:-2]))
            below = folder.rstrip("/") + "/"
            yield from ((file, mount.child) for file in named if f"/{file}".startswith(below))
        elif file := self._imported(path, mount) or _by_hint(path, mount, named):
            if file in named:
                yield file, mount.child
            elif extension(file) not in ("go", "rs", "cs"):  # there, a name is never an alias
                routers = ((file, name) for name in sorted(self._routers[file] - {ROOT}))
                yield from (router for router in routers if router not in self._nested)

    def _imported(self, path: str, mount: Mount) -> str | None:
        """The module, or the one in that package which the child is named after."""
        relative = mount.module.startswith(".")
        module = posixpath.join(parent(path), mount.module) if relative else mount.module
        module = posixpath.normpath(module)
        inner = mount.child.lower().removesuffix("router").removesuffix("routes").strip("_")
        for wanted in (f"{module}/{inner}", module):
            found = [
                file
                for file in self._by_module.get(wanted.rpartition("/")[2], ())
                if file != path
                and (_module(file) == wanted or not relative)
                and f"/{_module(file)}".endswith(f"/{wanted}")
            ]
            if found:
                return max(found, key=lambda file: len(posixpath.commonprefix([file, path])))
        return None


def _by_hint(path: str, mount: Mount, named: list[str]) -> str | None:
    """A router whose name is unique, or unique among the files that the module's name fits."""
    hint = mount.module.rpartition("/")[2].lower()
    fitting = [file for file in named if _fits(hint, file)]
    if len(fitting) == 1:
        return fitting[0]
    is_distinctive = mount.child.lower() not in ("router", "routes", "app", "api", "bp", "default")
    return named[0] if len(named) == 1 and is_distinctive and named != [path] else None


def _fits(hint: str, file: str) -> bool:
    names = (stem(file).replace("_", "").lower(), stem(parent(file)).lower())
    return any(name and hint in (name, f"{name}handler", f"{name}h") for name in names)


@lru_cache(maxsize=1 << 12)
def _module(path: str) -> str:
    return parent(path) if stem(path) in _FOLDER_MODULES else path.rpartition(".")[0]
