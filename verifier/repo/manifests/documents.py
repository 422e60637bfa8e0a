"""Values inside JSON, TOML and YAML. None stands for a file that cannot be parsed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


def document(text: str, parse: Callable[[str], Any], *path: str) -> Any:
    try:
        value = parse(text)
    except (ValueError, RecursionError):
        return None
    for key in path:
        value = value.get(key, {}) if isinstance(value, dict) else {}
    return value


def keys(parse: Callable[[str], Any], *path: str) -> Callable[[str], set[str] | None]:
    def read(text: str) -> set[str] | None:
        table = document(text, parse, *path)
        return set(map(str, table)) if isinstance(table, dict) else None

    return read
