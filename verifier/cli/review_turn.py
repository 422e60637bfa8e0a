"""One card of `review`: the keys that will work on it, and what an answer does."""

from __future__ import annotations

import re
import sys
from typing import NamedTuple

from verifier.cli import review_card, terminal
from verifier.cli.review import HELP, KEYS
from verifier.edit import plans
from verifier.edit.archive import can_archive
from verifier.edit.cards import Card, Spot, findings_of
from verifier.edit.files import EditRefusedError, describe
from verifier.edit.findings import Finding
from verifier.edit.plans import Plan
from verifier.edit.session import Session
from verifier.model import NoteRefusedError
from verifier.report import words
from verifier.report.escape import plain
from verifier.report.formats.text import Look

_ANSWER = re.compile(
    r"(?P<word>[A-Za-z]*)(?P<numbers>\d{1,4}(?:,\d{1,4})*)?(?P<insist>!)?(?: +(?P<text>.*))?"
)
_BY_WORD = {"": "skip"} | {word: name for key, (name, _) in KEYS.items() for word in (key, name)}
_TAKE_TEXT = ("replace", "retype", "dismiss")
_FOR_ONE_SENTENCE = ("retype", "edit", "confirm", "archive", "next")
_MENDING = ("apply", "replace", "retype", "delete", "item", "edit", "archive")
_WHY_NOT = {
    "apply": "there is no successor that can be written here",
    "replace": "there is no one name or value to replace here",
    "retype": "there is no sentence here that can be rewritten",
    "delete": "there is no sentence here that can go alone",
    "item": "there is no item here that can go",
    "diff": "no commit is known to have changed this",
}


class Answer(NamedTuple):
    action: str
    spots: list[Spot]
    text: str
    insists: bool


class _DeclinedError(Exception):
    """Nothing was tried, so the card stands as it is shown. The message says why."""


def read_line(prompt: str, start_with: str = "") -> str | None:
    """None at the end of the input, or on Ctrl-C: at a prompt, nothing is half done."""
    try:
        if sys.stdin.isatty() and sys.stdout.isatty() and start_with:
            from prompt_toolkit import prompt as edit_line

            return edit_line(prompt, default=start_with).strip()
        terminal.show(prompt)
        sys.stdout.flush()
        line = sys.stdin.readline()
    except (KeyboardInterrupt, EOFError):
        line = ""
    if not line or not sys.stdin.isatty():
        print()
    return line.strip() if line else None


class Turn:
    def __init__(self, card: Card, session: Session, look: Look) -> None:
        self._card, self._session, self._look = card, session, look
        self._hunks = session.hunks(card.spots)

    def play(self) -> bool:
        """Ask until something is done. False when the person stops."""
        menu = self._menu()
        while (line := read_line(menu)) is not None:
            answer = self._understood(line)
            if answer is None:
                print(HELP)
                continue
            if answer.action == "quit":
                break
            try:
                if said := self._act(answer):
                    self._say(said, "bold")
                    return True
            except _DeclinedError as error:
                self._say(str(error), "suspect")
            except (EditRefusedError, NoteRefusedError, OSError) as error:
                self._say(f"Cannot {answer.action}: {describe(error)}.", "stale")
                self._session.check_again(self._card.spots[0].note)
                return True
        return False

    def _understood(self, line: str) -> Answer | None:
        match = _ANSWER.fullmatch(line)
        action = _BY_WORD.get(match["word"].lower()) if match else None
        if not (match and action) or (line and not match["word"]):
            return None
        spots = self._card.spots
        numbers = sorted({int(each) for each in (match["numbers"] or "").split(",") if each})
        if match["text"] and action not in _TAKE_TEXT:
            return None
        if not all(1 <= number <= len(spots) for number in numbers):
            return None
        if action in _FOR_ONE_SENTENCE and len(numbers) > 1:
            return None
        chosen = [spots[number - 1] for number in numbers] or spots
        return Answer(action, chosen, match["text"] or "", bool(match["insist"]))

    def _works(self, action: str, spot: Spot) -> bool:
        if action == "apply":
            return bool(plans.to_apply([spot]))
        if action == "replace":
            return bool(plans.replaceable([spot]))
        if action == "retype":
            return plans.can_retype(spot)
        if action in ("delete", "item"):
            alone, item = (
                [rewrite.patches for rewrite in plan([spot])]
                for plan in (plans.to_delete, plans.to_delete_items)
            )
            return bool(alone) if action == "delete" else bool(item) and item != alone
        if action == "diff":
            return any(self._hunks.get(finding.id) for finding in spot.findings)
        if action == "archive":
            return bool(spot.page and can_archive(spot.page.note) and spot.page.can_take(()))
        return self._session.can_undo if action == "undo" else action != "next"

    def _menu(self) -> str:
        """A key carries numbers when it works on only some of the card's sentences."""
        spots, look = self._card.spots, self._look
        rows: tuple[list[str], list[str]] = [], []
        for key, (name, _) in KEYS.items():
            numbers = [str(n) for n, spot in enumerate(spots, 1) if self._works(name, spot)]
            if not numbers:
                continue
            if name in _FOR_ONE_SENTENCE and len(spots) > 1:
                key += numbers[0]
            elif len(numbers) < len(spots) and name in _MENDING:
                key += ",".join(numbers)
            rows[name not in _MENDING].append(f"{look.paint(key, 'bold')} {name}")
        return f"{'  '.join(rows[0])}\n{'  '.join(rows[1])}  {look.paint('?', 'bold')} more\n> "

    def _act(self, answer: Answer) -> str | None:
        """What was done, or None if something was only shown."""
        session, spots, action = self._session, answer.spots, answer.action
        if action == "why":
            terminal.show("\n".join(review_card.why(spots, session.document, self._look)))
            return None
        if action == "diff":
            hunks = [hunk for each in findings_of(spots) for hunk in self._hunks.get(each.id, ())]
            today = session.document["checked_at"]
            self._need(hunks, action)
            terminal.show("\n".join([*review_card.diff_lines(spots, hunks, today, self._look), ""]))
            return None
        return {
            "apply": lambda: self._write(plans.to_apply(spots), action),
            "replace": lambda: self._replace(answer),
            "retype": lambda: self._retype(answer),
            "delete": lambda: self._write(plans.to_delete(spots), action),
            "item": lambda: self._write(plans.to_delete_items(spots), action),
            "edit": lambda: session.edit(spots[0]),
            "dismiss": lambda: session.dismiss(spots, answer.text or None),
            "confirm": lambda: session.confirm(spots[0]),
            "archive": lambda: session.archive(spots[0]),
            "skip": lambda: session.skip(spots),
            "next": lambda: session.skip_note(spots[0]),
            "undo": session.undo,
        }[action]()

    def _replace(self, answer: Answer) -> str:
        finding, old = self._thing_to_replace(answer.spots)
        new = (answer.text or self._ask(f"Replace {plain(old)} with: ", old)).strip("`")
        if not new or new == old:
            raise _DeclinedError("Nothing was changed.")
        if "`" in new:
            raise _DeclinedError("A replacement cannot hold a backtick; t rewrites the sentence.")
        plan = plans.to_replace(finding, new, self._session.findings())
        self._check(plan, answer, new, finding)
        return self._write(plan, "replace")

    def _thing_to_replace(self, spots: list[Spot]) -> tuple[Finding, str]:
        things = [
            (finding, slot.in_full or finding.page.shown(*slot.span))
            for finding, slot in plans.replaceable(spots)
            if finding.page
        ]
        self._need(things, "replace")
        if len(things) == 1:
            return things[0]
        choices = {str(number): thing for number, thing in enumerate(things, 1)}
        listed = "  ".join(f"{number} {plain(old)}" for number, (_, old) in choices.items())
        if chosen := choices.get(self._ask(f"Replace which?  {listed}\n> ")):
            return chosen
        raise _DeclinedError("Nothing was changed.")

    def _retype(self, answer: Answer) -> str:
        spot = answer.spots[0]
        self._need(plans.can_retype(spot), "retype")
        assert spot.page and spot.sentence
        old = spot.page.shown(*spot.sentence)
        new = answer.text or self._ask("New sentence: ", plain(old))
        if not new or new in (old, plain(old)):
            raise _DeclinedError("Nothing was changed.")
        plan = plans.to_retype(spot, new)
        self._check(plan, answer, new)
        return self._write(plan, "retype")

    def _check(self, plan: Plan, answer: Answer, typed: str, of: Finding | None = None) -> None:
        if not typed.replace("\t", " ").isprintable():
            raise _DeclinedError("Not written: that holds a line end or a control character.")
        faults = [] if answer.insists else self._session.faults_of(plan)
        if of and of.claim and not answer.insists and plans.miscounts(of, typed):
            faults.append(of.claim)
        if said := dict.fromkeys(f"{claim['text']} {words.finding(claim)}" for claim in faults):
            again = "r!" if answer.action == "replace" else "t!"
            raise _DeclinedError(f"Not written: {'; '.join(said)}. `{again}` writes it anyway.")

    def _write(self, plan: Plan, action: str) -> str:
        self._need(plan, action)
        self._session.write(plan, renew=action == "retype")
        terminal.show_wrapped(review_card.changed_lines(plan, self._look))
        places = words.plural(sum(len(rewrite.patches) for rewrite in plan), "place")
        return f"Changed {places} in {words.plural(len(plan), 'note')}."

    @staticmethod
    def _need(found: object, action: str) -> None:
        if not found:
            raise _DeclinedError(f"Cannot {action}: {_WHY_NOT[action]}.")

    @staticmethod
    def _ask(prompt: str, start_with: str = "") -> str:
        return read_line(prompt, start_with) or ""

    def _say(self, text: str, style: str) -> None:
        terminal.show_wrapped([self._look.paint(text, style)])
