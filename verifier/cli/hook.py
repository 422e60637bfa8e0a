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
    seconds = deadline - time.monotonic()
    if seconds <= 0:  # the input never ended, and its reader is still at work
        return ""
    request["deadline"] = time.time() + seconds
    ask = _ask_a_copy if hasattr(os, "fork") else _ask_a_new_python
    worker, output = ask(request, arguments, seconds)
    if output is None and request["occasion"] != "start":  # that one goes on, to fill the cache
        _kill(worker)
    return (output or b"").decode()


def _ask_a_copy(
    request: Request, arguments: Sequence[str], seconds: float
) -> tuple[int, bytes | None]:
    """The process and its answer, if that came in time. A fork spares Python's start."""
    import select

    hearing, telling = os.pipe()
    if worker := os.fork():
        os.close(telling)
        if not select.select([hearing], [], [], seconds)[0]:
            return worker, None
        with open(hearing, "rb") as pipe:
            output = pipe.read()
        return worker, output if os.waitpid(worker, 0)[1] == 0 else b""
    try:
        os.setsid()
        # The agent waits for as long as any process holds its pipes.
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(telling, 1)
        if not os.environ.get("VERIFY_MEMORY_DEBUG"):
            os.dup2(nothing, 2)
        from verifier.cli import hook_check

        hook_check.main(request, arguments)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        os._exit(1)


def _ask_a_new_python(
    request: Request, arguments: Sequence[str], seconds: float
) -> tuple[int, bytes | None]:
    import subprocess

    # -P keeps a `verifier` folder in the agent's working directory from being imported.
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", "verifier.cli.hook_check", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("VERIFY_MEMORY_DEBUG") else subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        output, _ = worker.communicate(json.dumps(request).encode(), seconds)
    except subprocess.TimeoutExpired:
        return worker.pid, None
    return worker.pid, output if worker.returncode == 0 else b""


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
        try:
            os.killpg(worker, signal.SIGKILL)  # with the git processes that it started
        except ProcessLookupError:  # it has not got as far as leading a group
            os.kill(worker, signal.SIGKILL)
