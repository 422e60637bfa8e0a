"""OpenAPI and Swagger files. Keys are read line by line, since such files can be very long."""

from __future__ import annotations

import json

from verifier.lazy_regex import lazy
from verifier.repo.routes.shapes import METHODS, UNKNOWN, Declared, Endpoint

_VERSION = lazy(r"""\b(?:openapi|swagger)["']?: ?["']?\d""")
_KEY = lazy(
    r"""\n( +)["']?(/[^\s"']*?|get|post|put|patch|delete|head|options|operationId|\$ref)["']?"""
    r""":(?=\s) *["']?([\w.-]*)"""
)


def read(path: str, text: str) -> Declared:
    if not _VERSION.search(text):
        return Declared()
    if path.endswith(".json") and text.count("\n") < 3:
        try:
            text = json.dumps(json.loads(text), indent=1)
        except (ValueError, RecursionError):
            return Declared()
        return Declared([Endpoint("", *operation[:3], 1) for operation in _operations(text)])
    return Declared([Endpoint("", *operation) for operation in _operations(text)])


def _operations(text: str) -> list[tuple[str, str, str, int]]:
    """Method, path, id and line. The prefix is the server's, and so not known."""
    found: list[tuple[str, str, str, int]] = []
    route, depth, line, at = "", 0, 1, 0
    levels = 2 if text.lstrip().startswith("{") else 1  # by which a path is indented
    for match in _KEY.finditer(text):
        indent, key, value = len(match[1]), match[2], match[3]
        line, at = line + text.count("\n", at, match.end()), match.end()
        if key.startswith("/"):
            route, depth = f"{UNKNOWN}/{key}", indent
        elif indent <= depth:
            route = ""
        elif route and indent == depth + depth // levels:
            if key == "$ref" or key.upper() in METHODS:
                found.append(("" if key == "$ref" else key.upper(), route, "", line))
        elif route and key == "operationId" and found:
            found[-1] = (*found[-1][:2], value, found[-1][3])
    return found
