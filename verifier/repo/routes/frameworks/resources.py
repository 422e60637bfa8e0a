"""The routes that Rails and Laravel derive from the name of a resource."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.lazy_regex import lazy

_ACTIONS = (
    ("index", "GET", ""),
    ("create", "POST", ""),
    ("new", "GET", "/new"),
    ("show", "GET", "/:id"),
    ("edit", "GET", "/:id/edit"),
    ("update", "PUT", "/:id"),
    ("update", "PATCH", "/:id"),
    ("destroy", "DELETE", "/:id"),
)
_LIMIT = lazy(r"""\b(only|except)\b["']?[\s:=>(]*(?:%i)?(\[[^\]]*\]|[^,)]+)""")


def actions(options: str, names: dict[str, str] | None = None) -> Iterator[tuple[str, str, str]]:
    """Action, method and path, less what `only` or `except` leave out. `names` renames actions."""
    limit, names = _LIMIT.search(options), names or {}
    listed = re.findall(r"\w+", limit[2]) if limit else []
    for usual, method, tail in _ACTIONS:
        action = names.get(usual, usual)
        if limit is None or (action in listed) == (limit[1] == "only"):
            yield action, method, f"/{action}" if usual == "new" else tail
