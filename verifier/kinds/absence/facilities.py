"""What a project has or lacks as a whole, and the files that show it."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from verifier.filetypes import is_migration
from verifier.kinds.absence.features import is_code
from verifier.resolve.groups.declarations import may_hold_tests
from verifier.resolve.groups.folders import is_test


class Facility(NamedTuple):
    what: str
    called: str  # a pattern for the words of the note, less `_SETUP`
    shown_by: Callable[[str], object]  # given a path


def _named(pattern: str) -> Callable[[str], object]:
    return lambda path: re.search(f"(?i)(?:^|/)(?:{pattern})", path)


def is_test_file(path: str) -> bool:
    return may_hold_tests(path) and (is_test(path) or "tests/" in path or "__tests__/" in path)


def _tests_in(pattern: str) -> Callable[[str], object]:
    return lambda path: is_test_file(path) and re.search(f"(?i){pattern}", path)


TESTS = Facility("tests", "(?:unit )?(?:test|testing|spec)(?: coverage)?", is_test_file)
_FACILITIES = (
    TESTS,
    Facility(
        "end-to-end tests",
        "(?:e2e|end end|playwright|cypress)(?: test| testing)?",
        _tests_in("e2e|playwright|cypress"),
    ),
    Facility("integration tests", "integration (?:test|testing)", _tests_in("integration")),
    Facility(
        "CI configuration",
        "ci(?: cd)?|continuous integration|git ?hub action",
        _named(r"\.github/workflows/.*\.ya?ml$|\.gitlab-ci\.yml|\.circleci/|Jenkinsfile$"),
    ),
    Facility(
        "a linter's configuration",
        "lint|linter|linting|es ?lint",
        _named(
            r"\.?eslint(?:rc|\.config)|biome\.json|\.?ruff\.toml|\.flake8|\.golangci|\.rubocop\.yml|\.swiftlint|\.oxlintrc"
        ),
    ),
    Facility(
        "a formatter's configuration",
        "formatter|prettier",
        _named(r"\.?prettier(?:rc|\.config)|biome\.json|\.?rustfmt\.toml|\.clang-format"),
    ),
    Facility("a Dockerfile", "docker|dockerfile|containerization", _named(r"Dockerfile")),
    Facility("a Compose file", "docker compose", _named(r"(?:docker-)?compose[\w.-]*\.ya?ml$")),
    Facility("a Makefile", "makefile", _named("Makefile$")),
    Facility("a README", "readme", lambda path: path.lower().startswith("readme")),
    Facility("a licence", "licen[sc]e", lambda path: path.lower().startswith("licen")),
    Facility("a changelog", "changelog", lambda path: path.lower().startswith("changelog")),
    Facility("a lock file", "lock|lockfile", _named(r"[\w-]+[.-]lock(?:\.json|\.yaml)?$")),
    Facility(
        "commit hooks", "(?:pre commit|git) hook", _named(r"\.pre-commit-config|\.husky/|lefthook")
    ),
    Facility("code", "(?:production |source )?code", is_code),
    Facility("migrations", "(?:database |db )?migration", is_migration),
    Facility("TypeScript", "type ?script", _named(r"tsconfig\.json$")),
)
_SETUP = set(
    "suite framework runner setup config configuration pipeline workflow file infrastructure tool "
    "tooling harness directory step".split()
)


def facility_called(words: tuple[str, ...]) -> Facility | None:
    core = " ".join(word for word in words if word not in _SETUP)
    return next((each for each in _FACILITIES if re.fullmatch(each.called, core)), None)
