"""What the commit that broke a claim did to the code. The record keeps only the commit."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from verifier.audit.entries import HunkEntry
from verifier.filetypes import base_name
from verifier.lazy_regex import lazy
from verifier.model import RepositoryError, UsageError
from verifier.repo.history.hunks import hunks_between
from verifier.repo.history.log import Change, uncommitted_revision
from verifier.repo.repository import Repository
from verifier.report.document import ClaimEntry, ProjectEntry

_MOST_FILES = 3
_MOST_LISTED = 12
_COMMIT = lazy(r"[0-9a-f]{7,64}")


def hunks_by_claim(
    project: ProjectEntry, claims: Iterable[ClaimEntry]
) -> dict[str, list[HunkEntry]]:
    """By id. Empty when the repository or the commit is no longer there."""
    root = project["detail"]["root"]
    broken = [claim for claim in claims if claim["broke_at"] or claim["detail"]["uncommitted"]]
    if not (root and broken):
        return {}
    try:
        with Repository(Path(root), ref=project["detail"]["ref"]) as repository:
            commits = {claim["broke_at"]["commit"] if claim["broke_at"] else "" for claim in broken}
            changes = {commit: _changes(commit, repository) for commit in commits}
            return {
                claim["id"]: _hunks(claim, changes[commit], repository)
                for claim in broken
                for commit in [claim["broke_at"]["commit"] if claim["broke_at"] else ""]
            }
    except (RepositoryError, UsageError):
        return {}


def distinct(hunks: Iterable[HunkEntry]) -> list[HunkEntry]:
    """One for each place in a file. A list of files has no place."""
    first: dict[tuple[str, int | str], HunkEntry] = {}
    for hunk in hunks:
        first.setdefault((hunk["path"], hunk["line"] or hunk["diff"]), hunk)
    return list(first.values())


def _changes(commit: str, repository: Repository) -> list[Change]:
    if not commit:
        return uncommitted_revision(repository.tree.uncommitted).changes
    if repository.log is None or not _COMMIT.fullmatch(commit):
        return []
    found = repository.log.listed("--max-count=1", commit)
    return found[0].changes if found else []


def _hunks(claim: ClaimEntry, changes: Sequence[Change], repository: Repository) -> list[HunkEntry]:
    said = [*claim["detail"]["looked"], *claim["message"].split(), claim["suggestion"] or ""]
    places = {re.sub(r":\d+$", "", each.strip("(),;")).removeprefix("./") for each in said}
    folders = tuple(f"{place.rstrip('/')}/" for place in places if place)
    own = [each for each in changes if each.path in places or each.path.startswith(folders)]
    edited = [each for each in own if each.old and each.new]
    hunks = [hunk for each in edited[:_MOST_FILES] for hunk in _edits(claim, each, repository)]
    # A file that came or went is named, not quoted: all of it would be the diff.
    came = [f"+{each.path}" for each in own if not each.old][:_MOST_LISTED]
    went = [f"-{each.path}" for each in own if not each.new][:_MOST_LISTED]
    if came or went:
        hunks.append({"path": "", "line": 0, "diff": "\n".join(went + came)})
    return hunks


def _edits(claim: ClaimEntry, change: Change, repository: Repository) -> list[HunkEntry]:
    old, new = (repository.blobs.read(blob) or b"" for blob in (change.old, change.new))
    names = {word.lower() for word in re.findall(r"\w+", base_name(claim["detail"]["target"]))}
    lines = old.decode(errors="replace").lower().split("\n")

    def named(index: int) -> float:
        return len(names.intersection(re.findall(r"\w+", "".join(lines[index : index + 1]))))

    found = hunks_between(change.path, old, new, named)
    found = found or hunks_between(change.path, old, new, lambda _: 1)
    return [{"path": hunk.path, "line": hunk.line, "diff": hunk.diff} for hunk in found]
