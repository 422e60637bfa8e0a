"""Changes one member of a JSON text and keeps the rest as it is, comments included.

Gemini CLI and Cursor allow comments in their settings, which a parser would drop.
"""

from __future__ import annotations

import json
import re
from typing import Any

_STRING = r'"(?:[^"\\]|\\.)*"'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?\*/|\A\ufeff", re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_INDENT = re.compile(r'\n([ \t]+)"')


def load(text: str) -> dict[str, Any]:
    """Raises ValueError unless it is an object."""
    value = json.loads(_bare(text))
    if not isinstance(value, dict):
        raise ValueError("it holds no JSON object")
    return value


def put(text: str, keys: list[str], value: object) -> str:
    """The objects on the way to the last key must exist."""
    bare = _bare(text)
    members, opening, closing = _object_at(bare, keys[:-1])
    line_end = "\r\n" if "\r\n" in text else "\n"
    step = indented[1] if (indented := _INDENT.search(bare)) else "  "
    margin = line_end + step * len(keys)
    written = json.dumps(value, indent=step).replace("\n", margin)
    if keys[-1] in members:
        _, start, end = members[keys[-1]]
        return text[:start] + written + text[end:]
    member = f"{margin}{json.dumps(keys[-1])}: {written}"
    # It goes first, where no other member's comment can get between it and its comma.
    if not members and not text[opening + 1 : closing].strip():
        return text[: opening + 1] + member + margin.removesuffix(step) + text[closing:]
    return text[: opening + 1] + member + "," * bool(members) + text[opening + 1 :]


def remove(text: str, keys: list[str]) -> str:
    bare = _bare(text)
    members, opening, closing = _object_at(bare, keys[:-1])
    start, _, end = members[keys[-1]]
    # The line end before it goes too, unless that ends a comment with more on this line.
    lead = len(text[:start].rstrip())
    lead = lead if bare[lead - 1] == text[lead - 1] != " " else start
    if len(members) == 1:
        inside = text[opening + 1 : lead] + text[end:closing]
        return text[: opening + 1] + inside * bool(inside.strip()) + text[closing:]
    if (comma := bare.find(",", end, closing)) >= 0:
        return text[:lead] + text[end:comma] + text[comma + 1 :]
    comma = bare.rindex(",", opening, start)
    return text[:comma] + text[comma + 1 : lead] + text[end:]


def _bare(text: str) -> str:
    """With spaces for comments, so that positions stay."""
    return _STRING_OR_COMMENT.sub(lambda m: m[0] if m[0][0] == '"' else " " * len(m[0]), text)


def _object_at(bare: str, keys: list[str]) -> tuple[dict[str, tuple[int, int, int]], int, int]:
    """Where each member starts, where its value starts and ends; and where the braces are."""
    opening = _object_at(bare, keys[:-1])[0][keys[-1]][1] if keys else bare.index("{")
    decoder, members, at = json.JSONDecoder(), {}, _skip(bare, opening + 1)
    while bare[at] != "}":
        key, after_key = decoder.raw_decode(bare, at)
        start = _skip(bare, after_key)
        _, end = decoder.raw_decode(bare, start)
        members[key], at = (at, start, end), _skip(bare, end)
    return members, opening, at


def _skip(bare: str, at: int) -> int:
    gap = _GAP.match(bare, at)
    return gap.end() if gap else at
