"""The hook's second process: takes a request, and prints what the agent should know."""

from __future__ import annotations

import gc
import json
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from verifier.agent.hooks.events import Request
    from verifier.settings import Settings


def main(request: Request, arguments: Sequence[str]) -> NoReturn:
    gc.disable()  # the process is short-lived

    from verifier.agent.hooks.check import answer
    from verifier.cli import hook

    hook.end_later()
    os.write(1, answer(request, _settings(arguments)).encode())
    os._exit(0)  # everything is saved, and tidying the modules away takes time


def _settings(arguments: Sequence[str]) -> Settings:
    if not arguments:  # as a rule, and a parser takes 10 ms to import and build
        from verifier import config

        return config.load(None, {"offline": True})
    import argparse

    from verifier.cli import options

    parser = argparse.ArgumentParser()
    options.add_common(parser)
    return options.load_settings(parser.parse_args(arguments), offline=True)


if __name__ == "__main__":
    main(json.load(sys.stdin), sys.argv[1:])
