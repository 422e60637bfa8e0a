"""`verify-memory hook`: tells Claude Code which lines of its memory no longer hold.

It runs after most tool calls, so it imports next to nothing until there is something to check. The
check itself runs in a second process, which may crash or be stopped without the agent noticing.
"""

from __future__ import annotations

import json
import os
import sys
import threading
import time

from verifier.agent.hooks.events import request_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from collections.abc import Sequence

    from verifier.agent.hooks.events import Request

_PATIENCE_SECONDS = 1.8  # leaves room within 2 s for Python's start and end
_WARMING_SECONDS = 120


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from verifier.cli import options

    parser.description = (
        "Claude Code's hook. Reads an event from standard input, checks offline the notes that it"
        " concerns, and answers with what is stale. Always exits with 0."
    )
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    return main(sys.argv[2:])


def main(arguments: Sequence[str] = ()) -> int:
    try:
        patience = float(os.environ.get("VERIFY_MEMORY_HOOK_SECONDS") or _PATIENCE_SECONDS)
        deadline = time.monotonic() + patience
        if sys.stdin.isatty():
            print("Claude Code runs this command: see `install hook`.", file=sys.stderr)
            return 0
        event = json.loads(_read_input(deadline))
        request = request_for(event)
        if request and (text := _check(request, arguments, deadline)):
            name = event.get("hook_event_name") or "PostToolUse"
            answer = {"hookEventName": name, "additionalContext": text}
            print(json.dumps({"hookSpecificOutput": answer}), flush=True)
    except Exception:
        if os.environ.get("VERIFY_MEMORY_DEBUG"):
            raise
    return 0


def _read_input(deadline: float) -> bytes:
    """Everything up to the end of the input, or what has come by the deadline."""
    chunks: list[bytes] = []

    def read() -> None:
        while chunk := os.read(0, 1 << 16):  # a buffered read would hold a lock at exit
            chunks.append(chunk)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(deadline - time.monotonic())
    return b"".join(chunks)


def _check(request: Request, arguments: Sequence[str], deadline: float) -> str:
    import subprocess

    # -P keeps a `verifier` folder in the agent's working directory from being imported.
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "verifier.cli.hook_check", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("VERIFY_MEMORY_DEBUG") else subprocess.DEVNULL,
        start_new_session=True,
    )
    seconds = deadline - time.monotonic()
    request["deadline"] = time.time() + seconds
    try:
        output, _ = worker.communicate(json.dumps(request).encode(), seconds)
    except subprocess.TimeoutExpired:
        if request["occasion"] != "start":  # that one goes on, to fill the cache for the others
            _kill(worker.pid)
        return ""
    return output.decode() if worker.returncode == 0 else ""


def end_later() -> None:
    """For the second process, which may outlive the hook."""
    timer = threading.Timer(_WARMING_SECONDS, _kill, [os.getpid()])
    timer.daemon = True
    timer.start()


def _kill(worker: int) -> None:
    import signal

    if sys.platform == "win32":
        os.kill(worker, signal.SIGTERM)
    else:
        os.killpg(worker, signal.SIGKILL)  # with the git processes that it started
