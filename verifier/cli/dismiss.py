"""`verify-memory dismiss`."""

from __future__ import annotations

import argparse
from datetime import date
from typing import TYPE_CHECKING

from verifier.cli import options

if TYPE_CHECKING:
    from verifier.audit.entries import Dismissal
    from verifier.report.document import Document
    from verifier.settings import Settings

_MOST_ECHOED = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="a claim or problem; a prefix will do")
    parser.add_argument("--reason", metavar="TEXT", help="why, for the audit log")
    parser.add_argument(
        "--until", type=options.day, metavar="DATE", help="the day on which it comes back"
    )
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--list", action="store_true", help="list the dismissals in force")
    action.add_argument("--undo", action="store_true", help="undo the dismissal of each ID")
    parser.add_argument(
        "--baseline",
        action="store_true",
        help="every finding of this project instead of IDs; with --undo, every dismissal",
    )
    options.add_scope(parser)
    options.add_checking(parser, listed=False)


def run(args: argparse.Namespace) -> int:
    from verifier.model import UsageError
    from verifier.report.words import plural
    from verifier.run import decisions, lookup
    from verifier.run.recorded import last_result

    everything = args.baseline
    if not (args.ids or args.list or everything):
        raise UsageError(
            "name an ID, or use --baseline for every finding or --list for the dismissals"
        )
    if everything and (args.ids or args.list):
        raise UsageError("--baseline goes with neither an ID nor --list")
    if (args.list or args.undo) and (args.reason or args.until):
        raise UsageError("--reason and --until do not go with --list or --undo")
    if args.list and args.ids:
        raise UsageError("--list takes no ID")
    if args.until and args.until <= date.today():
        raise UsageError(f"--until {args.until} is not in the future")
    settings = options.load_settings(args)
    if everything:
        refuse_unnamed_projects(settings, "--baseline")
    document = last_result(settings)

    if args.list:
        listed = decisions.dismissals(document)
        print(*(_line(d, document) for d in listed) if listed else ["No dismissals."], sep="\n")
        return 0
    if args.undo:
        in_force = {d["id"]: d for d in decisions.dismissals(document)}
        ids = {lookup.whole_id(prefix, in_force, "dismissal") for prefix in args.ids}
        done = [d for id, d in in_force.items() if everything or id in ids]
        decisions.restore(settings, document, done)
    else:
        ids = _baseline(document) if everything else _named(args.ids, document)
        done = decisions.dismiss(settings, document, ids, args.reason, args.until)
    print(f"{'Restored' if args.undo else 'Dismissed'} {plural(len(done), 'finding')}.")
    if len(done) <= _MOST_ECHOED:
        for dismissal in done:
            print(f"  {_line(dismissal, document, terms=not args.undo)}")
    return 0


def refuse_unnamed_projects(settings: Settings, option: str) -> None:
    """Outside any project, commands mean all of them. A sweeping decision must say so."""
    from pathlib import Path

    from verifier.memory.projects import USER_LEVEL
    from verifier.model import UsageError
    from verifier.run.whereabouts import find_projects

    if not settings.all and USER_LEVEL in find_projects(settings, Path.cwd()):
        raise UsageError(
            f"{option} is for one project, and this folder is in none: name it with --repo,"
            " or add --all for every project"
        )


def _baseline(document: Document) -> set[str]:
    claims = {c["id"] for c in document["claims"] if c["verdict"] in ("stale", "suspect")}
    return claims | {problem["id"] for note in document["notes"] for problem in note["problems"]}


def _named(prefixes: list[str], document: Document) -> set[str]:
    from verifier.model import UsageError
    from verifier.run import lookup

    known = lookup.every_id(document)
    ids = {lookup.whole_id(prefix, known) for prefix in prefixes}
    for claim in document["claims"]:
        harmless = claim["verdict"] in ("fresh", "ignored") and claim["reason"] != "dismissed"
        if harmless and claim["id"] in ids:
            raise UsageError(
                f"{claim['id']} ({claim['text']}) is {claim['verdict']}: nothing to dismiss"
            )
    return ids


def _line(dismissal: Dismissal, document: Document, *, terms: bool = True) -> str:
    from verifier.report.document import dismissal_words
    from verifier.report.escape import plain
    from verifier.report.words import short_path

    parts = [dismissal["id"], f"{short_path(dismissal['file'])}:{dismissal['line']}"]
    if len(document["projects"]) > 1:
        parts.insert(1, short_path(dismissal["project"]))
    parts.append(dismissal["text"])
    if terms:
        parts.append(f"{dismissal['at'][:10]} {dismissal_words(dismissal)}")
    return plain("  ".join(parts))
