"""`verify-memory demo`."""

from __future__ import annotations

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Build a sample project with git history and notes in a temporary folder, and check it."
        " Runs offline, and touches neither your configuration nor your state."
    )
    parser.add_argument(
        "--keep", action="store_true", help="leave the folder, to try the other commands in it"
    )


def run(args: argparse.Namespace) -> int:
    import tempfile

    if args.keep:
        return _show(Path(tempfile.mkdtemp(prefix="verify-memory-demo-")).resolve(), kept=True)
    with tempfile.TemporaryDirectory(prefix="verify-memory-demo-") as folder:
        return _show(Path(folder).resolve(), kept=False)


def _show(folder: Path, *, kept: bool) -> int:
    import shlex

    from verifier.cli import sample, terminal
    from verifier.report.formats import text
    from verifier.run import run as check
    from verifier.settings import Settings

    root, state = folder / "shop", folder / "state"
    commits = sample.build(root)
    settings = Settings(
        repo=root, memory=(root / sample.MEMORY,), state_dir=state, offline=True, host_checks=False
    )
    with terminal.progress() as progress:
        document = check(settings, progress=progress).document

    print(f"A sample project with {commits} commits. Its agent's notes were true when written.\n")
    look = text.Look(terminal.wants_colour(), footer=kept)
    terminal.show(text.render(document, look))
    if kept:
        where = f"--repo {shlex.quote(str(root))} --state-dir {shlex.quote(str(state))}"
        print(f"\nThe sample is kept. Try: verify-memory fix {where}")
    else:
        print(
            "\nRun `verify-memory now` in a project of yours, or `demo --keep` to explore this one."
        )
    return 3 if document["errors"] else 0
