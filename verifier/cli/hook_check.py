"""The hook's second process: reads a request, and prints what the agent should know."""

from __future__ import annotations

import argparse
import gc
import json
import os
import sys


def main() -> None:
    gc.disable()  # the process is short-lived

    from verifier.agent.hooks.check import answer
    from verifier.cli import hook, options

    parser = argparse.ArgumentParser()
    options.add_common(parser)
    settings = options.load_settings(parser.parse_args(), offline=True)
    hook.end_later()
    text = answer(json.load(sys.stdin), settings)
    os.write(sys.stdout.fileno(), text.encode())
    os._exit(0)  # everything is saved, and tidying the modules away takes time


if __name__ == "__main__":
    main()
