"""`verify-memory fix`."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.cli import options

if TYPE_CHECKING:
    from verifier.edit.fixes import Fix
    from verifier.report.document import Document
    from verifier.settings import Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Check offline, then print a diff that rewrites each stale reference with one certain"
        " successor. Notes change only with --write."
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--write", action="store_true", help="apply the diff")
    action.add_argument(
        "--undo",
        action="store_true",
        help="take back the last --write, or the last change made in `review`",
    )
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    settings = options.load_settings(args, offline=True)
    return _undo(settings) if args.undo else _fix(settings, args.write)


def _fix(settings: Settings, write: bool) -> int:
    from verifier.audit.worktrees import project_folder
    from verifier.cli import terminal
    from verifier.edit import fixes
    from verifier.edit.backups import Backups, new_batch
    from verifier.edit.files import EditRefusedError, describe
    from verifier.report.document import claims_by_note
    from verifier.report.formats.text import Look
    from verifier.run import decisions

    seen = _digests_last_checked(settings) if write else {}
    document, folders, complete = _check(settings)
    look, batch = Look(terminal.wants_colour()), new_batch()
    done: list[Fix] = []
    for note, claims in claims_by_note(document):
        fixable = fixes.unattended(claims)
        if not fixable:
            continue
        try:
            if seen.get(note["detail"]["path"]) not in (None, note["detail"]["digest"]):
                raise EditRefusedError("it changed since the check; `fix` shows its new diff")
            fix = fixes.plan(note, fixable)
            if write and note["project"] not in folders:
                raise EditRefusedError("its check was not recorded")
            if write:
                fix.write(Backups(project_folder(folders[note["project"]]), batch))
        except (EditRefusedError, OSError) as error:
            terminal.warn(f"skipped {note['file']}: {describe(error)}")
            complete = False
        else:
            done.append(fix)
    lines = [line for fix in done for line in fix.diff(look, document["checked_at"])]
    terminal.show("\n".join([*lines, *[""] * bool(lines), *_summary(document, done, write), ""]))
    if write and done:  # after the diff, so that a record that fails cannot hide what was written
        decisions.record_fixes(settings, document, [claim for fix in done for claim in fix.claims])
        _check(settings, quietly=True)
    return 0 if complete else 3


def _digests_last_checked(settings: Settings) -> dict[str, str]:
    from verifier.audit.errors import RecordError
    from verifier.model import UsageError
    from verifier.run.recorded import last_result

    try:
        notes = last_result(settings)["notes"]
    except (UsageError, RecordError):  # the check that follows is then the first
        return {}
    return {note["detail"]["path"]: note["detail"]["digest"] for note in notes}


def _check(settings: Settings, *, quietly: bool = False) -> tuple[Document, dict[str, Path], bool]:
    """Also the state folders of the projects that were recorded, and whether all was checked."""
    from verifier.cli import terminal
    from verifier.run import run as check

    with terminal.progress() as progress:
        outcome = check(settings, progress=progress)
    document = outcome.document
    errors = [f"{e['file'] or e['project']}: {e['message']}" for e in document["errors"]]
    for message in () if quietly else (*outcome.notices, *errors):
        terminal.warn(message)
    folders = {p["repo"]: Path(f) for p in document["projects"] if (f := p["detail"]["folder"])}
    return document, folders, not errors


def _summary(document: Document, done: list[Fix], written: bool) -> list[str]:
    from verifier.report.document import total
    from verifier.report.words import plural

    count = sum(len(fix.claims) for fix in done)
    what = f"{plural(count, 'reference')} in {plural(len(done), 'note')}"
    if not done:
        lines = ["Nothing was rewritten." if written else "Nothing to rewrite."]
    elif written:
        lines = [f"Rewrote {what}. `fix --undo` takes this back."]
    else:
        lines = [f"Would rewrite {what}. `fix --write` applies this."]
    if left := total(document["notes"])["stale"] - count:
        lines.append(f"{plural(left, 'stale claim')} left for you: `verify-memory review`.")
    return lines


def _undo(settings: Settings) -> int:
    from verifier.audit.worktrees import project_folder
    from verifier.cli import terminal
    from verifier.edit.backups import undo_last
    from verifier.edit.files import EditRefusedError
    from verifier.report.escape import plain
    from verifier.report.words import short_path
    from verifier.run.recorded import folders_in_scope

    try:
        undone = undo_last([*map(project_folder, folders_in_scope(settings))])
    except EditRefusedError as error:
        terminal.warn(str(error))
        return 3
    if not undone:
        print("Nothing to undo.")
    for each in undone:
        if each.problem:
            terminal.warn(f"left {each.file} as it is: {each.problem}")
        else:
            print(f"Restored {plain(short_path(each.file))}.")
    if not all(each.problem for each in undone):
        _check(settings, quietly=True)
    return 3 if any(each.problem for each in undone) else 0
