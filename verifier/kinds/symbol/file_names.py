"""A module, a folder, a skill or an asset goes by its file's name, without the extension."""

from __future__ import annotations

from verifier.filetypes import (
    CODE_EXTENSIONS,
    PROSE_EXTENSIONS,
    Standing,
    extension,
    is_sample,
    parent,
    standing,
)
from verifier.model import Kind
from verifier.reading.fields import SymbolClaim
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.observation import (
    Observation,
    broken,
    present,
)


def file_called(name: str, context: Context) -> str | None:
    path_index = context.repo.path_index
    return next((path for path in path_index.with_stem(name) if path_index.exists(path)), None)


def in_named_folder(claim: SymbolClaim, context: Context) -> Observation | None:
    """For "`hooks/`: auth, cart", when that folder has such an entry, or had one."""
    folders = context.locator.folders_of(path for path in claim.near[:1] if path.endswith("/"))
    below = tuple(f"{folder}/" for folder in folders)
    named = [p for p in context.repo.path_index.with_stem(claim.target) if p.startswith(below)]
    live, gone = context.locator.split(named)
    gone = [path for path in gone if parent(path) in folders]
    if not gone:  # one that went into a subfolder is still there, but a stranger in one is no entry
        live = [path for path in live if parent(path) in folders]
    if live:
        return present(live[0], f"names {live[0]}")
    # A word among documents is more likely a topic than a file's name.
    return _last_of([p for p in gone if extension(p) not in PROSE_EXTENSIONS], claim, context)


def former_file(claim: SymbolClaim, context: Context) -> Observation | None:
    """For a name that nothing in the code bears."""
    gone = [
        path
        for path in context.repo.path_index.with_stem(claim.target)
        if standing(path) is Standing.SOURCE and not is_sample(path)
        if claim.form.is_stated or extension(path) in CODE_EXTENSIONS
    ]
    return _last_of(gone, claim, context)


def _last_of(gone: list[str], claim: SymbolClaim, context: Context) -> Observation | None:
    path_index = context.repo.path_index
    for path in gone:
        born, end = path_index.born(path), path_index.left_in(path)
        if held_when_written(claim, context, born, end) and not path_index.is_ignored(path):
            new = path_index.departure(path).successor
            reason, message = ("moved", f"moved to {new}") if new else ("removed", "removed")
            message = f"{path} {message}"
            return broken(reason, message, end, born, suggestion=new, kind=Kind.PATH)
    return None
