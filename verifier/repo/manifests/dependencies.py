"""A project's dependencies, as they are and as they were."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from verifier.filetypes import Standing, base_name, parent, standing
from verifier.lazy_regex import lazy
from verifier.repo.history.file_versions import edits
from verifier.repo.history.log import Change, Revision
from verifier.repo.history.past import Past
from verifier.repo.lookups import PAST, capped
from verifier.repo.manifests.requirements import LOCKS, MANIFEST_NAMES, pinned, required
from verifier.repo.repository import Repository
from verifier.repo.secrets import without_secrets
from verifier.repo.timeline import Files, last_break

# A note's "Redis 7" is the server, and the manifest's `redis` only its client.
SERVERS = {"redis", "postgres", "postgresql", "mysql", "mongodb", "sqlite", "sqlite3", "docker"}
# Every machine has its own, whatever the project asks for.
RUNTIMES = {"python", "node", "go", "ruby", "rust", "php", "npm", "pnpm", "yarn", "bun"}

_MAX_MANIFEST_CHANGES = 400
_MAX_LOCK_VERSIONS = 40
_MAX_LOCK_BYTES = 16_000_000
_SAMPLE_FOLDERS = {"example", "examples", "samples", "templates", "vendor", "third_party"}
_NOT_ALPHANUMERIC = lazy(r"[^a-z0-9]+")
_GO_MODULE = lazy(r"[\w-]+\.[\w.]+/(?:.*/)?(?!v\d+$)([\w.-]+)(?:/v\d+)?")
_KNOWN_AS = {
    "golang": "go",
    "orgspringframeworkboot": "springboot",
    "springbootstarterparent": "springboot",
    "tailwind": "tailwindcss",
    "postgresqlimage": "postgresimage",
    "mongodbimage": "mongoimage",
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


@lru_cache(maxsize=1 << 14)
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
        self._lost: dict[Change, str] = {}
        self._read: dict[str, list[tuple[str, str]] | None] = {}

    def _required(self, path: str, blob: str) -> list[tuple[str, str]] | None:
        key = f"{blob[:20]} {base_name(path)}"
        if key not in self._read:
            found = self._cache.load(key, list[tuple[str, str]]) if blob else []
            if found is None and (content := self._repository.blobs.read(blob)) is not None:
                found = required(path, content)
                # Such an address may hold a password.
                if found is not None and not any("://" in w and "@" in w for _, w in found):
                    self._cache.store(key, found)
            self._read[key] = found
        return self._read[key]

    @cached_property
    def _manifests(self) -> list[str]:
        """Present and former."""
        paths = filter(_is_manifest, self._repository.path_index.named_like(MANIFEST_NAMES))
        return sorted(paths, key=lambda path: (path.count("/"), path))

    @cached_property
    def _declared(self) -> dict[str, list[Source]]:
        found = defaultdict(list)
        for path in self._manifests:
            pairs = self._required(path, self._repository.tree.files.get(path, "")) or ()
            for package in dict.fromkeys(name for name, _ in pairs):
                found[key_of(package)].append(Source(path, package))
        return found

    def manifests_with(self, key: str) -> list[Source]:
        return self._declared.get(key, [])

    @cached_property
    def past(self) -> Past:
        return Past(self._repository.history, self._repository.tree.files, self._manifests, True)

    @cached_property
    def today(self) -> dict[str, str]:
        return self.packages_in(self.past.today)

    @cached_property
    def is_readable(self) -> bool:
        return all(self._required(*file) is not None for file in self.past.today.items())

    def packages_in(self, files: Files) -> dict[str, str]:
        """Each with a manifest that requires it."""
        return {
            name: f[0] for f in reversed([*files.items()]) for name, _ in self._required(*f) or ()
        }

    def exchanged_in(self, revision: Revision) -> tuple[list[str], list[str]]:
        """The packages that left with it, and those that came and are still here."""
        changes = [change for change in revision.changes if _is_manifest(change.path)]
        before = self.packages_in({change.path: change.old for change in changes})
        after = self.packages_in({change.path: change.new for change in changes})
        came = (after.keys() - before.keys()) & self.today.keys()
        return sorted(before.keys() - after.keys()), sorted(came)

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
        for change in capped(changes, _MAX_LOCK_VERSIONS, PAST) if source.lock_pattern else changes:
            yield change, self.versions(source, change.old)

    @cached_property
    def _changes(self) -> list[Change]:
        by_path = self._repository.history.by_path
        changes = [c for path in self._manifests for c in by_path.get(path, ()) if c.old]
        return sorted(changes, key=lambda change: change.revision.age)

    def _lost_text(self, change: Change) -> str:
        """What a change took out of a manifest, so that only a few need parsing."""

        def lost() -> str:
            old, new = (set((self._repository.blobs.read(b) or b"").split()) for b in change[2:])
            # Without its signs, a secret would no longer be recognised.
            text = b" ".join(without_secrets(word) for word in sorted(old - new))
            return _NOT_ALPHANUMERIC.sub("", text.decode(errors="replace").lower())

        if change not in self._lost:
            self._lost[change] = self._cache.remember(f"{change.old}-{change.new}", str, lost)
        return self._lost[change]

    def dropping(self, key: str) -> tuple[Change, Source] | None:
        """The newest change that took a package out of a manifest."""

        def package(path: str, blob: str) -> str | None:
            return next((n for n, _ in self._required(path, blob) or () if key_of(n) == key), None)

        changes = (
            change
            for change in capped(self._changes, _MAX_MANIFEST_CHANGES, PAST)
            if key in self._lost_text(change)
            and self._required(change.path, change.new) is not None
        )
        ended = last_break(changes, package)
        return (ended.change, Source(ended.change.path, ended.before)) if ended else None
