"""Colour, progress and output for whatever is attached. Pipes get plain text."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING

from verifier.audit.files import to_json
from verifier.lazy_regex import lazy
from verifier.report.escape import plain

if TYPE_CHECKING:
    from verifier.report.document import Document

_SPINNER_AFTER_SECONDS = 0.4
_USUAL_WIDTH = 80
_COLOUR = lazy(r"\x1b\[[\d;]*m")


def wants_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and not _is_dumb()


def _is_dumb() -> bool:
    return os.environ.get("TERM") == "dumb"


def show(text: str) -> None:
    """Print text that may hold our own colour codes."""
    if os.name == "nt" and wants_colour():  # older consoles need them translated
        from rich.console import Console
        from rich.text import Text

        Console(soft_wrap=True).print(Text.from_ansi(text.removesuffix("\n")))
    else:
        sys.stdout.write(text)


def show_wrapped(lines: Iterable[str]) -> None:
    """A terminal would break them inside words, and lose their indent. Pipes get them whole."""
    if sys.stdout.isatty():
        width = os.get_terminal_size(sys.stdout.fileno()).columns or _USUAL_WIDTH
        lines = (row for line in lines for row in _rows(line, width))
    show("".join(f"{line}\n" for line in lines))


def _rows(line: str, width: int) -> Iterator[str]:
    from rich.cells import cell_len

    indent = line[: len(line) - len(line.lstrip(" "))]
    row, *rest = line.removeprefix(indent).split(" ")
    row = indent + row
    for word in rest:
        if word and cell_len(_COLOUR.sub("", f"{row} {word}")) > width:
            yield row.rstrip(" ")
            row = f"{indent}    {word}"
        else:
            row += f" {word}"
    yield row


def show_format(name: str, document: Document) -> None:
    _show_utf8(import_module(f"verifier.report.formats.{name}").render(document))


def show_json(value: object) -> None:
    _show_utf8(to_json(value).decode())


def _show_utf8(text: str) -> None:
    """Formats for programs do not depend on the locale."""
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stdout.write(text)
    if text and not text.endswith("\n"):
        sys.stdout.write("\n")


def warn(message: str) -> None:
    print(f"verify-memory: {plain(message)}", file=sys.stderr)


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner with the current step, once the work has taken a moment on a terminal."""
    if not sys.stderr.isatty() or _is_dumb():
        yield lambda _: None
        return

    import threading

    step, done = "Starting", threading.Event()

    def report(message: str) -> None:
        nonlocal step
        step = message

    def spin() -> None:
        started = time.monotonic()
        if done.wait(_SPINNER_AFTER_SECONDS):
            return
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("line")
        live = Live(
            spinner,
            console=Console(stderr=True),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        with live:
            while not done.is_set():
                spinner.text = Text(f"{plain(step)} ({time.monotonic() - started:.0f} s)")
                live.refresh()
                done.wait(0.1)

    thread = threading.Thread(target=spin, daemon=True)
    thread.start()
    try:
        yield report
    finally:
        done.set()
        thread.join()
