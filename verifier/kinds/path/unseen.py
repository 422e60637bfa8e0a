"""A path that never was in the repository: is there reason to expect it here?"""

from __future__ import annotations

from verifier.filetypes import CODE_EXTENSIONS, base_name, extension, parent
from verifier.memory import skills
from verifier.model import Role
from verifier.reading.fields import PathClaim
from verifier.reading.mentions.shapes import has_extension
from verifier.resolve.context import Context
from verifier.resolve.observation import Expected, Observation, absent
from verifier.resolve.paths import is_pattern, tidy


def never_seen(claim: PathClaim, context: Context) -> Observation:
    expected = _expected(claim, context) if claim.form.is_stated else Expected.NEVER
    if expected is Expected.NEVER:
        return absent()
    name = base_name(tidy(claim.target))
    unmerged = any(f"/{name}/" in f"/{path}/" for path in context.repo.unmerged.by_path)
    return absent(expected, on_other_branch=unmerged)


def _expected(claim: PathClaim, context: Context) -> Expected:
    path = tidy(f"{claim.fields.parent or ''}/{claim.target}").lstrip("/")
    if claim.form.is_link:
        tracked = context.repo.inside(context.notes[claim.file].path) is not None
        return Expected.ALWAYS if tracked and has_extension(path) else Expected.NEVER
    if is_pattern(path):
        return Expected.NEVER
    if context.notes[claim.file].role is Role.SKILL:  # it also names the files that it will make
        return Expected.ALWAYS if _is_part_of_skill(claim, path, context) else Expected.NEVER
    if _is_misplaced(path, context):
        return Expected.ALWAYS
    if parent(path) and any(context.locator.ending_in(parent(path))):
        whole = has_extension(path) or claim.fields.parent is not None
        return Expected.ALWAYS if whole else Expected.BESIDE_ANY
    source_file = extension(path) in CODE_EXTENSIONS or not context.repo.history.complete
    return Expected.IN_COMPANY if source_file else Expected.NEVER


def _is_part_of_skill(claim: PathClaim, path: str, context: Context) -> bool:
    skill = skills.folder_of(context.notes[claim.file])
    home = context.repo.inside(skill) if skill else None
    top, _, rest = path.partition("/")
    is_own = top == "references" or context.repo.path_index.is_folder(f"{home}/{top}")
    return home is not None and is_own and has_extension(rest)


def _is_misplaced(path: str, context: Context) -> bool:
    """A source file of that name is here, and the path starts in a folder that is here too."""
    path_index, top = context.repo.path_index, path.partition("/")[0]
    twins = filter(path_index.exists, path_index.named(base_name(path)))
    return extension(path) in CODE_EXTENSIONS and top in path_index.folders and any(twins)
