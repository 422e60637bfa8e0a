"""The options that commands share, and the settings that they add up to."""

from __future__ import annotations

import argparse
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.settings import Settings

# The destinations of the options below, each a field of `Settings`. None means "not given".
_SETTINGS = (
    *("repo", "memory", "all", "state_dir", "path_map"),
    *("offline", "url_checks", "allow_hosts", "host_checks", "ref", "fetch", "fail_on"),
)


def add_scope(parser: argparse.ArgumentParser, all_help: str | None = None) -> None:
    """Which projects are meant, and where configuration and state are."""
    group = parser.add_argument_group("what is meant")
    group.add_argument(
        "--repo",
        type=Path,
        metavar="DIR",
        help="the repository (default: the one around the working directory)",
    )
    group.add_argument(
        "--memory",
        type=Path,
        action="append",
        metavar="FILE_OR_DIR",
        help="these notes instead of those found; repeatable",
    )
    group.add_argument(
        "--all",
        action="store_true",
        default=None,
        help=all_help or "every project (the default outside any project)",
    )
    group.add_argument(
        "--map",
        dest="path_map",
        type=_mapping,
        action="append",
        metavar="HOST_PATH=LOCAL_PATH",
        help="a path in notes and memory folder names lives elsewhere now; repeatable",
    )
    group.add_argument(
        "--config", type=Path, metavar="FILE", help="read this instead of your configuration file"
    )
    group.add_argument(
        "--state-dir", type=Path, metavar="DIR", help="where the audit log and the record are kept"
    )


def add_checking(parser: argparse.ArgumentParser, *, listed: bool = True) -> None:
    """How to check. Commands that check nothing take these unlisted, so one set suits them all."""

    def described(text: str) -> str:
        return text if listed else argparse.SUPPRESS

    group = parser.add_argument_group("how to check") if listed else parser
    group.add_argument(
        "--offline",
        action="store_true",
        default=None,
        help=described("contact nothing: no URL, ticket, fetch, notification or heartbeat"),
    )
    group.add_argument(
        "--no-url-checks",
        dest="url_checks",
        action="store_false",
        default=None,
        help=described("URLs and tickets are unknown, but notifications still go out"),
    )
    group.add_argument(
        "--allow-host",
        dest="allow_hosts",
        action="append",
        metavar="HOST",
        help=described("a loopback or private host that may be contacted; repeatable"),
    )
    group.add_argument(
        "--no-host-checks",
        dest="host_checks",
        action="store_false",
        default=None,
        help=described(
            "claims about this machine (tools, paths outside the repository) are unknown"
        ),
    )
    group.add_argument(
        "--ref", help=described("check this revision, such as origin/main, not the working tree")
    )
    group.add_argument(
        "--fetch", action="store_true", default=None, help=described("fetch the ref first")
    )


def add_common(parser: argparse.ArgumentParser) -> None:
    add_scope(parser)
    add_checking(parser)


def add_verbose(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="also list suspect claims and each problem"
    )


def load_settings(args: argparse.Namespace, **overrides: object) -> Settings:
    """The configuration file under the command line. `overrides` are further fields."""
    from verifier import config
    from verifier.model import UsageError

    given = {name: getattr(args, name, None) for name in _SETTINGS}
    settings = config.load(getattr(args, "config", None), given | overrides)
    if settings.fetch and not (settings.ref or any(entry.ref for entry in settings.projects)):
        raise UsageError("--fetch needs a ref to fetch: add --ref, such as --ref origin/main")
    if settings.fetch and given["offline"]:
        raise UsageError("--fetch cannot go with --offline, which contacts nothing")
    return settings


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a date like 2027-01-31") from None


def _mapping(text: str) -> tuple[str, Path]:
    written, _, local = text.partition("=")
    if not written or not local:
        raise argparse.ArgumentTypeError(f"{text!r} is not HOST_PATH=LOCAL_PATH")
    return written, Path(local)
