"""`verify-memory status`."""

from __future__ import annotations

import argparse

from verifier.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exits with 1 when no run has completed, or the last one failed or the next is overdue."
        " Stale findings do not count."
    )
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="what to print (default: text)"
    )
    options.add_scope(parser)
    options.add_checking(parser, listed=False)


def run(args: argparse.Namespace) -> int:
    from datetime import UTC, datetime

    from verifier.cli import terminal
    from verifier.report import status
    from verifier.report.document import SCHEMA
    from verifier.run.recorded import folders_in_scope

    now = datetime.now(UTC)
    settings = options.load_settings(args)
    folders = folders_in_scope(settings)
    projects = [status.project_status(folder, settings.cache_dir, now) for folder in folders]
    healthy = bool(projects) and all(project["state"] == "ok" for project in projects)
    if args.format == "json":
        terminal.show_json({"schema": SCHEMA, "ok": healthy, "projects": projects})
    else:
        terminal.show(status.render(projects, now, terminal.wants_colour()))
    return 0 if healthy else 1
