"""A flag with one dash, after one of the repository's own programs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verifier.filetypes import Standing, base_name, extension, parent, standing
from verifier.kinds.invocation.lines import command_lines
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Claim, Form, Kind
from verifier.reading.fields import CommandFields
from verifier.reading.mention import Mention
from verifier.repo.history.past import Past
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present
from verifier.resolve.paths import tidy
from verifier.resolve.programs import script_files
from verifier.resolve.stretch import stretch_when_written

_PROGRAM = lazy(
    r"(?:(?:go|uv|poetry) run |python3? (?:-m )?|(?:node|tsx|bun|bash|sh|ruby|pwsh) )*+"
    r"([\w.][\w./-]*+)(?= )"
)
_CARGO_RUN = lazy(r"cargo run(?: --(?:release|quiet)| -q)*(?: (?:--bin|-p) ([\w-]+))? --(?= )")
_ALONE = lazy(r"-([a-z][\w-]{2,40})(?:[ =]\S{1,40})?")  # only Go spells a word with one dash
_FLAG = lazy(r"(?<= )-([A-Za-z][\w-]*+)(?![^ =])")
_COMMON = set(
    "git ls rm cp mkdir curl grep docker go cargo npm pnpm uv pip pytest ssh gh find".split()
)
_HELP = ("h", "help")
_ANY_GO_PROGRAM, _THE_CRATE = "", "cargo"
_LANGUAGES = {"Cargo.toml": "rs", "package.json": "js mjs cjs ts", "pyproject.toml": "py"}
_MAY_PARSE = lazy(r"(?i)cli|cmd|command|main|args|option|bin/")
_MAX_FILES = 40
# How a parser declares NAME, as opposed to passing it on to another program.
_DECLARATIONS = (
    r"""(?:rgument|ption|\.on)\(\s*(?:[^\s,()]+,\s*){0,2}["']-NAME["', ]""",
    r"""\b(?:short|alias)(?: = |\(|: )["']NAME["']""",
    r"""\.(?:String|Bool|U?[iI]nt|Float|Duration|Var)\w*\((?:&?[\w.]+, )?(?:"[\w-]+", )?"NAME",""",
    r"(?m)(?:^[ \t]*|\| ?)-NAME ?[|)]",
)


def find(passage: Passage) -> Iterator[Mention]:
    for span in passage.code if passage.style is not Style.FENCE else ():
        if alone := _ALONE.fullmatch(passage.text, *span):
            yield from _mention(span.start, alone[1], _ANY_GO_PROGRAM)
    for line in command_lines(passage):
        if " -" not in line.text:
            continue
        cargo = _CARGO_RUN.match(line.text)
        program = cargo or _PROGRAM.match(line.text)
        if program is None or program[1] in _COMMON:
            continue
        end = line.text.find(" -- ", program.end())
        for flag in _FLAG.finditer(line.text, program.end(), len(line.text) if end < 0 else end):
            yield from _mention(line.start + flag.start(), flag[1], program[1] or _THE_CRATE)


def _mention(start: int, name: str, program: str) -> Iterator[Mention]:
    if name not in _HELP:
        end = start + 1 + len(name)
        yield Mention(Kind.FLAG, start, end, f"-{name}", CommandFields(program), Form.MARKED)


def observe(claims: Sequence[Claim[CommandFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[CommandFields], context: Context) -> Observation:
    repository, name = context.repo, claim.target[1:]
    program = claim.fields.program
    paths = _go_files(name, context) if program == _ANY_GO_PROGRAM else _sources(program, context)
    past = Past(repository.history, repository.tree.files, paths, edits=True)
    if not paths:
        return NO_REFERENCE
    patterns = [each.replace("NAME", re.escape(name)) for each in _DECLARATIONS]
    if len(name) == 1:
        patterns.append(rf"""getopts ["']?[\w:]*{name}""")
        patterns.append(rf"[(, ]short[,)][^\]]{{0,300}}\]\s*(?:pub\S* )?{name}\w*:")  # clap

    def declaring(files: Files) -> str | None:
        for path, blob in files.items():
            text = repository.code.content(path, blob).decode(errors="replace")
            if any(re.search(pattern, text) for pattern in patterns):
                return path
        return None

    if path := declaring(past.today):
        return present(path, f"is declared in {path}")
    stretch = stretch_when_written(claim, context, past, declaring)
    if stretch is None:
        return NO_REFERENCE
    # The parser may have moved to another file, or be written in a way that no pattern knows.
    moved = {change.path: change.new for change in stretch.end.changes if change.new}
    quoted = re.compile(rf"""["'](?:-{re.escape(name)}|{re.escape(name)})["']""".encode())
    if declaring(moved) or any(quoted.search(repository.code.source(p)) for p in past.today):
        return NO_REFERENCE
    path = declaring(stretch.files) or ""
    return broken("flag-removed", f"removed from {path}", stretch.end, stretch.born, looked=(path,))


def _go_files(name: str, context: Context) -> list[str]:
    """Those that have the word, or lost it."""
    names = context.repo.names
    if not context.repo.path_index.named("go.mod"):
        return []
    paths = {*names.files_with(name), *(change.path for change in names.changes_removing(name))}
    found = sorted(path for path in paths if path.endswith(".go") and "_test." not in path)
    return found if len(found) <= _MAX_FILES else []


def _sources(program: str, context: Context) -> list[str]:
    """The files, present and former, in which the program may declare its flags."""
    files, built = context.repo.tree.files, context.repo.programs.built
    main = "Cargo.toml" if program == _THE_CRATE else built.get(base_name(program), "")
    if base_name(main) in _LANGUAGES and "/" not in program:
        return _entry_files(main, context)
    if base_name(main) == "go.mod":
        main = f"{parent(main)}/main.go".lstrip("/")
    elif program.endswith(".go"):
        main = tidy(program)
    elif not main.endswith(".go") and "." in program:
        main = f"{tidy(program)}/main.go".removeprefix("./")
    if main not in files or not main.endswith(".go"):
        module = program.replace(".", "/")
        modules = [p for p in (f"{module}.py", f"{module}/__main__.py") if p in files]
        scripts = script_files(program, context) or modules or [main] * (main in files)
        return scripts if len(scripts) == 1 else []
    below = context.repo.path_index.below(parent(main))
    return [
        p for p in below if parent(p) == parent(main) and p.endswith(".go") and "_test." not in p
    ]


def _entry_files(manifest: str, context: Context) -> list[str]:
    """Of a program that a manifest installs."""
    languages = _LANGUAGES[base_name(manifest)].split()
    found = [
        path
        for path in context.repo.path_index.below(parent(manifest))
        if extension(path) in languages
        and _MAY_PARSE.search(path.removeprefix(parent(manifest)))
        and standing(path) is Standing.SOURCE
    ]
    return found if len(found) <= _MAX_FILES else []
