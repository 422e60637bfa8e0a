"""`verify-memory completion`."""

from __future__ import annotations

import argparse

_SHELLS = ("bash", "zsh", "fish")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=_SHELLS, help="the shell that will load the script")


def run(args: argparse.Namespace) -> int:
    import shtab

    from verifier.cli.main import build_parser

    parser = build_parser()
    _mark_paths(parser, {"DIR": shtab.DIRECTORY, "FILE": shtab.FILE, "NOTE": shtab.FILE})
    print(shtab.complete(parser, args.shell))
    return 0


def _mark_paths(parser: argparse.ArgumentParser, completers: dict[str, object]) -> None:
    """An argument completes to files or folders when its placeholder says that it takes one."""
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for child in action.choices.values():
                _mark_paths(child, completers)
        for word, completer in completers.items():
            if word in str(action.metavar):
                vars(action)["complete"] = completer
