"""What a manifest requires, and what a lock file pins. A format is one row in a table."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from typing import Any

from verifier.filetypes import base_name
from verifier.lazy_regex import lazy

Pairs = Iterable[tuple[str, str]]  # a name, and its version or range as written

_PEP_508 = lazy(r"\s*([A-Za-z0-9][\w.-]*+)(?:\[[^\]]*\])?\s*\(?([<>=~!^][^;#]*|(?=[;#@]|$))")
_TOML_TABLES = (
    "dependencies",
    "dev-dependencies",
    "build-dependencies",
    "packages",
    "dev-packages",
)
_TOML_LISTS = ("dependencies", "dev-dependencies", "optional-dependencies", "dependency-groups")
_TOML_RUNTIMES = {"requires-python": "python", "rust-version": "rust", "channel": "rust"}
_JSON_TABLES = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_JSON_TABLES_TOO = ("engines", "require", "require-dev")
_MAX_DEPTH = 6
IMAGE = " image"  # ends a server's name, to keep it apart from its client library
_SERVER_IMAGE = lazy(
    r"""(?m)^[ \t]+image: *["']?(?:[\w.-]+/)*(postgres|redis|mysql|mongo)(?:ql|db)?:(\d[\d.]*)"""
)


def _json(text: str) -> Pairs:
    document = json.loads(text)
    for key in (*_JSON_TABLES, *_JSON_TABLES_TOO):
        table = document.get(key) if isinstance(document, dict) else None
        if isinstance(table, dict):
            yield from ((name, str(wanted)) for name, wanted in table.items())
    if isinstance(document, dict) and isinstance(manager := document.get("packageManager"), str):
        yield manager.partition("+")[0].partition("@")[::2]  # a checksum may follow


def _requirement_lines(lines: Iterable[Any]) -> Pairs:
    matches = (_PEP_508.match(line) for line in lines if isinstance(line, str))
    return [(match[1], match[2]) for match in matches if match]


def _toml(table: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, str]]:
    """Python's and Cargo's tables, wherever a tool or a workspace nests them."""
    for key, value in table.items():
        if key in _TOML_RUNTIMES and isinstance(value, str):
            yield _TOML_RUNTIMES[key], value
        elif key in _TOML_LISTS and isinstance(value, list):
            yield from _requirement_lines(value)
        elif not isinstance(value, dict) or depth > _MAX_DEPTH:
            continue
        elif key in _TOML_TABLES and "find" not in value:
            for name, wanted in value.items():
                yield name, str(wanted.get("version", "") if isinstance(wanted, dict) else wanted)
        elif key in _TOML_LISTS:
            groups = (group for group in value.values() if isinstance(group, list))
            yield from _requirement_lines(line for group in groups for line in group)
        else:
            yield from _toml(value, depth + 1)


def _catalogue(text: str) -> Pairs:
    versions = tomllib.loads(text).get("versions")
    return [(k, str(v)) for k, v in versions.items()] if isinstance(versions, dict) else []


def _pattern(*patterns: str) -> Callable[[str], Pairs]:
    return lambda text: [pair for each in patterns for pair in re.findall(each, text, re.M)]


def _servers(text: str) -> Pairs:
    return [(name + IMAGE, version) for name, version in _SERVER_IMAGE.findall(text)]


def _runtime(name: str) -> Callable[[str], Pairs]:
    return lambda text: [(name, text.strip().removeprefix(f"{name}-"))]


_MANIFESTS: dict[str, Callable[[str], Pairs]] = {
    "package.json composer.json": _json,
    "pyproject.toml Pipfile Cargo.toml rust-toolchain.toml": lambda s: _toml(tomllib.loads(s)),
    "requirements*.txt requirements*.in": lambda text: _requirement_lines(text.splitlines()),
    "go.mod": _pattern(r"^(?:require |\t)([\w./-]+) v(\S+)$", r"^(go) (\S+)"),
    "Gemfile": _pattern(
        r"""^[ \t]*gem ["']([\w.-]+)["'](?:, *["']([^"'\n]+))?""", r"""^(ruby) ["']([^"'\n]+)"""
    ),
    "build.gradle build.gradle.kts": _pattern(
        r"""^[ \t]*\w+[ (]+(?:platform\()?["'][\w.-]+:([\w.-]+)(?::([^"'\n]+))?["']""",
        r"""^[ \t]*(?:id|kotlin)[ (]+["']([\w.-]+)["']\)? version ["']([^"'\n]+)""",
    ),
    "libs.versions.toml": _catalogue,
    "pom.xml": _pattern(r"<artifactId>([\w.-]+)</artifactId>\s*+(?:<version>([^<]+))?"),
    "*.csproj Directory.Packages.props": _pattern(
        r'<Package\w+ Include="([\w.-]+)"(?: Version="([^"]+))?'
    ),
    "compose*.yml compose*.yaml docker-compose*.yml docker-compose*.yaml": _servers,
    ".tool-versions": _pattern(r"^([\w-]+) +(\S+)"),
    ".python-version": _runtime("python"),
    ".ruby-version": _runtime("ruby"),
    ".nvmrc .node-version": _runtime("node"),
}
MANIFEST_NAMES = lazy(
    "|".join(re.escape(name).replace(r"\*", ".*") for key in _MANIFESTS for name in key.split())
)

_TOML_LOCK = r'name = "(?i:NAME)"\r?\nversion = "([^"]+)'
# By the manifest that they lie beside or above. NAME stands for the package's.
LOCKS = {
    "package.json": {
        "package-lock.json": r'"node_modules/NAME": \{\s*"version": "([^"]+)',
        "pnpm-lock.yaml": r"\n +'?NAME'?:\s+specifier: .*\s+version: (\d[\w.-]*)",
        "yarn.lock": r'\n"?NAME@.*\s+version:? "?(\d[\w.-]*)',
        "bun.lock": r'"NAME": \["NAME@(\d[\w.-]*)',
    },
    "pyproject.toml": dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock"), _TOML_LOCK),
    "Pipfile": {"Pipfile.lock": r'"(?i:NAME)": \{[^{}]*?"version": "==([^"]+)'},
    "Cargo.toml": {"Cargo.lock": _TOML_LOCK},
    "Gemfile": {"Gemfile.lock": r"\n {4}NAME \((\d[\w.]*)"},
    "composer.json": {"composer.lock": r'"name": "NAME",\s*"version": "v?([^"]+)'},
}


def required(path: str, content: bytes) -> list[tuple[str, str]] | None:
    """None when the manifest cannot be read."""
    name = base_name(path)
    read = next(
        r for key, r in _MANIFESTS.items() if any(fnmatchcase(name, n) for n in key.split())
    )
    try:
        return list(read(content.decode("utf-8-sig", "replace").replace("\r\n", "\n")))
    except (ValueError, RecursionError):
        return None


def pinned(pattern: str, package: str, content: bytes) -> list[str]:
    spellings = "[-_.]".join(map(re.escape, re.split(r"[-_.]", package)))
    found = re.findall(pattern.replace("NAME", spellings).encode(), content)
    return list(dict.fromkeys(version.decode(errors="replace") for version in found))
