"""What a program offers on its command line and reads from its environment.

Each rule is one library's way of saying so. `marker` is a cheap test that the file uses it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from verifier.lazy_regex import lazy
from verifier.repo.outline.patterns import matches
from verifier.repo.outline.shapes import Definition, Sort


class Rule(NamedTuple):
    what: str
    sort: Sort
    markers: tuple[bytes, ...]
    pattern: bytes


_NAME = rb"(?P<name>[A-Za-z][\w-]*)"
_QUOTED = rb"""["'`]""" + _NAME + rb"""["'` ]"""
_SHORT = rb"""(?:["']-\w["'],\s*["']|["']-\w,? |["'])"""
_RULES = (
    Rule(
        "an option declared by its spelling: argparse, click, commander, picocli, OptionParser",
        Sort.FLAG,
        (b'"-', b"'-"),
        rb"(?:rgument|ption|[fF]lag|\.on|\bopt|\barg)\w{0,12}(?:<\w+>)?\(\s*"
        rb"(?:[\w.]{1,30},\s*|names = \{?)?" + _SHORT + rb"--" + _NAME,
    ),
    Rule(
        "an argument compared by hand",
        Sort.FLAG,
        (b'"--', b"'--"),
        rb"""(?:==|case|when|includes\(|indexOf\(|[sS]tarts[wW]ith\(|ontains\("""
        rb"""|has\w*\(|if) ?["']--""" + _NAME,
    ),
    Rule(
        "a branch of a shell `case` or of a `match`",
        Sort.FLAG,
        (b"esac", b'" =>'),
        rb"""(?m)(?:^[ \t]*|\| ?)"?--""" + _NAME + rb"""(?==?\*?"?(?: ?\||\)| =>))""",
    ),
    Rule(
        "Go's flag and pflag",
        Sort.FLAG,
        (b"flag.", b"Flags()", b"FlagSet"),
        rb'\.(?:String|Bool|U?[iI]nt|Float|Duration|Count|Var)\w*\((?:&?[\w.]+, )?"' + _NAME + b'"',
    ),
    Rule(
        "clap's explicit name",
        Sort.FLAG,
        (b'long = "', b'long("'),
        rb'\blong(?: = |\()"' + _NAME + b'"',
    ),
    Rule(
        "clap's derived field",
        Sort.FLAG,
        (b"#[arg(", b"#[clap(", b"#[structopt("),
        rb"\blong\b(?! =)[^\]]{0,300}\]\s*(?:pub(?:\(\w+\))? )?" + _NAME + b":",
    ),
    Rule(
        "a Typer or Cyclopts parameter",
        Sort.FLAG,
        (b"import typer", b"from typer", b"cyclopts"),
        rb"[(,]\s*" + _NAME + rb" ?: ?[^=\n]{1,200}[=,\[]",
    ),
    Rule("yargs and cac", Sort.FLAG, (b".option(",), rb"\.option\(\s*" + _QUOTED),
    Rule(
        "a subcommand registered by name: argparse, click, Typer, commander, clap",
        Sort.SUBCOMMAND,
        (b"add_parser", b"ommand(", b"Command::new", b"add_typer", b".group("),
        rb"(?:add_parser|\.command|\.group|Command::new|new Command|add_(?:typer|command))"
        rb"\(\s*(?:[\w.]+,\s*)?(?:name ?= ?)?" + _QUOTED,
    ),
    Rule(
        "a function under a click or Typer decorator",
        Sort.SUBCOMMAND,
        (b".command(", b".group("),
        rb"""\.(?:command|group)\((?!["']|name)(?s:.{0,1500}?)\n[ \t]*(?:async )?def """ + _NAME,
    ),
    Rule("cobra", Sort.SUBCOMMAND, (b"cobra.Command",), rb"\bUse:\s+" + _QUOTED),
    Rule(
        "a variant of clap's derived enum",
        Sort.SUBCOMMAND,
        (b"Subcommand",),
        rb"(?m)^    (?P<name>[A-Z][a-z]\w*)(?: \{|\(|,)",
    ),
    Rule(
        "a branch of a shell `case`",
        Sort.SUBCOMMAND,
        (b"esac",),
        rb"(?m)(?:^[ \t]*|\|)" + _NAME + rb"(?=\)|\|[\w|-]{1,80}\))",
    ),
    Rule(
        "a first argument compared by hand",
        Sort.SUBCOMMAND,
        (b"argv", b"os.Args", b"env::args"),
        rb"(?:\bcase|(?:command|cmd|action|\[[012]\]) ===?) " + _QUOTED,
    ),
)
# A file without any of these words, or the flag's own spelling, declares nothing.
MARKER_WORDS = (
    *("typer", "cyclopts", "clap", "structopt", "flag", "Flags", "FlagSet", "option", "cobra"),
    *("add_parser", "command", "Command", "Subcommand", "group", "esac", "argv", "Args"),
)
_READS_VARIABLE = lazy(
    rb"""(?:(?:[eE]nv(?:iron|::var)?\w{0,20}|ENV)(?:\.(?:get|fetch))?(?:[(\[]\s*["']|\.)|\$\{)$"""
)
_WORD_START = lazy(r"(?<=[a-z0-9])(?=[A-Z])")


def as_typed(name: str) -> str:
    """`dry_run` and `DryRun` as a user types them: `dry-run`."""
    return _WORD_START.sub("-", name).replace("_", "-").lower()


def definitions(code: bytes) -> Iterator[Definition]:
    for rule in _RULES:
        if any(marker in code for marker in rule.markers):
            for found in matches(re.compile(rule.pattern), code, rule.sort):
                yield Definition(
                    as_typed(found.name), rule.sort, "", found.line, found.start, found.end
                )


def environment_reads(name: str, code: bytes) -> list[Definition]:
    for match in re.finditer(re.escape(name).encode() + rb"\b", code):
        start, end = match.span()
        if _READS_VARIABLE.search(code[max(0, start - 60) : start]):
            return [Definition(name, Sort.ENV, "", code.count(b"\n", 0, start) + 1, start, end)]
    return []
