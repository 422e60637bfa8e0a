"""`verify-memory confirm`."""

from __future__ import annotations

import argparse

from verifier.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Record that you re-read a note, which resets its age and drift. Stale claims stay stale."
    )
    parser.add_argument("notes", nargs="*", metavar="NOTE", help="a note's path or file name")
    options.add_scope(
        parser,
        all_help="without a NOTE: every note of this project (of every project, outside any)."
        " With one: look for it in every project",
    )
    options.add_checking(parser, listed=False)


def run(args: argparse.Namespace) -> int:
    from verifier.model import UsageError
    from verifier.report.document import total
    from verifier.report.escape import plain
    from verifier.report.words import plural, short_path
    from verifier.run import decisions, lookup
    from verifier.run.recorded import last_result

    if not args.notes and not args.all:
        raise UsageError("name a NOTE, or use --all for every note")
    settings = options.load_settings(args, all=bool(args.all and args.notes))
    document = last_result(settings)
    named = {name: lookup.one_note(name, document) for name in args.notes}
    notes = [note for note in document["notes"] if not named or note in named.values()]
    decisions.confirm(settings, document, notes)

    what = plain(short_path(notes[0]["file"])) if len(notes) == 1 else plural(len(notes), "note")
    stale = total(notes)["stale"]
    print(f"Confirmed {what}." + (f" Still to mend: {plural(stale, 'stale claim')}." * bool(stale)))
    return 0
