"""Groups that are spread over many files: tests, tables, and the tools of an MCP server."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from verifier.filetypes import CODE_EXTENSIONS, Standing, extension, is_migration, standing
from verifier.repo.outline import schema
from verifier.repo.outline.plain import comments_in
from verifier.repo.outline.shapes import Sort, blanked
from verifier.repo.repository import Repository
from verifier.repo.timeline import Files
from verifier.resolve.groups.folders import Folders, is_ours, is_test
from verifier.resolve.groups.group import Group

_MAX_FILES = 400  # today; beyond that a note's figure comes from a runner, and ours would differ
_IT = rb"(?m)^[ \t]*(?:it|test)(?:\.(?:only|skip|concurrent))?\("
_ANNOTATED = rb"(?m)^[ \t]*(?:@Test\b|\[(?:Fact|Test|TestMethod|Theory)\b)"
_TEST_CASE = {
    "py": rb"(?m)^[ \t]*(?:async )?def test",
    "go": rb"(?m)^func Test(?!Main\()",
    "rs": rb"(?m)^[ \t]*#\[(?:\w+::)?test\b",
    "rb": rb"""(?m)^[ \t]*(?:(?:it|test|specify|scenario) ["'{]|def test_)""",
    "php": rb"(?m)function test|^[ \t]*(?:it|test)\(|#\[Test\]",
    "swift": rb"(?m)^[ \t]*(?:func test|@Test\b)",
    "dart": rb"(?m)^[ \t]*test(?:Widgets)?\(",
    "exs": rb'(?m)^[ \t]*test "',
    "bats": rb"(?m)^@test ",
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts"), _IT),
    **dict.fromkeys(("java", "kt", "cs"), _ANNOTATED),
    **dict.fromkeys(("cc", "cpp"), rb"(?m)^TEST(?:_F|_CASE)?\("),
}
_MODEL = (
    rb"""(?m)^model (\w+) \{|\b(?:pg|sqlite|mysql)Table\(\s*["'](\w+)"""
    rb"""|__tablename__ = ["'](\w+)|^ +create_table "(\w+)"""
)
_MODEL_WORDS = ("pgTable", "sqliteTable", "mysqlTable", "__tablename__")
_TOOL = rb"(?m)^[ \t]*(?:@\w+\.tool\b|#\[tool\()|\b(?:server|mcp)\.(?:tool|registerTool|AddTool)\("


def may_hold_tests(path: str) -> bool:
    kind = extension(path)
    in_suite = is_test(path) or "/__tests__/" in path
    return kind in _TEST_CASE and (in_suite or kind in ("rs", "bats")) and is_ours(path)


class Declarations:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._folders = Folders(repository)
        self._found: dict[str, list[str]] = {}
        self._tests: dict[str, list[Group]] = {}

    def _in_file(self, what: str, read: Callable[[str, bytes], list[str]], *file: str) -> list[str]:
        path, blob = file
        key = f"{what} {blob[:20]}"
        if key not in self._found:
            cache = self._repository.caches["declarations"]
            found = cache.load(key, list[str])
            if found is None and (content := self._repository.blobs.read(blob)) is not None:
                found = read(path, content)
                cache.store(key, found)
            self._found[key] = found or []
        return self._found[key]

    def _group(
        self, place: str, what: str, paths: Iterable[str], read: Callable[[str, bytes], list[str]]
    ) -> list[Group]:
        def members(files: Files) -> list[str]:
            return [name for file in files.items() for name in self._in_file(what, read, *file)]

        past = self._folders.past_of(paths, edits=True)
        return [Group(place, what, past, members)] if 0 < len(past.today) <= _MAX_FILES else []

    def tests(self, place: str) -> list[Group]:
        """In a file or below a folder: all of them, and those of each language."""
        if place not in self._tests:
            is_file = place in self._repository.tree.files
            paths = [place] if is_file else list(filter(may_hold_tests, self._folders.below(place)))
            by_language: dict[bytes | None, list[str]] = {}
            for path in paths:
                by_language.setdefault(_TEST_CASE.get(extension(path)), []).append(path)
            parts = [paths, *(by_language.values() if len(by_language) > 1 else ())]
            label = place if is_file else f"{place or '.'}/"
            groups = (self._group(label, "tests", part, _test_cases) for part in parts)
            self._tests[place] = [group for each in groups for group in each]
        return self._tests[place]

    def _with_words(self, *words: str) -> list[str]:
        """The files that have one of these words, or lost it."""
        names = self._repository.names
        paths = [path for word in words for path in names.files_with(word)]
        paths += (change.path for word in words for change in names.changes_removing(word))
        return [p for p in paths if extension(p) in CODE_EXTENSIONS and is_ours(p)]

    def tools(self) -> list[Group]:
        paths = self._with_words("tool", "registerTool", "AddTool")
        return self._group("./", "tools", paths, partial(_matches, _TOOL))

    def models(self, dumps: bool) -> list[Group]:
        """A dump of the schema also has the tables that no model stands for."""
        endings = (".prisma", "db/schema.rb") if dumps else (".prisma",)
        paths = [path for path in self._folders.below("") if path.endswith(endings)]
        paths += (p for p in self._with_words(*_MODEL_WORDS) if standing(p) is Standing.SOURCE)
        return self._group("./", "tables", paths, partial(_matches, _MODEL))

    def tables(self, place: str) -> Iterator[Group]:
        """What the SQL of a file, or the migrations in their order, leave standing."""
        paths = self._folders.below(place) or [place]
        label = place
        if place not in self._repository.tree.files:
            label = f"{place or '.'}/"
            paths = [p for p in paths if standing(p) is Standing.MIGRATION and is_ours(p)]
        parts = [paths, list(filter(is_migration, paths))]
        for part in parts[: 1 + (parts[0] != parts[1])]:
            for group in self._group(label, "statements", part, _statements):
                yield Group(group.place, "tables", group.past, partial(_standing, group))


def _test_cases(path: str, content: bytes) -> list[str]:
    pattern = _TEST_CASE.get(extension(path))
    return [""] * len(re.findall(pattern, content)) if pattern else []


def _matches(pattern: bytes, path: str, content: bytes) -> list[str]:
    return [b"".join(match.groups(b"")).decode() for match in re.finditer(pattern, content)]


def _statements(path: str, content: bytes) -> list[str]:
    """A created table's name, or a dropped one's after a minus."""
    code = schema.forward_part(blanked(content, comments_in(content, extension(path))))
    return [
        "-" * (d.sort is Sort.DROPPED) + d.name
        for d in schema.definitions(code, migration=True)
        if not re.search(rb"(?i)\b(?:view|column)\s|_column\b", code[d.start : d.end])
    ]


def _standing(statements: Group, files: Files) -> set[str]:
    tables = set()
    for name in statements.members(dict(sorted(files.items()))):
        tables.add(name)
        if name.startswith("-"):
            tables -= {name, name[1:]}
    return tables
