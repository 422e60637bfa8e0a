"""The `verify-memory` command. Only the chosen subcommand is imported."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # the hook runs on every read, and importing `typing` takes milliseconds
if TYPE_CHECKING:
    from argparse import ArgumentParser
    from collections.abc import Collection, Sequence

PROGRAM = "verify-memory"

# Each is a module of this package, with `add_arguments(parser)` and `run(args) -> int`.
COMMANDS = {
    "now": "check the notes and write the audit log",
    "check": "check a sentence or standard input, and record nothing",
    "demo": "check a sample project, built in a temporary folder",
    "report": "print the last result without checking again",
    "explain": "show how a claim was read and why its verdict follows",
    "review": "go through the findings one at a time, worst first",
    "fix": "rewrite stale references that have one certain successor",
    "dismiss": "set a finding aside, list dismissals or undo one",
    "confirm": "record that you re-read a note",
    "status": "show each project's last run, counts and next run",
    "log": "show what became stale and what was resolved, and when",
    "daemon": "keep checking on a schedule",
    "install": "set up a schedule, Claude Code's hooks or the MCP server",
    "uninstall": "remove what `install` added",
    "mcp": "serve the checks and repairs to a coding agent (see `install mcp`)",
    "hook": "tell Claude Code which lines of its memory are stale (see `install hook`)",
    "completion": "print a shell completion script",
}

_EPILOG = f"""\
Start with `{PROGRAM} now` inside a project. `{PROGRAM} COMMAND --help` lists options.

exit codes:
  0  checked, nothing stale
  1  checked, something stale
  2  wrong usage or configuration, or no notes found
  3  something could not be checked; the rest is still reported"""


def build_parser(commands: Collection[str] = COMMANDS) -> ArgumentParser:
    """Every command is listed; those in `commands` get their options."""
    import argparse
    from importlib import import_module

    from verifier.version import __version__

    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        description="Finds the claims in a coding agent's Markdown memory that no longer hold.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    choices = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        child = choices.add_parser(name, help=summary, description=description, allow_abbrev=False)
        if name in commands:
            module = import_module(f"verifier.cli.{name}")
            module.add_arguments(child)
            child.set_defaults(run=module.run, refuse=child.error)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments == ["hook"]:
        from verifier.cli import hook

        return hook.main() or 0
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    if argv is None and arguments[:1] not in (["daemon"], ["mcp"]):
        _collect_garbage_rarely()
    try:
        code = _dispatch(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # `| head`
        _discard_output()
        return 141
    except Exception as error:
        return _fail(error)
    return code


def _collect_garbage_rarely() -> None:
    """A short-lived command makes many small values and hardly any cycles."""
    import atexit
    import gc

    gc.set_threshold(400_000)
    atexit.register(gc.freeze)  # spares the full collections at exit


def _dispatch(arguments: list[str]) -> int:
    parser = build_parser(arguments[:1])
    args, unknown = parser.parse_known_args(arguments)
    if unknown:  # with the command's own usage, which lists what it does take
        getattr(args, "refuse", parser.error)(f"unrecognized arguments: {' '.join(unknown)}")
    if args.command is None:
        parser.print_help(sys.stderr)
        return 2
    return int(args.run(args))


def _fail(error: Exception) -> int:
    from verifier.model import UsageError
    from verifier.report.escape import plain
    from verifier.report.failure import describe

    lines = "\n".join(map(plain, describe(error).split("\n")))
    print(f"{PROGRAM}: {lines}", file=sys.stderr)
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    return 2 if isinstance(error, UsageError) else 3


def _discard_output() -> None:
    """Else Python would try to flush it again on the way out."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
