"""`verify-memory report`."""

from __future__ import annotations

import argparse

from verifier.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_scope(parser)
    options.add_checking(parser, listed=False)
    parser.add_argument(
        "--format",
        choices=("text", "markdown", "json", "html", "sarif", "github"),
        default="text",
        help="what to print (default: text)",
    )
    options.add_verbose(parser)


def run(args: argparse.Namespace) -> int:
    from datetime import UTC, datetime

    from verifier.cli import terminal
    from verifier.report import words
    from verifier.report.formats import text
    from verifier.run.recorded import last_result

    document = last_result(options.load_settings(args))
    if args.format == "text":
        age = words.span(datetime.fromisoformat(document["checked_at"]), datetime.now(UTC))
        look = text.Look(terminal.wants_colour(), args.verbose)
        terminal.show(text.render(document, look, closing=f"checked {age} ago"))
    else:
        terminal.show_format(args.format, document)
    return 0
