"""`verify-memory now`."""

from __future__ import annotations

import argparse
import sys
import time
from typing import TYPE_CHECKING

from verifier.cli import options

if TYPE_CHECKING:
    from verifier.run import Outcome
    from verifier.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_common(parser)
    add_format(parser)
    parser.add_argument(
        "--since",
        metavar="REF",
        help="report only what the changes since REF broke, and record nothing",
    )
    parser.add_argument(
        "--allow-no-notes", action="store_true", help="exit with 0, not 2, where there are no notes"
    )
    parser.add_argument(
        "-q",
        "--quiet",
        action="store_true",
        help="print only what is new; away from a terminal this is a scheduled run",
    )
    options.add_verbose(parser)


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=("text", "json", "markdown", "sarif", "github"),
        default="text",
        help="what to print (default: text)",
    )
    parser.add_argument(
        "--fail-on",
        choices=("stale", "suspect", "never"),
        help="the mildest verdict that makes the exit code 1 (default: stale)",
    )


def run(args: argparse.Namespace) -> int:
    started = time.monotonic()

    from verifier.cli import terminal
    from verifier.model import UsageError
    from verifier.run import run as check

    settings = options.load_settings(args)
    scheduled = args.quiet and args.since is None and not sys.stdout.isatty()
    try:
        with terminal.progress() as progress:
            outcome = check(
                settings,
                scheduled=scheduled,
                since=args.since,
                progress=progress,
                allow_no_notes=args.allow_no_notes,
            )
    except UsageError:
        if scheduled:
            from verifier.service.announce import tell_of_wrong_usage

            for failure in tell_of_wrong_usage(settings):
                terminal.warn(failure)
        raise

    try:
        _print(args, settings, outcome, scheduled, time.monotonic() - started)
    finally:
        if scheduled:
            from verifier.service.announce import announce

            for failure in announce(settings, outcome):
                terminal.warn(failure)
    return outcome.exit_code


def _print(
    args: argparse.Namespace, settings: Settings, outcome: Outcome, scheduled: bool, seconds: float
) -> None:
    from verifier.cli import terminal

    document = outcome.document
    if not scheduled or args.format != "text":
        for notice in outcome.notices:
            terminal.warn(notice)
    if args.format != "text":
        terminal.show_format(args.format, document)
    elif args.quiet and args.since is None:
        _print_news(settings, outcome, scheduled)
    elif not args.quiet or outcome.exit_code:
        from verifier.report.formats import text

        look = text.Look(terminal.wants_colour(), args.verbose)
        new = {change["id"] or "" for change in outcome.changes if change["action"] == "stale"}
        terminal.show(text.render(document, look, new, f"{seconds:.1f} s", since=args.since))


def _print_news(settings: Settings, outcome: Outcome, scheduled: bool) -> None:
    from verifier.audit import outbox
    from verifier.cli import terminal
    from verifier.report import changes

    for error in outcome.unlogged:
        terminal.warn(f"{error['project']}: {error['message']}")
    if not scheduled:
        terminal.show(changes.render(outcome.changes))
        return
    with outbox.pending(outcome.folders, "quiet", settings.lock_wait_seconds) as news:
        terminal.show(changes.render(news.changes))
        sys.stdout.flush()
        news.delivered()
