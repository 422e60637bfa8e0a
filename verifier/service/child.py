"""Runs each pass in a process of its own.

Whatever a pass leaks goes with it, and one that crashes or hangs costs only that pass.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace

from verifier.service.plan import Order, Receipt

_LONGEST_PASS_SECONDS = 3_600
# -P keeps the working directory, which may be an untrusted repository, off the import path.
_WORKER = (sys.executable, "-P", "-m", "verifier.service.worker")


class Child:
    def __init__(self, limit_seconds: float = _LONGEST_PASS_SECONDS) -> None:
        self._limit = limit_seconds
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def run(self, order: Order) -> Receipt:
        """A pass that fails cannot say so itself, so a second process records and announces it."""
        receipt = self._attempt(order)
        if receipt.failure:
            recorded = self._attempt(replace(order, failure=receipt.failure))
            receipt.failing = recorded.failing
            receipt.lines += [line for line in recorded.lines if line not in receipt.lines]
        return receipt

    def _attempt(self, order: Order) -> Receipt:
        with self._lock:
            if self._closed:
                return Receipt()
            process = self._process = _start()
        deadline = threading.Timer(self._limit, _kill, (process,))
        deadline.daemon = True
        started = time.monotonic()
        try:
            deadline.start()
            output, complaint = process.communicate(pickle.dumps(order))
        finally:
            deadline.cancel()
            with self._lock:
                self._process = None
            _reap_orphans()
        if process.returncode == 0:
            receipt: Receipt = pickle.loads(output)
            return receipt
        if self._closed:
            return Receipt([("info", "the run was cut short; the next one makes up for it")])
        if time.monotonic() - started >= self._limit:
            return Receipt.of_failure(f"it had not finished after {self._limit:g} s")
        if process.returncode < 0:
            return Receipt.of_failure(f"it was killed by signal {-process.returncode}")
        last_words = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        return Receipt.of_failure(last_words or f"exit {process.returncode}")

    def close(self) -> None:
        """End the pass under way, from any thread. The record survives a kill at any point."""
        with self._lock:
            self._closed = True
            if self._process:
                _kill(self._process)


def _start() -> subprocess.Popen[bytes]:
    # In a group of its own, Ctrl-C does not reach it, and a kill reaches its git processes too.
    pipe = subprocess.PIPE
    flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    return subprocess.Popen(
        _WORKER, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True, creationflags=flags
    )


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _reap_orphans() -> None:
    """As a container's first process, we inherit whatever outlives a pass."""
    if sys.platform != "win32":
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
