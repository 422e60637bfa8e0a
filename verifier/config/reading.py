"""TOML as people save it, checked against the options in `settings`."""

from __future__ import annotations

import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import Field, fields
from functools import cache
from pathlib import Path
from typing import Any, get_origin, get_type_hints

import msgspec

from verifier import charset
from verifier.model import UsageError
from verifier.settings import DEFAULT_LIFESPAN_DAYS, ProjectSettings, Settings

_TYPOGRAPHY = str.maketrans(
    {"\u00a0": " ", "\u202f": " ", "\u3000": " ", "\u200b": "", "\ufeff": "", "\x1a": ""}
    | {"“": '"', "”": '"', "„": '"', "‘": "'", "’": "'", "＝": "=", "，": ","}
)
_BACKSLASH_HINT = "write a Windows path in 'single quotes' or with forward slashes"
_VALUE_HINT = 'text needs "quotes", booleans are true or false, and decimals take a point'


_TYPES_IN_WORDS = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "str": "text in quotes",
    "array": "a list",
    "object": "a table",
}
_MISMATCH = re.compile(r"Expected `(\w+)[^`]*`, got `(\w+)`")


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
            values[key] = _convert(key, value, _annotations(owner)[key], base)
            _apply_rules(values[key], known[key].metadata)
        except _BadValueError as error:
            raise _BadValueError(f"{key}: {error}") from None
        except RecursionError:
            raise _BadValueError(f"{key}: is nested too deeply") from None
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

    plain = unicodedata.normalize("NFKC", word[:100]).lower()
    nearest = get_close_matches(plain, list(valid), n=1, cutoff=0)[0]
    return f"unknown {what} {word[:100]!r}; the nearest valid one is {nearest!r}"


def _apply_rules(value: Any, rules: Mapping[str, Any]) -> None:
    if isinstance(value, Mapping):
        value = tuple(value.values())
    for item in value if isinstance(value, tuple) else (value,):
        if "choices" in rules and item not in rules["choices"]:
            raise _BadValueError(_unknown("value", item, rules["choices"]))
        if rules.get("positive") and item <= 0:
            raise _BadValueError("must be above 0")
        if isinstance(item, int | float) and not 0 <= item < 1e9:
            raise _BadValueError("must be 0 or more, and below a billion")


@cache
def _annotations(owner: type) -> dict[str, Any]:
    return get_type_hints(owner)


def _convert(key: str, value: Any, annotation: Any, base: Path) -> Any:
    if key == "projects":
        return _projects(value, base)
    value = _trimmed(value)
    if key == "path_map":
        return tuple(_typed(value, dict[str, Path], base).items())
    if key == "host_headers":
        _refuse_dotted_hosts(value)
    if get_origin(annotation) is tuple and isinstance(value, str):
        value = [value]
    typed = _typed(value, annotation, base)
    if key == "lifespan_days":
        return _lifespans(typed)
    return _headers(typed) if key == "host_headers" else typed


def _typed(value: Any, annotation: Any, base: Path) -> Any:
    for key in value if isinstance(value, dict) else ():
        if key in options():
            raise _BadValueError(_misplaced(key))
    try:
        return msgspec.convert(
            value, annotation, dec_hook=lambda _, text: _path(_typed(text, str, base), base)
        )
    except msgspec.ValidationError as error:
        if not (mismatch := _MISMATCH.match(str(error))):
            raise _BadValueError(error) from None
        wanted, found = (_TYPES_IN_WORDS.get(name, "a date") for name in mismatch.groups())
        subject = "each entry " if " - at `" in str(error) else ""
        raise _BadValueError(f"{subject}must be {wanted}, not {found}") from None


def _trimmed(value: Any) -> Any:
    """Every text in the value without the spaces around it."""
    if isinstance(value, list):
        return [_trimmed(item) for item in value]
    if isinstance(value, dict):
        return {_trimmed(key): _trimmed(item) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    if any(character < " " for character in value):  # "C:\temp" holds a tab
        raise _BadValueError(f"holds a control character; {_BACKSLASH_HINT}")
    if not value.strip():
        raise _BadValueError("must not be empty")
    return value.strip()


def _path(text: str, base: Path) -> Path:
    posix = text.replace("\\", "/")
    forms = (text, unicodedata.normalize("NFC", posix), unicodedata.normalize("NFD", posix))
    paths = [Path(os.path.normpath(base / os.path.expanduser(form))) for form in forms]
    return next(filter(os.path.exists, paths), paths[1])


def _lifespans(days: Mapping[str, int]) -> dict[str, int]:
    from difflib import get_close_matches

    for kind in days:
        # A team may have types of its own, so only a near miss counts as misspelt.
        near = get_close_matches(kind.lower(), DEFAULT_LIFESPAN_DAYS, n=1, cutoff=0.8)
        if near and near != [kind.lower()]:
            raise _BadValueError(_unknown("type", kind, near))
    return {kind.lower(): count for kind, count in days.items()}


def _refuse_dotted_hosts(value: Any) -> None:
    for host, headers in _typed(value, dict[str, dict[str, Any]], Path()).items():
        for header, variable in headers.items():
            if isinstance(variable, dict):
                raise _BadValueError(f'a host name with dots needs quotes: "{host}.{header}"')
            if header in options():
                raise _BadValueError(_misplaced(header))


def _headers(hosts: Mapping[str, Mapping[str, str]]) -> dict[str, Mapping[str, str]]:
    for headers in hosts.values():
        for header, variable in headers.items():
            if not variable.isidentifier():
                raise _BadValueError(
                    f"{header!r} must name an environment variable, not hold the value itself"
                )
    return {host.lower(): headers for host, headers in hosts.items()}


def _projects(value: Any, base: Path) -> tuple[ProjectSettings, ...]:
    entries = [value] if isinstance(value, dict | str) else value
    projects = []
    for number, entry in enumerate(_typed(entries, list[dict[str, Any] | str], base), 1):
        table = {"repo": entry} if isinstance(entry, str) else entry
        values = _convert_table(table, ProjectSettings, base)
        if "repo" not in values:
            raise _BadValueError(f"entry {number} has no 'repo'")
        projects.append(ProjectSettings(**values))
    return tuple(projects)
