"""`verify-memory check`."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from verifier.cli import now, options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Check a sentence, or standard input, against the repository. A name that is not there is"
        " stale, whether or not it ever was. Nothing is recorded."
    )
    parser.add_argument(
        "text", nargs="?", metavar="TEXT", help="Markdown (default, or `-`: standard input)"
    )
    now.add_format(parser)
    options.add_common(parser)
    options.add_verbose(parser)


def run(args: argparse.Namespace) -> int:
    from verifier.cli import terminal
    from verifier.model import NoteRefusedError, UsageError
    from verifier.repo.repository import fetch
    from verifier.report.formats import text
    from verifier.run.live import look_at, the_project
    from verifier.run.once import exit_code

    if args.all:
        raise UsageError("a text is checked against one repository: use --repo instead of --all")
    settings, data = options.load_settings(args), _text(args.text)
    project = the_project(settings, Path.cwd())
    if settings.fetch and project.root and project.ref and not settings.offline:
        fetch(project.root, project.ref)
    with terminal.progress() as progress, look_at(project, settings) as live:
        progress(f"Reading {project.label}")
        try:
            draft = live.draft(data)
        except NoteRefusedError as refusal:
            raise NoteRefusedError(f"the text {refusal}") from refusal
        document = live.check([draft])
    for note in document["notes"]:
        note["advice"] = None  # there is no note to delete
    if args.format == "text":
        terminal.show(text.of_draft(document, text.Look(terminal.wants_colour(), args.verbose)))
    else:
        terminal.show_format(args.format, document)
    return exit_code(document, settings.fail_on)


def _text(given: str | None) -> bytes:
    from verifier.memory.limits import MAX_NOTE_BYTES
    from verifier.model import UsageError

    if given not in (None, "-"):
        if given.lower().endswith((".md", ".mdc")) and os.path.isfile(given):
            raise UsageError(
                f"TEXT is a sentence, and {given} is a file: pipe it to standard input, or check"
                " the note with `verify-memory now --memory FILE`"
            )
        data = os.fsencode(given)
    elif sys.stdin is None or (given is None and sys.stdin.isatty()):
        data = b""
    else:
        data = sys.stdin.buffer.read(MAX_NOTE_BYTES + 1)
    if not data.strip():
        raise UsageError("there is nothing to check: give a TEXT, or pipe one to standard input")
    return data
