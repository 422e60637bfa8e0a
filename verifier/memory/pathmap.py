"""`--map`: paths as another machine wrote them, and where they are here."""

from __future__ import annotations

from pathlib import Path

from verifier.memory.load import real_path

PathMap = tuple[tuple[str, Path], ...]


def relocated(path: str, path_map: PathMap) -> Path | None:
    """Where a path is here, by the longest prefix that fits; None if none does."""
    posix = path.replace("\\", "/")
    for written, local in by_length(path_map):
        prefix = written.replace("\\", "/")
        if posix == prefix or posix.startswith(prefix + "/"):
            return local / posix[len(prefix) :].lstrip("/")
    return None


def mapped(path: str, path_map: PathMap) -> Path:
    return relocated(path, path_map) or Path(path)


def spellings(path: Path, path_map: PathMap) -> list[str]:
    """The path as it is here, then as the other machine knew it, the likeliest last."""
    found = [str(path)]
    for written, local in reversed(by_length(path_map)):
        if path.is_relative_to(local := real_path(local)):
            separator = "\\" if "\\" in written else "/"
            found.append(separator.join([written, *path.relative_to(local).parts]))
    return found


def by_length(path_map: PathMap) -> list[tuple[str, Path]]:
    """Longest first, so that the order in which they were given decides nothing."""
    pairs = ((written.rstrip("/\\"), local) for written, local in path_map)
    return sorted(pairs, key=lambda pair: (-len(pair[0]), pair[0]))
