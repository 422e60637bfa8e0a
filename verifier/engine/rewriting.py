"""Withholds a replacement that is true of this checkout, but might make the note wrong."""

from __future__ import annotations

from dataclasses import replace

from verifier.engine.pinned import pinned_to
from verifier.model import Claim, Evidence
from verifier.resolve.context import Context
from verifier.resolve.main_branch import MainBranch
from verifier.resolve.other_repository import is_placed_elsewhere


def vetted(claim: Claim, evidence: Evidence | None, context: Context) -> Evidence | None:
    if not (evidence and evidence.replacement and (evidence.broke_at or evidence.uncommitted)):
        return evidence
    if is_placed_elsewhere(claim, context):
        why = "the note may mean another repository"
    elif other := pinned_to(claim, context.notes[claim.file].text):
        why = f"the note may mean {other}"
    elif _serves_every_branch(claim, context) and not _holds_on_main(evidence, context):
        main = context.shared(MainBranch).name or "a main branch"
        why = f"all branches share this note, and the change has not reached {main}"
    else:
        return evidence
    return replace(evidence, replacement=None, looked=(*evidence.looked, f"not for `fix`: {why}"))


def _serves_every_branch(claim: Claim, context: Context) -> bool:
    """It lies outside the repository, or git ignores it."""
    return context.repo.inside(context.notes[claim.file].path) not in context.repo.tree.files


def _holds_on_main(evidence: Evidence, context: Context) -> bool:
    """By content rather than by ancestry, which a squash hides and a revert outlives."""
    main, repository, new = context.shared(MainBranch), context.repo, evidence.suggestion or ""
    places = [evidence.found_at or "", *evidence.looked]
    if evidence.reason == "moved":
        return main.has(new) and not main.has(evidence.looked[0])
    if evidence.reason == "renamed" and (found := repository.names.sighting(new)):
        blob = main.files.get(found.path)
        return bool(blob and repository.code.outline(found.path, blob).defining(new))
    if evidence.reason == "count-changed" and evidence.looked[-1].endswith("/"):
        folder = evidence.looked[-1].removeprefix("./")
        files = {*main.files, *repository.tree.files}
        below = (path for path in files if path.startswith(folder))
        return all(main.files.get(path) == repository.tree.files.get(path) for path in below)
    paths = {place.rpartition(":")[0] or place for place in places} & repository.tree.files.keys()
    return bool(paths) and all(main.files.get(p) == repository.tree.files[p] for p in paths)
