"""`verify-memory mcp`."""

from __future__ import annotations

import argparse
from pathlib import Path

from verifier.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Serve the tools of the Model Context Protocol on standard input and output, for the"
        " project around the working directory. Checks are offline. See `install mcp`."
    )
    options.add_scope(parser, all_help=argparse.SUPPRESS)
    options.add_checking(parser)


def run(args: argparse.Namespace) -> int:
    from verifier.agent.server import serve
    from verifier.model import UsageError

    if args.all:
        raise UsageError("a server is for one project: use --repo instead of --all")
    serve(Path.cwd(), lambda: options.load_settings(args, offline=True))
    return 0
