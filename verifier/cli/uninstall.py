"""`verify-memory uninstall`."""

from __future__ import annotations

import argparse

from verifier.cli import install, options
from verifier.service.timers import SCHEDULERS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Removes every schedule of that kind unless --repo or --memory names one."
        " The audit log stays."
    )
    parser.add_argument(
        "what",
        choices=(*SCHEDULERS, "hook", "mcp", "daemon"),
        help="what `install` takes, or a stopped daemon that `status` still expects",
    )
    install.add_agent(parser)
    options.add_scope(parser, all_help="every schedule of that kind (the default)")
    options.add_checking(parser, listed=False)


def run(args: argparse.Namespace) -> int:
    if args.what == "mcp":
        from verifier.agent.setup import mcp_settings

        return install.for_each_agent(args, mcp_settings.uninstall)
    if args.agents:
        args.refuse("--agent goes only with mcp")
    if args.what == "hook":
        from verifier.agent.setup import hook_settings

        print(hook_settings.uninstall())
        return 0

    from verifier.run.recorded import state_dir
    from verifier.service import roster, timers

    name = install.name_of(args) if (args.repo or args.memory) and not args.all else None
    removed = [] if args.what == "daemon" else timers.load(args.what).uninstall(name)
    for job in removed:
        print(f"Removed {job} from {args.what}.")
    forgotten = roster.remove(state_dir(options.load_settings(args)), args.what, name)
    for job in forgotten:
        if job not in removed:
            print(f"`status` no longer expects {job} from {args.what}.")
    if not removed and not forgotten:
        print("Nothing of that kind is installed.")
    return 0
