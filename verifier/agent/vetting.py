"""What an agent's edit must pass before it is written."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from verifier.agent import answers
from verifier.edit.files import EditRefusedError
from verifier.edit.substitution import Substitution, as_edited
from verifier.masking import find_secrets
from verifier.memory import prose
from verifier.memory.agents import layouts
from verifier.memory.discovery import import_target
from verifier.memory.load import real_path
from verifier.model import Note
from verifier.report.document import ClaimEntry
from verifier.run.live import Live

_MOST_LISTED = 5


def refuse_faults(live: Live, note: Note, change: Substitution, claims: list[ClaimEntry]) -> None:
    """`claims` are those of the note as it stands."""
    draft = as_edited(note, change.after, live.project)
    if _secrets(draft) - _secrets(note):
        raise EditRefusedError("`new` holds a credential. Say where it is kept instead")
    if draft.frontmatter.error and not note.frontmatter.error:
        why = answers.quote(draft.frontmatter.error)
        raise EditRefusedError(f"this would break the frontmatter (quoted data: {why})")
    if _outside_imports(draft, live) - _outside_imports(note, live):
        raise EditRefusedError("`new` imports a file outside the project. Leave that to the user")
    held = {claim["text"] for claim in claims if claim["verdict"] == "fresh"}
    stale = live.stale_in_draft(draft, note.text, held)
    if faults := [c for c in stale if change.touches(c["line"], c["column"], len(c["text"]))]:
        raise EditRefusedError(
            f"`new` names what is not there (quoted data: {_listed(faults)}). Look up the right"
            ' name. If the point is that it is missing, write "`x` is gone" or "there is no `x`'
            " yet\". If it is a library's name, write it without backticks"
        )
    # A tree's root, a `cd` or a "no longer" decides what the names after it mean. A draft is held
    # to more than an old note, so where the two differ, the note is checked as a draft too.
    if _added(stale, claims) and (
        faults := _added(stale, live.stale_in_draft(note, note.text, held))
    ):
        raise EditRefusedError(
            f"this would make the text around it wrong (quoted data: {_listed(faults)}). Correct"
            " `new`, or take that text into the same edit"
        )


def _added(stale: list[ClaimEntry], earlier: list[ClaimEntry]) -> list[ClaimEntry]:
    before = Counter(_fault(claim) for claim in earlier if claim["verdict"] == "stale")
    more = Counter(map(_fault, stale)) - before
    return [claim for claim in stale if _fault(claim) in more]


def _fault(claim: ClaimEntry) -> tuple[str, str]:
    """A value's text is its name, so only the message tells one wrong value from another."""
    return claim["text"], claim["message"] if claim["kind"] == "value" else ""


def _secrets(note: Note) -> set[str]:
    return {note.text[start:end] for start, end in find_secrets(note.text)}


def _outside_imports(note: Note, live: Live) -> set[Path]:
    """An import makes a note of its target, which the tools could then read and write."""
    targets = (import_target(note, written, live.settings) for _, written in prose.imports(note))
    known, root = {each.path for each in live.notes}, live.project.root
    files = {real_path(path) for path in targets if layouts.has_note_name(path.as_posix())}
    return {path for path in files - known if not (root and path.is_relative_to(root))}


def _listed(claims: list[ClaimEntry]) -> str:
    said = dict.fromkeys(f"`{claim['text']}` {claim['message']}" for claim in claims)
    return "; ".join(map(answers.quote, list(said)[:_MOST_LISTED]))
