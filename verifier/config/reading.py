"""TOML as people save it, checked against the options in `settings`."""

from __future__ import annotations

import math
import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

from verifier import charset
from verifier.model import UsageError
from verifier.settings import DEFAULT_LIFESPAN_DAYS, ProjectSettings, Settings

_TYPOGRAPHY = str.maketrans(
    {"\u00a0": " ", "\u202f": " ", "\u3000": " ", "\u200b": "", "\ufeff": "", "\x1a": ""}
    | {"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "＝": "=", "，": ","}
)
_BACKSLASH_HINT = "write a Windows path in 'single quotes' or with forward slashes"
_VALUE_HINT = 'text needs "quotes", booleans are true or false, and decimals take a point'


class _BadValueError(Exception):
    """Reads on from the key's name."""


def options(owner: type = Settings) -> dict[str, Field[Any]]:
    return {field.name: field for field in fields(owner) if field.metadata}


def read_user_values(data: bytes, path: Path) -> dict[str, Any]:
    table = _parse(data, str(path))
    try:
        return _convert_table(table, Settings, path.parent)
    except _BadValueError as error:
        raise UsageError(f"{path}: {error}") from None


def read_repository_values(data: bytes, name: str) -> dict[str, tuple[str, ...]]:
    table = _parse(data, name)
    allowed = [key for key, field in options().items() if field.metadata.get("in_repository")]
    try:
        for key in table:
            if key in options() and key not in allowed:
                raise _BadValueError(
                    f"{key!r} belongs in the user's configuration; "
                    f"a repository may set only {', '.join(allowed)}"
                )
            if key not in allowed:
                raise _BadValueError(_unknown("key", key, allowed))
        return _convert_table(table, Settings, Path())
    except _BadValueError as error:
        raise UsageError(f"{name}: {error}") from None


def _parse(data: bytes, name: str) -> dict[str, Any]:
    try:
        text = charset.read(data).text
    except charset.UnreadableError as error:
        raise UsageError(f"{name}: {error}") from None
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            # Only now, so that such characters inside a valid string stay as they are.
            return tomllib.loads(text.translate(_TYPOGRAPHY))
    except (ValueError, RecursionError) as error:
        reason = "nested too deeply" if isinstance(error, RecursionError) else str(error)
        raise UsageError(f"{name}: not valid TOML: {reason}{_hint(reason, text)}") from None


def _hint(reason: str, text: str) -> str:
    place = re.search(r"at line (\d+)", reason)
    line = text.split("\n")[int(place[1]) - 1] if place else text.rpartition("\n")[2]
    if line.startswith("```"):
        return "; remove the Markdown fence around it"
    if "\\" in line:
        return f"; {_BACKSLASH_HINT}"
    return f"; {_VALUE_HINT}" if "=" in line and reason.startswith(("Invalid", "Expected")) else ""


def _convert_table(table: Mapping[str, Any], owner: type, base: Path) -> dict[str, Any]:
    known = options(owner)
    values = {}
    for key, value in table.items():
        if key not in known:
            raise _BadValueError(_unknown_key(key, value, owner))
        try:
            values[key] = _CONVERTERS[str(known[key].type)](value, base)
            _apply_rules(values[key], known[key].metadata)
        except _BadValueError as error:
            raise _BadValueError(f"{key}: {error}") from None
    if values.get("every") and values.get("cron"):
        raise _BadValueError("set either every or cron, not both")
    return values


def _unknown_key(key: str, value: object, owner: type) -> str:
    if owner is ProjectSettings and key in options():
        return _misplaced(key)
    if owner is Settings and key in options(ProjectSettings):
        return f"{key!r} belongs under [[projects]]"
    if isinstance(value, dict) and value and all(inner in options() for inner in value):
        return f"unknown table {key!r}; its keys belong at the top of the file, under no table"
    return _unknown("key", key, options(owner))


def _misplaced(key: str) -> str:
    return f"{key!r} belongs at the top of the file, above every [table]"


def _unknown(what: str, word: str, valid: Iterable[str]) -> str:
    from difflib import get_close_matches

    nearest = get_close_matches(word[:100].lower(), list(valid), n=1, cutoff=0)[0]
    return f"unknown {what} {word[:100]!r}; the nearest valid one is {nearest!r}"


def _apply_rules(value: Any, rules: Mapping[str, Any]) -> None:
    items = value if isinstance(value, tuple) else (value,)
    for item in items:
        if "choices" in rules and item not in rules["choices"]:
            raise _BadValueError(_unknown("value", item, rules["choices"]))
        if rules.get("positive") and item <= 0:
            raise _BadValueError("must be above 0")


def _expect(value: Any, kind: type | tuple[type, ...], description: str) -> Any:
    if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        names = {bool: "a boolean", str: "text", list: "a list", dict: "a table", int: "a number"}
        found = names.get(type(value), "a decimal" if isinstance(value, float) else "a date")
        raise _BadValueError(f"must be {description}, not {found}")
    return value


def _boolean(value: Any, base: Path) -> bool:
    return bool(_expect(value, bool, "true or false, without quotes"))


def _number(value: Any, base: Path) -> float:
    number: float = _expect(value, (int, float), "a number, without quotes")
    if not 0 <= number < 1e9 or math.isnan(number):
        raise _BadValueError("must be 0 or more, and below a billion")
    return number


def _text(value: Any, base: Path) -> str:
    text: str = _expect(value, str, "text in quotes").strip()
    if any(character < " " for character in value):  # "C:\temp" holds a tab
        raise _BadValueError(f"holds a control character; {_BACKSLASH_HINT}")
    if not text:
        raise _BadValueError("must not be empty")
    return text


def _path(value: Any, base: Path) -> Path:
    text = _text(value, base)
    posix = text.replace("\\", "/")
    forms = (text, unicodedata.normalize("NFC", posix), unicodedata.normalize("NFD", posix))
    paths = [Path(os.path.normpath(base / os.path.expanduser(form))) for form in forms]
    return next(filter(os.path.exists, paths), paths[1])


def _list(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) else list(_expect(value, list, "a list"))


def _table(value: Any) -> dict[str, Any]:
    table: dict[str, Any] = _expect(value, dict, "a table")
    for key in table:
        if key in options():
            raise _BadValueError(_misplaced(key))
    return table


def _lifespans(value: Any, base: Path) -> dict[str, int]:
    from difflib import get_close_matches

    days = {}
    for kind, count in _table(value).items():
        # A team may have types of its own, so only a near miss counts as misspelt.
        near = get_close_matches(kind.lower(), DEFAULT_LIFESPAN_DAYS, n=1, cutoff=0.8)
        if near and near != [kind.lower()]:
            raise _BadValueError(_unknown("type", kind, near))
        days[kind.lower()] = int(_number(_expect(count, int, "whole days"), base))
    return days


def _headers(value: Any, base: Path) -> dict[str, dict[str, str]]:
    hosts: dict[str, dict[str, str]] = {}
    for host, headers in _table(value).items():
        for header, variable in _table(headers).items():
            if isinstance(variable, dict):
                raise _BadValueError(f'a host name with dots needs quotes: "{host}.{header}"')
            if not _text(variable, base).isidentifier():
                raise _BadValueError(
                    f"{header!r} must name an environment variable, not hold the value itself"
                )
            hosts.setdefault(host.lower(), {})[header] = variable.strip()
    return hosts


def _projects(value: Any, base: Path) -> tuple[ProjectSettings, ...]:
    entries = [value] if isinstance(value, dict) else _list(value)
    projects = []
    for number, entry in enumerate(entries, 1):
        table = {"repo": entry} if isinstance(entry, str) else _expect(entry, dict, "a table")
        values = _convert_table(table, ProjectSettings, base)
        if "repo" not in values:
            raise _BadValueError(f"entry {number} has no 'repo'")
        projects.append(ProjectSettings(**values))
    return tuple(projects)


def _path_map(value: Any, base: Path) -> tuple[tuple[str, Path], ...]:
    return tuple((_text(old, base), _path(new, base)) for old, new in _table(value).items())


# By the annotation of the field in `settings`.
_CONVERTERS: dict[str, Callable[[Any, Path], Any]] = {
    "bool": _boolean,
    "float": _number,
    "str": _text,
    "str | None": _text,
    "Path": _path,
    "Path | None": _path,
    "tuple[str, ...]": lambda value, base: tuple(_text(item, base) for item in _list(value)),
    "tuple[Path, ...]": lambda value, base: tuple(_path(item, base) for item in _list(value)),
    "tuple[tuple[str, Path], ...]": _path_map,
    "tuple[ProjectSettings, ...]": _projects,
    "Mapping[str, int]": _lifespans,
    "Mapping[str, Mapping[str, str]]": _headers,
}
