"""A flag with one dash, after one of the repository's own programs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verifier.filetypes import base_name, parent
from verifier.kinds.invocation.lines import command_lines
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage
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

_PROGRAM = lazy(r"(?:go run |uv run |(?:python3?|node|bash|sh|ruby|pwsh) )*+([\w.][\w./-]*+)(?= )")
_FLAG = lazy(r"(?<= )-([A-Za-z][\w-]*+)(?![^ =])")
_COMMON = set(
    "git ls rm cp mkdir curl grep docker go cargo npm pnpm uv pip pytest ssh gh find".split()
)
_HELP = ("h", "help")
# How a parser declares NAME, as opposed to passing it on to another program.
_DECLARATIONS = (
    r"""(?:rgument|ption|\.on)\((?:["']--[\w-]+["'], )?["']-NAME["', ]""",
    r"""\.(?:String|Bool|U?[iI]nt|Float|Duration|Var)\w*\((?:&?[\w.]+, )?(?:"[\w-]+", )?"NAME",""",
    r"(?m)(?:^[ \t]*|\| ?)-NAME ?[|)]",
)


def find(passage: Passage) -> Iterator[Mention]:
    for line in command_lines(passage):
        program = _PROGRAM.match(line.text) if " -" in line.text else None
        if program is None or program[1] in _COMMON:
            continue
        for flag in _FLAG.finditer(line.text.partition(" -- ")[0], program.end()):
            if flag[1] not in _HELP:
                start, end = (line.start + at for at in flag.span())
                yield Mention(
                    Kind.FLAG, start, end, flag[0], CommandFields(program[1]), Form.MARKED
                )


def observe(claims: Sequence[Claim[CommandFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[CommandFields], context: Context) -> Observation:
    repository, name = context.repo, claim.target[1:]
    paths = _sources(claim.fields.program, context)
    past = Past(repository.history, repository.tree.files, paths, edits=True)
    if not past.today:
        return NO_REFERENCE
    patterns = [each.replace("NAME", re.escape(name)) for each in _DECLARATIONS]
    if len(name) == 1:
        patterns.append(rf"""getopts ["']?[\w:]*{name}""")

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


def _sources(program: str, context: Context) -> list[str]:
    """A script, or the files of a Go program's package, present and former."""
    repository = context.repo
    main = repository.programs.built.get(base_name(program), "")
    if not main.endswith(".go"):
        main = "" if "." not in program else f"{tidy(program)}/main.go".removeprefix("./")
    if main not in repository.tree.files:
        scripts = script_files(program, context)
        return scripts if len(scripts) == 1 else []
    below = repository.path_index.below(parent(main))
    return [
        p for p in below if parent(p) == parent(main) and p.endswith(".go") and "_test." not in p
    ]
