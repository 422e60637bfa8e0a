"""Whether the file that has a former path's content also has its job.

Git follows content. A note that says "change `auth.py`" must not be sent to a backup of it.
"""

from __future__ import annotations

from itertools import islice

from verifier.filetypes import CONFIG_EXTENSIONS, Standing, base_name, extension, parent, standing
from verifier.lazy_regex import lazy
from verifier.repo.history.log import Revision
from verifier.repo.repository import Repository

_WORD = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SET_ASIDE = lazy(
    r"archived?|archives|attic|backups?|bak|copy|deprecated|disabled|graveyard|legacy|obsolete"
    r"|old|orig|outdated|retired|superseded|trash|unused"
)
_SPECIMEN = lazy(r"examples?|fixtures?|golden|mocks?|samples?|snapshots?|snippets?|stubs?|testdata")
_MOST_KIN = 12  # files that show what is boilerplate
_MOST_HOPS = 20


def takes_over(old: str, new: str, repository: Repository) -> bool:
    demoted = _is_set_aside(old, new) or _became_a_specimen(old, new)
    return not (demoted or is_lookalike(old, new, repository))


def is_lookalike(old: str, new: str, repository: Repository) -> bool:
    """At some step, another file that was made from the same template was taken for it."""
    for _ in range(_MOST_HOPS):
        step = repository.path_index.next_place(old)
        if step is None or old == new:
            break
        if _shares_only_boilerplate(old, step, new, repository):
            return True
        old = step
    return False


def likely_heir(old: str, end: Revision | None, repository: Repository) -> str | None:
    """The one file of a similar name that came to its folder as it left: `cart.ts` for
    `cartSlice.ts`. Their contents are unlike, so it is only something for a person to accept."""

    def named(path: str) -> set[str]:
        return _words(base_name(path).rpartition(".")[0])

    changes = [c for c in (end.changes if end else ()) if parent(c.path) == parent(old)]
    akin = [c for c in changes if named(c.path) & named(old) and not (c.old and c.new)]
    came, went = [c.path for c in akin if c.new], [c.path for c in akin if c.old]
    if len(came) != 1 or went != [old] or came[0] not in repository.tree.files:
        return None
    return None if _is_set_aside(old, came[0]) or _became_a_specimen(old, came[0]) else came[0]


def _words(text: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(text)}


def _is_set_aside(old: str, new: str) -> bool:
    """`auth.py.bak`, `deploy.sh.off`, `archive/deploy.sh`, `deploy_old.sh`."""
    suffixed = base_name(new).startswith((f"{base_name(old)}.", f"{base_name(old)}~"))
    return suffixed or any(map(_SET_ASIDE.fullmatch, _words(new) - _words(old)))


def _became_a_specimen(old: str, new: str) -> bool:
    """Of a test or an example, which the program itself does not use."""
    # The slash makes a folder count as one.
    was_test, is_test = (
        Standing.TEST in (standing(path), standing(f"{path}/file")) for path in (old, new)
    )
    if was_test or any(map(_SPECIMEN.fullmatch, _words(old))):
        return False
    return is_test or any(map(_SPECIMEN.fullmatch, _words(new)))


def _shares_only_boilerplate(old: str, new: str, last: str, repository: Repository) -> bool:
    """One manifest was dropped and another added, and all manifests look alike."""
    deletion = repository.history.deletion(old)
    if deletion is None:
        return False
    added = next((c.new for c in deletion.revision.changes if c.path == new), "")
    lost, gained = _words(old) - _words(new), _words(new) - _words(old)
    if added == deletion.old or not (lost and gained):
        return False
    before, after = _lines(deletion.old, repository), _lines(added, repository)
    if extension(old) in CONFIG_EXTENSIONS:
        # What a manifest describes is named in its path, and in a line or two.
        said, says = (_words(" ".join(lines)) for lines in (before, after))
        if lost & (said - says):
            return True
        if _words(base_name(old)) - lost <= {extension(old)} and before - after:
            return True
    files = repository.tree.files
    kin = (path for path in files if path != last and _is_kin(old, path))
    own = before.difference(*(_lines(files[path], repository) for path in islice(kin, _MOST_KIN)))
    return 2 * len(own & after) <= len(own)


def _is_kin(one: str, other: str) -> bool:
    beside = parent(one) == parent(other) and extension(one) == extension(other)
    return beside or base_name(one) == base_name(other)


def _lines(blob: str, repository: Repository) -> set[str]:
    text = (repository.blobs.read(blob) or b"").decode(errors="replace")
    return {line.strip() for line in text.split("\n")} - {""}
