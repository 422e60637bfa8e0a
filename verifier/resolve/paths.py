"""Which file a path in a note means: one that exists, or one that did."""

from __future__ import annotations

import posixpath
import unicodedata
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from verifier.filetypes import CODE_EXTENSIONS, base_name, extension, parent, stem
from verifier.lazy_regex import lazy
from verifier.repo.index.paths import PathIndex
from verifier.repo.lookups import remembered

_ALIAS = lazy(r"^(?:[@~#]/|@(?=\w+/)|\$\{?\w+\}?/|(?:\.{1,3}/|…/)+|/)")
PLACEHOLDER = lazy(r"<[^<>]*>|\{[^{},]*\}|\$\{?\w+|%\w+%")
_ELLIPSIS = lazy(r"(?:\*\*|\.{3}|…)/?")
_COMPILED_FROM = {"js": ("ts", "tsx"), "jsx": ("tsx",), "mjs": ("mts",), "cjs": ("cts",)}
_MAX_MATCHES = 2000


class Matches(NamedTuple):
    live: list[str]
    gone: list[str]


def is_pattern(path: str) -> bool:
    return "*" in path or "..." in path.lstrip(".") or "…" in path


def tidy(path: str) -> str:
    """With forward slashes, composed accents, and no trailing slash."""
    path = path if path.isascii() else unicodedata.normalize("NFC", path)
    return path.replace("\\", "/").removesuffix("/...").rstrip("/")


def joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path.lstrip("/")))


class Locator:
    def __init__(self, path_index: PathIndex) -> None:
        self.path_index = path_index

    def split(self, paths: Iterable[str]) -> Matches:
        paths = list(paths)
        live = [path for path in paths if self.path_index.exists(path)]
        return Matches(live, [path for path in paths if self.path_index.is_gone(path)])

    @remembered
    def ending_in(self, path: str) -> Matches:
        """Every path, present or former, that this one could be short for."""
        tail = _ALIAS.sub("", tidy(path))
        if is_pattern(tail):
            found = Matches(*self.path_index.matching(_ELLIPSIS.sub("*", tail)))
        else:
            found = self.split(self._by_name(tail))
        wanted = self.path_index.is_folder if path.endswith("/") else None
        return Matches(*(list(islice(filter(wanted, paths), _MAX_MATCHES)) for paths in found))

    def _by_name(self, tail: str) -> list[str]:
        name = base_name(tail)
        found = [p for p in self.path_index.named(name) if f"/{tidy(p)}".endswith(f"/{tail}")]
        if not found and "/" in tail and tail[0].isupper():  # `Web/` for .NET's `Shop.Web/`
            found = [path for path in self.path_index.named(name) if path.endswith(f".{tail}")]
        if any(map(self.path_index.exists, found)) or not name:
            return found
        # An import leaves the extension off, or names what the source compiles to.
        kind = extension(name)
        if kind in _COMPILED_FROM and not found:
            bare, kinds = tail.removesuffix(f".{kind}"), set(_COMPILED_FROM[kind])
        elif "/" in tail and kind not in CODE_EXTENSIONS:
            bare, kinds = tail, {*CODE_EXTENSIONS, "md", "mdx", "json", "yaml", "yml"}
        else:
            return found
        return found + [
            path
            for path in self.path_index.with_stem(stem(name))
            if extension(path) in kinds and f"/{path}".rpartition(".")[0].endswith(f"/{bare}")
        ]

    def in_other_case(self, path: str) -> str | None:
        tail = "/" + _ALIAS.sub("", tidy(path)).lower()
        found = () if self.ending_in(path).live else self.path_index.named(base_name(tail))
        return next(
            (p for p in found if f"/{p.lower()}".endswith(tail) and self.path_index.exists(p)), None
        )

    def folders_of(self, near: Iterable[str]) -> list[str]:
        """The folders that neighbouring references stand for, or lie in."""
        folders = []
        for path in near:
            live, gone = self.ending_in(path)
            found = [p for p in live + gone if p == tidy(path)] or live or gone
            if len(found) <= 3 and not is_pattern(path):
                folders += [p if self.path_index.is_folder(p) else parent(p) for p in found]
        return list(dict.fromkeys(folders))
