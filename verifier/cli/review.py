"""`verify-memory review`."""

from __future__ import annotations

import argparse

from verifier.cli import options

KEYS = {
    "a": ("apply", "write the successors that are shown"),
    "r": ("replace", "type a replacement for every note, as in `r ops/seed.py`"),
    "t": ("retype", "rewrite the sentence here; the new one may follow"),
    "k": ("delete", "delete the sentence"),
    "i": ("item", "delete its whole list item or paragraph, with what is nested in it"),
    "v": ("diff", "show what the commits did to the code"),
    "e": ("edit", "open the note in $VISUAL or $EDITOR at this line, then check again"),
    "d": ("dismiss", "set the findings aside; a reason may follow, as in `d still true on main`"),
    "c": ("confirm", "record that you re-read the whole note, which resets its age and drift"),
    "x": ("archive", "move the note into the state folder and remove its index line"),
    "s": ("skip", "leave it for now (also Enter)"),
    "n": ("next", "skip the rest of this note"),
    "w": ("why", "show how the claim was read and where we looked"),
    "u": ("undo", "take back the last change or decision"),
    "q": ("quit", "stop; everything so far is saved"),
}
HELP = "\n".join(
    [
        *(f"  {key}  {name:8} {what}" for key, (name, what) in KEYS.items()),
        "  Numbers pick sentences of a card: `k2`, `a1,3`. Without one, t, e, c, x and n take the",
        "  first, and the others all. `r!` and `t!` write what the repository does not bear out.",
    ]
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.epilog = f"answers:\n{HELP}"
    options.add_common(parser)


def run(args: argparse.Namespace) -> int:
    from verifier.cli import terminal
    from verifier.cli.review_card import card_lines
    from verifier.cli.review_turn import Turn, read_line
    from verifier.edit.session import Session
    from verifier.report import words
    from verifier.report.formats.text import Look

    with terminal.progress() as progress:
        session = Session(options.load_settings(args, offline=True), progress)
    for warning in session.warnings:
        terminal.warn(warning)
    look, numbers = Look(terminal.wants_colour()), dict[str, int]()
    if not session.remaining():
        print("Nothing to review.")
    while (cards := session.remaining()) or session.can_undo:
        if not cards:
            answer = read_line("That was the last card.  u undo  q quit\n> ")
            if answer not in ("u", "undo"):
                break
            terminal.show(f"{look.paint(session.undo(), 'bold')}\n")
            continue
        known = [numbers[id] for id in cards[0].ids if id in numbers]
        number = min(known, default=max(numbers.values(), default=0) + 1)
        numbers |= dict.fromkeys(cards[0].ids, number)
        position = f"[{number}/{number + len(cards) - 1}]"
        terminal.show_wrapped(["", *card_lines(cards[0], position, session.document, look)])
        if not Turn(cards[0], session, look).play():
            break
    print("\n" + " · ".join(words.summary(session.document["notes"])))
    return 0 if session.complete else 3
