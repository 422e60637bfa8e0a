"""A configuration key that is still set, although the code that looked it up has gone."""

from __future__ import annotations

from dataclasses import replace

from verifier.filetypes import Standing, standing
from verifier.memory.words import parts
from verifier.model import Kind
from verifier.reading.fields import SymbolClaim
from verifier.reading.mentions.shapes import is_distinctive
from verifier.repo.lookups import PAST, capped
from verifier.repo.names import Names
from verifier.repo.timeline import Timeline, last_break
from verifier.repo.usage import Usage
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.observation import Observation, different

_MAX_FILES = 40
_MAX_CHANGES = 25
# `flags.key`, `flags["key"]` and `get("flags.key")`, but not `{key: 1}`, which only sets it.
_LOOKED_UP = Usage(rb"""[\w)\]?]\.|[\[(]\s*["':]""")


def no_longer_read(claim: SymbolClaim, found: Observation, context: Context) -> Observation | None:
    """Never more than a doubt: a library may read it, or code that puts its name together."""
    names, name = context.repo.names, claim.target.rpartition(".")[2]
    if found.kind is not Kind.CONFIG or not is_distinctive(name):
        return None
    changes = [c for c in names.changes_removing(name) if standing(c.path) is Standing.SOURCE]
    if not changes or _may_be_read(name, names):
        return None
    since = (c for c in changes if held_when_written(claim, context, 0, c.revision))
    ended = last_break(
        capped(since, _MAX_CHANGES, PAST),
        lambda path, blob: _LOOKED_UP.occurs(name, names.code.source(path, blob)),
    )
    if ended is None:
        return None
    message = f"is still set in {found.place}, but its last use left {ended.change.path}"
    doubt = different(message, firm=False, reason="unread")
    return replace(doubt, timeline=Timeline(ended.change.revision), kind=Kind.CONFIG)


def _may_be_read(name: str, names: Names) -> bool:
    """A file has it as anything but a key, in any spelling to which frameworks bind a key."""
    words = [word.lower() for word in parts(name)]
    snake, pascal = "_".join(words), "".join(map(str.title, words))
    spellings = {
        name,
        snake,
        snake.upper(),
        "-".join(words),
        pascal,
        pascal[:1].lower() + pascal[1:],
    }
    for spelling in sorted(spellings):
        for path in capped(sorted(names.files_with(spelling), key=standing), _MAX_FILES):
            seen = names.in_file(spelling, path)
            if seen and not (seen.definition and standing(path) is Standing.CONFIG):
                return True
    return False
