"""The names by which a command line selects a part of the project. None is an unreadable file."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from verifier.lazy_regex import lazy
from verifier.repo.manifests.documents import document, keys

_SERVICES = lazy(r"^services:.*\n((?:[ \t#].*\n|\r?\n)*)", re.M)
_KEY = lazy(r"""^( +)["']?([\w.-]+)["']?:""", re.M)
_INCLUDE = lazy(r"""^[ \t]*include\b[ (]*((?:\s*["'][^"'\n]+["'],?)+)""", re.M)


def _name(parse: Callable[[str], Any], *path: str) -> Callable[[str], set[str] | None]:
    def read(text: str) -> set[str] | None:
        name = document(text, parse, *path)
        return None if name is None else {name} if isinstance(name, str) else set()

    return read


def _all_keys(*paths: str) -> Callable[[str], set[str] | None]:
    def read(text: str) -> set[str] | None:
        tables = [keys(tomllib.loads, *path.split("."))(text) for path in paths]
        return None if None in tables else {key for table in tables for key in table or ()}

    return read


node_package = _name(json.loads, "name")
rust_package = _name(tomllib.loads, "package", "name")
python_package = _name(tomllib.loads, "project", "name")
rust_features = _all_keys("features", "dependencies")  # an optional dependency is a feature too
python_extras = _all_keys("project.optional-dependencies", "tool.poetry.extras")
python_groups = _all_keys("dependency-groups", "tool.poetry.group")
python_scripts = _all_keys("project.scripts", "tool.poetry.scripts")


def compose_services(text: str) -> set[str]:
    """Without a YAML parser, which would refuse Compose's own tags."""
    block = _SERVICES.search(text + "\n")
    found = _KEY.findall(block[1]) if block else []
    return {name for indent, name in found if indent == found[0][0]}


def gradle_modules(text: str) -> set[str]:
    names = (n for listed in _INCLUDE.findall(text) for n in re.findall(r"[\w:.-]+", listed))
    return {f":{name.lstrip(':')}" for name in names}


def fastlane_lanes(text: str) -> set[str]:
    return set(re.findall(r"^[ \t]*lane[ (]+:(\w+)", text, re.M))


READERS: list[Callable[[str], set[str] | None]] = [
    *(node_package, rust_package, python_package, rust_features, python_extras, python_groups),
    *(python_scripts, compose_services, gradle_modules, fastlane_lanes),
]
