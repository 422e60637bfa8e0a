"""`verify-memory confirm`."""

from __future__ import annotations

import argparse

from verifier.cli import options
from verifier.cli.dismiss import refuse_unnamed_projects


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Record that you re-read a note, which resets its age and drift. Stale claims stay stale."
    )
    parser.add_argument("notes", nargs="*", metavar="NOTE", help="a note's path or file name")
    parser.add_argument(
        "--every-note", action="store_true", help="every note of this project instead of NOTEs"
    )
    options.add_scope(parser)
    options.add_checking(parser, listed=False)


def run(args: argparse.Namespace) -> int:
    from verifier.model import UsageError
    from verifier.report.document import total
    from verifier.report.escape import plain
    from verifier.report.words import plural, short_path
    from verifier.run import decisions, lookup
    from verifier.run.recorded import last_result

    if bool(args.notes) == args.every_note:
        raise UsageError("either name a NOTE, or use --every-note")
    settings = options.load_settings(args)
    if args.every_note:
        refuse_unnamed_projects(settings, "--every-note")
    document = last_result(settings)
    named = {name: lookup.one_note(name, document) for name in args.notes}
    notes = [note for note in document["notes"] if not named or note in named.values()]
    decisions.confirm(settings, document, notes)

    what = plain(short_path(notes[0]["file"])) if len(notes) == 1 else plural(len(notes), "note")
    stale = total(notes)["stale"]
    print(f"Confirmed {what}." + (f" Still to mend: {plural(stale, 'stale claim')}." * bool(stale)))
    return 0
