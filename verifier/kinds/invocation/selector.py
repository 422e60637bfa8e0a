"""The package, feature, module, service or lane that a command selects. Each sort is one row."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from verifier.filetypes import DEPENDENCY_FOLDERS, base_name, parent
from verifier.kinds.invocation.lines import Line, command_lines, words_of
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage
from verifier.model import Claim, Form, Kind
from verifier.reading.mention import Mention
from verifier.repo.history.past import Past
from verifier.repo.manifests import selectors
from verifier.repo.manifests.dependencies import Dependencies, key_of
from verifier.repo.programs import Reader
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present
from verifier.resolve.stretch import Stretch, stretch_when_written


class Sort(NamedTuple):
    noun: str
    programs: str
    pattern: str  # its group is a name, or several with commas between
    manifests: str
    names: Reader


_NAME = r"""["']?((?:@[\w.-]+/)?\w[\w,-]*+(?:\.\w[\w-]*+)*+)(?![/*{<$])"""
_PYPROJECT = r"pyproject\.toml"
_SORTS = (
    Sort(
        "package", "cargo", rf" (?:-p|--package)[ =]{_NAME}", r"Cargo\.toml", selectors.rust_package
    ),
    Sort(
        "feature",
        "cargo",
        rf" (?:-F|--features)[ =]{_NAME}",
        r"Cargo\.toml",
        selectors.rust_features,
    ),
    Sort(
        "package",
        "pnpm npm yarn bun turbo",
        rf"(?: (?:--filter|-F|--workspace)[ =]|^yarn workspace |^npm .*? -w ){_NAME}",
        r"package\.json",
        selectors.node_package,
    ),
    Sort("package", "uv", rf" --package[ =]{_NAME}", _PYPROJECT, selectors.python_package),
    Sort(
        "extra",
        "uv poetry pip pip3",
        rf"""(?: --extras?[ =]| ["']?\.\[){_NAME}""",
        _PYPROJECT,
        selectors.python_extras,
    ),
    Sort(
        "group",
        "uv poetry",
        rf"(?: --(?:only-)?group[ =]|^poetry install --with ){_NAME}",
        _PYPROJECT,
        selectors.python_groups,
    ),
    # With a word after it, it is a `command` like any other.
    Sort(
        "script",
        "uv poetry pdm",
        rf"^\w+ run {_NAME}(?: -\S+)*$",
        _PYPROJECT,
        selectors.python_scripts,
    ),
    Sort(
        "module",
        "gradle gradlew gradlew.bat",
        r" ((?::[\w.-]++)+):\w",
        r"settings\.gradle(?:\.kts)?",
        selectors.gradle_modules,
    ),
    Sort(
        "lane",
        "fastlane",
        r"^fastlane (?:(?:ios|android|mac) )?(\w++)",
        "Fastfile",
        selectors.fastlane_lanes,
    ),
    Sort("service", "", "", r"[\w.-]*compose[\w.-]*\.ya?ml", selectors.compose_services),
)
_SERVICE = len(_SORTS) - 1
_PROGRAMS = {program for sort in _SORTS for program in sort.programs.split()}
_COMPOSE = lazy(r"(?:docker|podman)[ -]compose ")
_ONE_SERVICE = ("exec", "run")
_MANY_SERVICES = ("up", "logs", "build", "restart", "stop", "start", "pull", "down", "rm", "ps")
_TAKES_VALUE = set(
    "-e --env -u --user -w --workdir -v --volume -p --name --entrypoint --tail -n --since".split()
)


class SelectorFields(msgspec.Struct, frozen=True):
    sort: int


def find(passage: Passage) -> Iterator[Mention]:
    for line in command_lines(passage):
        for index, name, start in _services(line) if _COMPOSE.match(line.text) else _selected(line):
            fields = SelectorFields(index)
            yield Mention(Kind.COMMAND, start, start + len(name), name, fields, Form.MARKED)


def _selected(line: Line) -> Iterator[tuple[int, str, int]]:
    program = base_name(line.text.partition(" ")[0])
    own_part = line.text.partition(" -- ")[0]
    for index, sort in enumerate(_SORTS) if program in _PROGRAMS else ():
        for match in (
            re.finditer(sort.pattern, own_part) if program in sort.programs.split() else ()
        ):
            for name in re.finditer(r"[^,]+", match[1]):
                yield index, name[0], line.start + match.start(1) + name.start()


def _services(line: Line) -> Iterator[tuple[int, str, int]]:
    verb = previous = ""
    for word, start in words_of(line):
        if not verb:
            verb = word if word in _ONE_SERVICE + _MANY_SERVICES else ""
        elif not (word.startswith("-") or previous in _TAKES_VALUE):
            if not re.fullmatch(r"[a-z][\w.-]*", word):
                return
            yield _SERVICE, word, start
            if verb in _ONE_SERVICE:
                return
        previous = word


def observe(claims: Sequence[Claim[SelectorFields]], context: Context) -> list[Observation]:
    return [_observe(claim, _SORTS[claim.fields.sort], context) for claim in claims]


def _observe(claim: Claim[SelectorFields], sort: Sort, context: Context) -> Observation:
    repository, name = context.repo, claim.target
    named = repository.path_index.named_like(re.compile(sort.manifests))
    paths = sorted((p for p in named if DEPENDENCY_FOLDERS.isdisjoint(p.split("/"))), key=len)
    past = Past(repository.history, repository.tree.files, paths, edits=True)

    def declaring(files: Files) -> str | None:
        for path, blob in files.items():
            names = repository.programs.declared(sort.names, path, blob) or ()
            if name in names or (
                sort.names is selectors.node_package and _is_short_for(name, names)
            ):
                return path
        return None

    if path := declaring(past.today):
        article = "an" if sort.noun.startswith("e") else "a"
        return present(path, f"is {article} {sort.noun} in {path}")
    unreadable = any(repository.programs.declared(sort.names, p) is None for p in past.today)
    if unreadable or _is_found_otherwise(name, sort, past.today, context):
        return NO_REFERENCE
    stretch = stretch_when_written(claim, context, past, declaring)
    if stretch is None:
        return NO_REFERENCE
    path = declaring(stretch.files) or ""
    if path not in past.today and repository.path_index.is_ignored(path):
        return NO_REFERENCE  # it only left git
    new = _renamed_to(name, sort, path, stretch, context)
    # A manifest has one name, but of several services one may go while another comes.
    certain = sort.noun == "package"
    return broken(
        f"{sort.noun}-{'renamed' if new and certain else 'removed'}",
        f"is now {new} in {path}" if new and certain else f"is no {sort.noun} in {path} any more",
        stretch.end,
        stretch.born,
        suggestion=new,
        replacement=new if certain else None,
        looked=(path,),
    )


def _is_short_for(name: str, names: set[str] | tuple[()]) -> bool:
    """pnpm lets the scope be left out."""
    return any(each.endswith(f"/{name}") for each in names)


def _is_found_otherwise(name: str, sort: Sort, today: Files, context: Context) -> bool:
    repository = context.repo
    if sort.noun in ("package", "script"):  # `cargo -p` and `uv run` also take a dependency
        dependencies = context.shared(Dependencies)
        return sort.names is not selectors.node_package and bool(
            dependencies.manifests_with(key_of(name))
        )
    if sort.noun == "module":  # the settings may compute their modules
        folder = name.replace(":", "/").lstrip("/")
        builds = (f"{parent(p)}/{folder}/build.gradle{e}" for p in today for e in ("", ".kts"))
        return any(repository.path_index.exists(build.lstrip("/")) for build in builds)
    if sort.noun == "feature":
        return any(f"\n{name} =".encode() in repository.code.content(path) for path in today)
    imports = (b"\ninclude:", b"\nimport")  # it may have moved to a file of any name
    return any(word in b"\n" + repository.code.content(path) for path in today for word in imports)


def _renamed_to(name: str, sort: Sort, path: str, stretch: Stretch, context: Context) -> str | None:
    programs = context.repo.programs
    today = programs.declared(sort.names, path) or set()
    if sort.noun == "package":
        return min(today, default=None)
    for change in stretch.end.changes:
        if change.path == path:
            before, after = (programs.declared(sort.names, path, b) or set() for b in change[2:])
            if before - after == {name} and len(came := (after - before) & today) == 1:
                return came.pop()
    return None
