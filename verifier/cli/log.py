"""`verify-memory log`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from verifier.cli import options

if TYPE_CHECKING:
    from verifier.audit.entries import Change


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("note", nargs="?", metavar="NOTE", help="only this note, deleted or not")
    parser.add_argument("--since", type=options.day, metavar="DATE", help="from this day (UTC)")
    parser.add_argument("--until", type=options.day, metavar="DATE", help="up to this day (UTC)")
    parser.add_argument(
        "--format", choices=("text", "json"), default="text", help="what to print (default: text)"
    )
    options.add_scope(parser)
    options.add_checking(parser, listed=False)


def run(args: argparse.Namespace) -> int:
    from verifier.audit.errors import RecordError
    from verifier.audit.recall import later_names
    from verifier.audit.store import open_store
    from verifier.cli import terminal
    from verifier.model import UsageError
    from verifier.report import changes
    from verifier.report.document import SCHEMA
    from verifier.run.recorded import NOTHING_RECORDED, folders_in_scope

    folders = folders_in_scope(options.load_settings(args))
    if not folders:
        raise UsageError(NOTHING_RECORDED)
    entries: list[Change] = []
    code = 0
    for folder in folders:
        try:
            with open_store(folder) as store:
                later = later_names(store)
                entries += (c for c in store.changes().values() if _wanted(c, later, args))
        except RecordError as error:
            terminal.warn(str(error))
            code = 3
    entries.sort(key=lambda change: change["at"])
    if args.format == "json":
        terminal.show_json({"schema": SCHEMA, "changes": entries})
    else:
        terminal.show(changes.render(entries, dated=True) or "No entries.\n")
    return code


def _wanted(change: Change, later: dict[str, list[str]], args: argparse.Namespace) -> bool:
    from verifier.run.lookup import is_named

    day = change["at"][:10]
    if not str(args.since or day) <= day <= str(args.until or day):
        return False
    names = [change["file"], *later.get(change["file"] or "", ())]
    return args.note is None or any(is_named(args.note, change["project"], n) for n in names)
