"""`verify-memory hook`: tells Claude Code what is stale in the note that it has just read.

It runs after every read, so it imports next to nothing until the file looks like a note. The
check itself runs in a second process, which may crash or be stopped without the agent noticing.
"""

from __future__ import annotations

import json
import os
import sys
import threading
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from collections.abc import Sequence

_PATIENCE_SECONDS = 1.8  # leaves room within 2 s for Python's start and end


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from verifier.cli import options

    parser.description = (
        "Claude Code's PostToolUse hook. Reads the event from standard input and, if a note was"
        " read, checks it offline and answers with what is stale. Always exits with 0."
    )
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    return main(sys.argv[2:])


def main(arguments: Sequence[str] = ()) -> int:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    try:
        if sys.stdin.isatty():
            print("Claude Code runs this command: see `install hook`.", file=sys.stderr)
            return 0
        event = json.loads(_read_input(deadline))
        path = event["tool_input"]["file_path"]
        if event.get("tool_name") != "Read":
            return 0
        from verifier.memory.layouts import could_be_note

        cwd = event.get("cwd") or os.getcwd()
        path = os.path.normpath(os.path.join(cwd, path))
        if could_be_note(path) and (text := _check(path, cwd, arguments, deadline)):
            answer = {"hookEventName": "PostToolUse", "additionalContext": text}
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


def _check(path: str, cwd: str, arguments: Sequence[str], deadline: float) -> str:
    import signal
    import subprocess

    # -P keeps a `verifier` folder in the agent's working directory from being imported.
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "verifier.cli.hook_check", path, cwd, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("VERIFY_MEMORY_DEBUG") else subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        output, _ = worker.communicate(timeout=deadline - time.monotonic())
    except subprocess.TimeoutExpired:
        if sys.platform == "win32":
            worker.kill()
        else:
            os.killpg(worker.pid, signal.SIGKILL)  # with the git processes that it started
        return ""
    return output.decode() if worker.returncode == 0 else ""
