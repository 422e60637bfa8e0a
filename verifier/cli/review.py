"""`verify-memory review`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from verifier.cli import options

if TYPE_CHECKING:
    from verifier.edit.session import Finding, Session
    from verifier.report.document import ClaimEntry
    from verifier.report.text import Look

_ACTIONS = {
    "a": ("apply", "write the successor that is shown"),
    "e": ("edit", "open the note in $VISUAL or $EDITOR at this line, then check again"),
    "d": ("dismiss", "set the finding aside; a reason may follow, as in `d still true on main`"),
    "c": ("confirm", "record that you re-read the note, which resets its age and drift"),
    "x": ("archive", "move the note into the state folder and remove its index line"),
    "s": ("skip", "leave it for now (also Enter)"),
    "n": ("next", "skip the rest of this note"),
    "w": ("why", "show how the claim was read and where we looked"),
    "u": ("undo", "take back the last apply, dismiss or archive"),
    "q": ("quit", "stop; everything so far is saved"),
}
_BY_ANSWER = {"": "skip"} | {
    answer: name for key, (name, _) in _ACTIONS.items() for answer in (key, name)
}
_HELP = "\n".join(f"  {key}  {name:8} {what}" for key, (name, what) in _ACTIONS.items())


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = f"answers:\n{_HELP}"
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    from verifier.cli import terminal
    from verifier.edit.session import Session
    from verifier.report import words
    from verifier.report.text import Look

    with terminal.progress() as progress:
        session = Session(options.load_settings(args, offline=True), progress)
    for warning in session.warnings:
        terminal.warn(warning)
    look, seen = Look(terminal.wants_colour()), set()
    if not session.remaining():
        print("Nothing to review.")
    while remaining := session.remaining():
        finding = remaining[0]
        seen.add(finding.id)
        behind = len(seen - {each.id for each in remaining})
        position = f"[{behind + 1}/{behind + len(remaining)}]"
        terminal.show("\n".join(["", *_card(finding, position, session, look), ""]))
        if not _decide(finding, session, look):
            break
    print("\n" + " · ".join(words.summary(session.document["notes"])))
    return 0 if session.complete else 3


def _decide(finding: Finding, session: Session, look: Look) -> bool:
    """Ask until something is done. False when the person stops."""
    from verifier.cli import terminal
    from verifier.edit.files import EditRefusedError, describe
    from verifier.model import NoteRefusedError

    while True:
        terminal.show(_menu(finding, look))
        word, _, rest = _read_answer().partition(" ")
        action = _BY_ANSWER.get(word.lower())
        if action == "quit":
            return False
        if action is None or (rest and action != "dismiss"):
            print(_HELP)
        elif action == "why":
            terminal.show(_explanation(finding, session, look))
        else:
            try:
                said = look.paint(_act(action, rest.strip(), finding, session), "bold")
            except (EditRefusedError, NoteRefusedError, OSError) as error:
                said = look.paint(f"Cannot {action}: {describe(error)}.", "stale")
                session.check_again(finding)
            terminal.show(f"{said}\n")
            return True


def _act(action: str, rest: str, finding: Finding, session: Session) -> str:
    if action == "undo":
        return session.undo()
    if action == "dismiss":
        return session.dismiss(finding, rest or None)
    return {
        "apply": session.apply,
        "edit": session.edit,
        "confirm": session.confirm,
        "archive": session.archive,
        "skip": session.skip,
        "next": session.skip_note,
    }[action](finding)


def _read_answer() -> str:
    sys.stdout.flush()
    try:
        line = sys.stdin.readline()
    except KeyboardInterrupt:  # at the prompt, nothing is half done
        line = ""
    if not line or not sys.stdin.isatty():
        print()
    return line.strip() if line else "quit"


def _menu(finding: Finding, look: Look) -> str:
    hidden = {"apply": not finding.is_fixable, "why": finding.claim is None}
    choices = [
        f"{look.paint(key, 'bold')} {name}"
        for key, (name, _) in _ACTIONS.items()
        if not hidden.get(name) and name not in ("next", "undo")
    ]
    return f"{'  '.join(choices)}  {look.paint('?', 'bold')} more\n> "


def _card(finding: Finding, position: str, session: Session, look: Look) -> Iterator[str]:
    from verifier.report import text, words
    from verifier.report.escape import plain

    note, claim = finding.note, finding.claim
    line = look.paint(f"line {finding.line}", "dim")
    if len(session.document["projects"]) > 1:
        position += f" {words.short_path(note['project'])}"
    yield f"{look.paint(position, 'dim')}  {text.note_heading(note, look)}"
    if note["advice"]:
        yield f"  {note['advice']}"
    yield ""
    if claim:
        yield f"  {line}  {_marked_sentence(claim, session, look)}"
        label = look.paint(f"{claim['verdict']} {claim['kind']}", claim["verdict"])
        yield f"  {label}  {plain(words.finding(claim, session.document['checked_at']))}"
        if finding.is_fixable:
            yield f"  apply writes  {look.paint(claim['detail']['replacement'] or '', 'fresh')}"
    elif problem := finding.problem:
        label = look.paint(problem["code"], "suspect")
        yield f"  {line}  {label}  {plain(problem['message'])}"
    yield ""


def _marked_sentence(claim: ClaimEntry, session: Session, look: Look) -> str:
    from verifier.report.escape import plain
    from verifier.report.sentence import in_sentences

    place = (claim["project"], claim["file"])
    claims = (c for c in session.document["claims"] if (c["project"], c["file"]) == place)
    before, _, after = next(parts for parts in in_sentences(claims) if parts[1] is claim)
    return plain(before) + look.paint(claim["text"], claim["verdict"]) + plain(after)


def _explanation(finding: Finding, session: Session, look: Look) -> str:
    from verifier.report import explanation

    if finding.problem:
        return explanation.of_problem(finding.note, finding.problem, look)
    assert finding.claim
    [project] = (p for p in session.document["projects"] if p["repo"] == finding.note["project"])
    return explanation.of_claim(finding.claim, project, look)
