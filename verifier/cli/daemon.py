"""`verify-memory daemon`."""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.cli import options

if TYPE_CHECKING:
    from verifier.service.daemon import Signal
    from verifier.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Checks once at the start. SIGTERM and SIGINT stop it; SIGHUP reloads the configuration."
    )
    add_schedule(parser)
    parser.add_argument(
        "--watch",
        action="store_true",
        default=None,
        help="also check shortly after a commit, a checkout or a note edit",
    )
    parser.add_argument(
        "-q", "--quiet", action="store_true", help="log changes and errors, but not every run"
    )
    options.add_common(parser)


def add_schedule(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--every", metavar="INTERVAL", help="the time between runs, such as 30m (default: 1h)"
    )
    group.add_argument(
        "--cron", metavar="SCHEDULE", help="when to run, as in a crontab: '0 6 * * 1-5'"
    )


def load_scheduled_settings(args: argparse.Namespace, **overrides: object) -> Settings:
    """A schedule given for one named project outranks that project's own."""
    from dataclasses import replace

    settings = options.load_settings(args, every=args.every, cron=args.cron, **overrides)
    if args.repo and not args.all and (args.every or args.cron):
        projects = tuple(replace(entry, every=None, cron=None) for entry in settings.projects)
        return replace(settings, projects=projects)
    return settings


def run(args: argparse.Namespace) -> int:
    import signal
    from queue import SimpleQueue

    # Before the slow imports, so that an early signal ends the daemon as cleanly as a late one.
    signals: SimpleQueue[Signal] = SimpleQueue()
    for name in ("SIGTERM", "SIGINT", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: signals.put("stop"))
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, lambda *_: signals.put("reload"))

    from verifier.service.daemon import Daemon

    _make_paths_absolute(args)
    Daemon(lambda: load_scheduled_settings(args, watch=args.watch), quiet=args.quiet).serve(signals)
    return 0


def _make_paths_absolute(args: argparse.Namespace) -> None:
    from verifier.service.timers.job import folder_variables

    def absolute(path: Path) -> Path:
        return Path(os.path.abspath(path.expanduser()))

    os.environ.update(folder_variables())
    for name in ("repo", "config", "state_dir"):
        if path := getattr(args, name):
            setattr(args, name, absolute(path))
    args.memory = args.memory and [absolute(path) for path in args.memory]
    args.path_map = args.path_map and [(old, absolute(new)) for old, new in args.path_map]
