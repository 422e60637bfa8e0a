"""A path that left the repository, and what to write instead."""

from __future__ import annotations

import posixpath

from verifier.filetypes import CODE_EXTENSIONS, extension, is_sample
from verifier.kinds.path.referent import Referent
from verifier.kinds.path.successor import is_lookalike, likely_heir, takes_over
from verifier.model import Form, Role
from verifier.reading.fields import PathClaim
from verifier.reading.mentions.shapes import has_extension, is_distinctive
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.observation import (
    Observation,
    broken,
)
from verifier.resolve.paths import is_pattern, joined, tidy

_REPORTS = ("md", "txt", "json", "jsonl", "log", "csv")
_DEPTH_OF_A_USE = 3  # `specs/changes/add-refunds/`


def observe_former(
    claim: PathClaim, context: Context, written: str, referent: Referent
) -> Observation:
    path_index, path = context.repo.path_index, referent.path
    left = path_index.departure(path)
    held = held_when_written(claim, context, left.born, left.revision)
    suggestion = replacement = deleted_in = None
    if is_pattern(written):
        reason, message = "no-match", "matches nothing any more"
    elif has_extension(written) and path_index.is_folder(path):
        reason, message = "removed", f"is listed under {path}/, which was removed"
    elif left.last_place:
        reason, message = "removed", f"moved to {left.last_place}, and then removed"
        deleted_in = path_index.left_in(left.last_place)
    elif left.successor is None or (
        not left.certain and is_lookalike(path, left.successor, context.repo)
    ):
        reason, message = "removed", "removed" if tidy(written) == path else f"{path} removed"
        if not left.successor and (heir := likely_heir(path, left.revision, context.repo)):
            message += f"; {heir} came in the same change"
    else:
        suggestion = left.successor + "/" * path_index.is_folder(left.successor)
        reason, message = "moved", f"{'merged into' if left.merged else 'moved to'} {suggestion}"
        if left.certain and takes_over(path, left.successor, context.repo):
            replacement = _rewritten(claim, context, path, left.successor)
    ours = _is_meant(claim, context, written, referent, held)
    return broken(
        reason,
        message,
        left.revision,
        left.born,
        firm=ours,
        suggestion=suggestion,
        replacement=replacement,
        looked=(path,),
        leftover=bool(context.locator.ending_in(written).live),
        deleted_in=deleted_in,
        was="folder" if context.repo.path_index.is_folder(path) else "file",
    )


def _is_meant(
    claim: PathClaim, context: Context, written: str, referent: Referent, held: bool
) -> bool:
    """Whether the text is this former path, rather than words that happen to match it."""
    form = claim.form
    placed = "/" in tidy(written) or is_distinctive(written) or _is_in_known_tree(claim, context)
    placed = placed and not written.startswith("$")
    looks_like_path = has_extension(written) or (written.endswith("/") and form is not Form.LABEL)
    looks_like_path = looks_like_path or written.startswith(("./", "../", "@/"))  # an import
    if not looks_like_path and form in (Form.LOOSE, Form.LABEL, Form.QUOTED):
        return referent.exact and (held or placed)
    if referent.exact:
        return True
    if not looks_like_path and is_sample(referent.path):
        return False
    if context.notes[claim.file].role is Role.SKILL and _is_output(written, referent.path):
        return False
    # Any project may have had a `tools/` or a `config.json` somewhere.
    source_file = extension(written) in CODE_EXTENSIONS and claim.form.is_stated
    with_content = any(
        context.repo.path_index.is_gone(joined(referent.path, p)) for p in claim.near
    )
    return placed or source_file or (held and (has_extension(written) or with_content))


def _is_output(written: str, path: str) -> bool:
    """A skill's `tasks.md` is written anew on each use, in a folder of that use's own."""
    left_out = path.count("/") - tidy(written).count("/")
    return extension(path) in _REPORTS and left_out >= _DEPTH_OF_A_USE


def _is_in_known_tree(claim: PathClaim, context: Context) -> bool:
    above = claim.fields.parent or ""
    starts = filter(None, (above, above.partition("/")[2]))
    return any(any(context.locator.ending_in(start)) for start in starts)


def _rewritten(claim: PathClaim, context: Context, old: str, new: str) -> str | None:
    """The claim's text with the new path, in the manner in which the old one was written."""
    text = claim.target
    # Correcting one part alone would garble the tree, list or command that it stands in.
    is_part = claim.fields.parent or claim.fields.within or claim.fields.folder
    if text != claim.text or "{" in text or is_part:
        return None
    if " " in new or not new.isascii():
        return None
    slash, bare = "/" * text.endswith("/"), text.rstrip("/")
    if claim.form.is_link:
        home = context.repo.inside(context.notes[claim.file].path.parent)
        if home is not None and joined(home, bare) == old:
            relative = posixpath.relpath(f"/{new}", f"/{home}")
            dot = bare.startswith("./") and not relative.startswith("../")
            return "./" * dot + relative + slash
    for start in ("", "./"):
        if bare == start + old:
            return start + new + slash
    left_out = old.removesuffix(bare)
    if not left_out.endswith("/"):
        return None
    if new.startswith(left_out):
        return new.removeprefix(left_out) + slash
    return new + slash if "/" in bare else None
