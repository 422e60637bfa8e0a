"""`verify-memory install`."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.agent.setup import AGENTS
from verifier.cli import daemon, options
from verifier.service.timers import SCHEDULERS

if TYPE_CHECKING:
    from verifier.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A schedule is for all projects unless --repo or --memory names one."
        " Installing again replaces it."
    )
    parser.add_argument(
        "what",
        choices=(*SCHEDULERS, "hook", "mcp"),
        help="a scheduler, Claude Code's hooks, or the MCP server",
    )
    add_agent(parser)
    parser.add_argument(
        "--print", action="store_true", help="print what would be installed, and change nothing"
    )
    daemon.add_schedule(parser)
    options.add_scope(parser, all_help="every project (the default)")
    options.add_checking(parser)


def add_agent(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--agent",
        dest="agents",
        choices=AGENTS,
        action="append",
        help="with mcp: only this agent (default: all four); repeatable",
    )


def for_each_agent(args: argparse.Namespace, action: Callable[[str], str]) -> int:
    """Settings that cannot be changed leave the other agents set up."""
    from verifier.cli import terminal
    from verifier.model import UsageError

    failed = False
    for agent in dict.fromkeys(args.agents or AGENTS):
        try:
            print(f"{AGENTS[agent]}: {action(agent)}")
        except UsageError as error:
            terminal.warn(f"{AGENTS[agent]}: {error}")
            failed = True
    return 2 if failed else 0


def run(args: argparse.Namespace) -> int:
    if args.what == "mcp":
        from verifier.agent.setup import mcp_settings

        return for_each_agent(args, mcp_settings.printed if args.print else mcp_settings.install)
    if args.agents:
        args.refuse("--agent goes only with mcp")
    if args.what == "hook":
        from verifier.agent.setup import hook_settings

        print(hook_settings.install(args.print))
        return 0

    from verifier.memory.guard import refuse_loaded_state_dir
    from verifier.run.recorded import state_dir
    from verifier.run.whereabouts import find_projects
    from verifier.service import roster, timers
    from verifier.service.plan import Plan
    from verifier.service.timers.job import make_job, on_the_calendar

    settings = daemon.load_scheduled_settings(args, all=args.all or not (args.repo or args.memory))
    projects = find_projects(settings, Path.cwd())
    refuse_loaded_state_dir(settings, projects)
    root = settings.repo if settings.all else projects[0].root
    schedule = Plan.of(settings).schedule_of(None if settings.all else root)
    job = make_job(name_of(args), list(_options(args, settings, root)), schedule)
    timer = timers.load(args.what)
    if args.print:
        sys.stdout.flush()
        sys.stdout.buffer.write(timer.render(job).encode())
        return 0

    place = timer.install(job)
    keys = [project.key for project in projects]
    times = on_the_calendar(schedule) or schedule
    roster.timer_installed(state_dir(settings), args.what, job.name, times, keys, all=settings.all)
    scope = "all projects" if settings.all else projects[0].label
    print(f"Installed {job.name} in {place}: {scope}, {schedule}.")
    print("`verify-memory status` shows whether it runs.")
    return 0


def name_of(args: argparse.Namespace) -> str:
    from verifier.service.timers.job import job_name

    if args.all:
        return job_name(None)
    memory = [path.expanduser().resolve() for path in args.memory or ()]
    return job_name(args.repo and args.repo.expanduser().resolve(), memory)


def _options(args: argparse.Namespace, settings: Settings, root: Path | None) -> Iterator[str]:
    """What was typed, with absolute paths. The configuration file is read anew by each run."""
    switches = {
        "--all": settings.all,
        "--offline": args.offline,
        "--no-url-checks": args.url_checks is False,
        "--no-host-checks": args.host_checks is False,
        "--fetch": args.fetch,
    }
    values = {
        "--repo": [root],
        "--memory": settings.memory,
        "--config": [settings.config_file],
        "--state-dir": [args.state_dir and settings.state_dir],
        "--ref": [args.ref],
        "--allow-host": args.allow_hosts or (),
        "--map": [
            f"{written}={os.path.abspath(local.expanduser())}"
            for written, local in args.path_map or ()
        ],
    }
    yield from (switch for switch, is_on in switches.items() if is_on)
    for option, given in values.items():
        for value in filter(None, given):
            yield from (option, str(value))
