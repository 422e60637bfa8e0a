"""The tasks and programs that a project's manifests declare."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any, NamedTuple

from verifier.lazy_regex import lazy
from verifier.repo.manifests import selectors
from verifier.repo.manifests.documents import document, keys

_MAKE_RULE = lazy(r"^([^\s:=#][^:=#\n]*)::?(?!=)", re.M)
_JUST_RECIPE = lazy(r"^(?:alias |mod |@)?([A-Za-z_][\w-]*)(?: :=|[^:\n]*:(?!=)|$)", re.M)


def _yaml(text: str) -> Any:
    import yaml

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(error) from error


def _make_targets(text: str) -> set[str]:
    return {target for rule in _MAKE_RULE.findall(text) for target in rule.split()}


class Runner(NamedTuple):
    programs: str
    manifests: str
    tasks: Callable[[str], set[str] | None]  # None when the file cannot be read
    verbs: str = ""  # words that introduce a task
    own_commands: str = ""  # which are no tasks when they come without a verb


_PACKAGE_MANAGER_COMMANDS = (
    "install i ci add remove rm uninstall update up upgrade init create exec dlx x link unlink why "
    "publish pack audit outdated list ls info view config cache version login store prune rebuild "
    "import patch dedupe workspace workspaces global set env setup help pm approve-builds require"
)
_SCRIPTS = keys(json.loads, "scripts")
RUNNERS = (
    Runner("npm pnpm yarn", "package.json", _SCRIPTS, "run run-script", _PACKAGE_MANAGER_COMMANDS),
    Runner("bun", "package.json", _SCRIPTS, "run", f"{_PACKAGE_MANAGER_COMMANDS} test build"),
    Runner("composer", "composer.json", _SCRIPTS, "run run-script", _PACKAGE_MANAGER_COMMANDS),
    Runner("deno", "deno.json", keys(json.loads, "tasks"), "task", "run test fmt lint check"),
    Runner("make gmake", "Makefile makefile GNUmakefile", _make_targets),
    Runner("just", "justfile Justfile .justfile", lambda text: set(_JUST_RECIPE.findall(text))),
    Runner("task", "Taskfile.yml Taskfile.yaml taskfile.yml", keys(_yaml, "tasks")),
    Runner("poe", "pyproject.toml", keys(tomllib.loads, "tool", "poe", "tasks")),
    Runner("mise", "mise.toml .mise.toml", keys(tomllib.loads, "tasks"), "run", "install use exec"),
)
RUNNER_OF = {program: runner for runner in RUNNERS for program in runner.programs.split()}
TASKS_IN = {name: runner.tasks for runner in RUNNERS for name in runner.manifests.split()}


def _python_programs(text: str) -> set[str]:
    tables = (("project", "scripts"), ("project", "gui-scripts"), ("tool", "poetry", "scripts"))
    return {name for path in tables for name in keys(tomllib.loads, *path)(text) or ()}


def _node_programs(text: str) -> set[str]:
    programs = document(text, json.loads, "bin")
    if isinstance(programs, str):
        return {str(document(text, json.loads, "name")).rpartition("/")[2]}
    return set(programs) if isinstance(programs, dict) else set()


def _rust_programs(text: str) -> set[str]:
    binaries = document(text, tomllib.loads, "bin")
    tables = binaries if isinstance(binaries, list) else [document(text, tomllib.loads, "package")]
    return {str(table["name"]) for table in tables if isinstance(table, dict) and "name" in table}


PROGRAM_MANIFESTS: dict[str, Callable[[str], set[str] | None]] = {
    "pyproject.toml": _python_programs,
    "setup.py": lambda text: set(re.findall(r"""["']([\w-]+) ?= ?[\w.]+:\w+""", text)),
    "package.json": _node_programs,
    "Cargo.toml": _rust_programs,
    "go.mod": lambda text: set(re.findall(r"^module \S*?([\w-]+)(?:/v\d+)?$", text, re.M)),
}
READERS = [*(runner.tasks for runner in RUNNERS), *PROGRAM_MANIFESTS.values(), *selectors.READERS]
