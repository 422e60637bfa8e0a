"""A project's dependencies, as they are and as they were."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from verifier.filetypes import Standing, base_name, parent, standing
from verifier.repo.history.file_versions import edits
from verifier.repo.history.log import Change
from verifier.repo.manifests.requirements import LOCKS, MANIFEST_NAMES, pinned, required
from verifier.repo.repository import Repository

_MAX_MANIFESTS = 200
_MAX_MANIFEST_CHANGES = 400
_MAX_LOCK_VERSIONS = 40
_MAX_LOCK_BYTES = 16_000_000
_SAMPLE_FOLDERS = {"example", "examples", "samples", "templates", "vendor", "third_party"}
_NOT_ALPHANUMERIC = re.compile(r"[^a-z0-9]+")
_GO_MODULE = re.compile(r"[\w-]+\.[\w.]+/(?:.*/)?(?!v\d+$)([\w.-]+)(?:/v\d+)?")
_KNOWN_AS = {
    "golang": "go",
    "orgspringframeworkboot": "springboot",
    "springbootstarterparent": "springboot",
    "tailwind": "tailwindcss",
    "angularcore": "angular",
    "nestjscore": "nest",
    "sveltejskit": "sveltekit",
    "laravelframework": "laravel",
}


class Source(NamedTuple):
    """A file that says which version of a package is used."""

    path: str
    package: str  # as the manifest spells it
    lock_pattern: str = ""  # empty for a manifest


def key_of(name: str) -> str:
    """The same for `Next.js` and `next`, for `Spring Boot` and `spring-boot`."""
    if (module := _GO_MODULE.fullmatch(name)) and module[1] != "go":  # not the language itself
        name = module[1]
    key = _NOT_ALPHANUMERIC.sub("", name.lower().removesuffix(".js"))
    key = key.removesuffix("js") if key in ("nodejs", "nextjs", "vuejs", "nestjs") else key
    return _KNOWN_AS.get(key, key)


def _is_manifest(path: str) -> bool:
    """Of the project itself, not of a fixture or a sample."""
    if not MANIFEST_NAMES.fullmatch(base_name(path)):
        return False
    is_sample = not _SAMPLE_FOLDERS.isdisjoint(path.split("/"))
    return not is_sample and standing(f"{parent(path)}/-") <= Standing.CONFIG


class Dependencies:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._cache = repository.caches["dependencies"]
        self._read: dict[str, list[tuple[str, str]] | None] = {}

    def _required(self, path: str, blob: str) -> list[tuple[str, str]] | None:
        key = f"{blob[:20]} {base_name(path)}"
        if key not in self._read:
            found = self._cache.load(key, list[tuple[str, str]]) if blob else []
            if found is None and (content := self._repository.blobs.read(blob)) is not None:
                found = required(path, content)
                if found is not None:
                    self._cache.store(key, found)
            self._read[key] = found
        return self._read[key]

    @cached_property
    def _manifests(self) -> list[str]:
        paths = filter(_is_manifest, self._repository.tree.files)
        return sorted(paths, key=lambda path: (path.count("/"), path))[:_MAX_MANIFESTS]

    @cached_property
    def _declared(self) -> dict[str, list[Source]]:
        found = defaultdict(list)
        for path in self._manifests:
            pairs = self._required(path, self._repository.tree.files[path]) or ()
            for package in dict.fromkeys(name for name, _ in pairs):
                found[key_of(package)].append(Source(path, package))
        return found

    def manifests_with(self, key: str) -> list[Source]:
        return self._declared.get(key, [])

    def lock_of(self, manifest: Source) -> Source | None:
        """The nearest lock file that pins the package."""
        folder = manifest.path
        while folder:
            folder = parent(folder)
            for name, pattern in LOCKS.get(base_name(manifest.path), {}).items():
                lock = Source(f"{folder}/{name}".lstrip("/"), manifest.package, pattern)
                if lock.path in self._repository.tree.files and self.versions(lock):
                    return lock
        return None

    def versions(self, source: Source, blob: str | None = None) -> list[str]:
        """Versions or ranges as written, today or in the given version of the file."""
        blob = self._repository.tree.files[source.path] if blob is None else blob
        if not source.lock_pattern:
            pairs = self._required(source.path, blob) or ()
            return [wanted.strip() for name, wanted in pairs if name == source.package]
        key = f"{blob[:20]} {base_name(source.path)} {source.package}"
        found = self._cache.load(key, list[str])
        if found is None and (content := self._repository.blobs.read(blob, _MAX_LOCK_BYTES)):
            found = pinned(source.lock_pattern, source.package, content)
            self._cache.store(key, found)
        return found or []

    def earlier(self, source: Source) -> Iterator[tuple[Change, list[str]]]:
        """Each change of the file, newest first, with the versions before it."""
        changes = edits(self._repository.history, source.path)
        for change in islice(changes, _MAX_LOCK_VERSIONS if source.lock_pattern else None):
            yield change, self.versions(source, change.old)

    @cached_property
    def _lost_text(self) -> list[tuple[Change, str]]:
        """What each change took out of a manifest, so that only a few need parsing."""
        history, code = self._repository.history, self._repository.code
        changes = [
            c for p in filter(_is_manifest, history.by_path) for c in history.by_path[p] if c.old
        ]
        changes.sort(key=lambda change: change.revision.age)

        def lost(change: Change) -> str:
            old, new = (set(code.content(change.path, b).split()) for b in (change.old, change.new))
            text = b"".join(sorted(old - new)).decode(errors="replace")
            return _NOT_ALPHANUMERIC.sub("", text.lower())

        return [
            (c, self._cache.remember(f"{c.old[:20]}-{c.new[:20]}", str, partial(lost, c)))
            for c in changes[:_MAX_MANIFEST_CHANGES]
        ]

    def dropping(self, key: str) -> tuple[Change, Source] | None:
        """The newest change that took a package out of a manifest."""
        for change, lost in self._lost_text:
            if key in lost:
                before = self._required(change.path, change.old) or ()
                package = next((name for name, _ in before if key_of(name) == key), None)
                after = self._required(change.path, change.new)
                if package and after is not None and package not in dict(after):
                    return change, Source(change.path, package)
        return None
