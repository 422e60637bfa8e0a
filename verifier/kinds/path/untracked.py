"""Paths that may well exist although git does not hold them: ignored, built or made at run time."""

from __future__ import annotations

from verifier.filetypes import (
    CODE_EXTENSIONS,
    CONFIG_EXTENSIONS,
    Standing,
    base_name,
    extension,
    is_sample,
    standing,
)
from verifier.kinds.path.referent import Referent
from verifier.reading.fields import PathClaim
from verifier.repo.index.paths import ancestors
from verifier.repo.lookups import capped
from verifier.repo.usage import Usage
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    uncertain,
)
from verifier.resolve.paths import is_pattern, joined, tidy

IGNORED_FILE = uncertain("ignored-file", "is ignored by git, or made at run time")
_MAX_FILES_READ = 200
_AS_FILE_NAME = Usage(rb"""["'/]""", rb"""["'/]""")
_AS_SETTING = Usage(rb"""(?:["'=]|[:=-] )(?:\./)?""", rb"""/?(?:["']|[ \t]*(?:\r?\n|\Z))""")


def left_git_only(claim: PathClaim, context: Context, written: str, referent: Referent) -> bool:
    """For a path that git once held."""
    return (
        _is_ignored(referent.path, context)
        or context.repo.path_index.comes_and_goes(referent.path)
        or context.repo.path_index.held_ignored_files(referent.path)
        or (not referent.exact and would_be_ignored(claim, context, written))
        or _is_made_at_run_time(tidy(written), referent, context)
    )


def would_be_ignored(claim: PathClaim, context: Context, path: str) -> bool:
    """The path as written, from any folder that it may start in."""
    above = claim.fields.parent or claim.fields.folder
    root, _, rest = above.partition("/")
    if claim.fields.parent is not None and not context.repo.path_index.is_folder(root):
        above = rest  # the project's name, which the ignore file may list as its binary
    bases = ["", above, rest, *context.locator.folders_of(claim.near)]
    if claim.form.is_link:
        bases.append(context.repo.inside(context.notes[claim.file].path.parent) or "")
    candidates = {joined(base, tidy(path)).replace("*", "x") for base in bases}
    return any(_is_ignored(p, context) for p in sorted(candidates) if not p.startswith(".."))


def configuration_naming(written: str, context: Context) -> str:
    """A file that has the path as a setting, which is so whether or not anything is there yet."""
    path, code = tidy(written).rstrip("/"), context.repo.code
    files = (
        file
        for file in context.repo.names.files_with(path)
        if extension(file) in CONFIG_EXTENSIONS or ".config." in base_name(file)
    )
    naming = (f for f in files if path.encode() in code.content(f))
    return next((f for f in naming if _AS_SETTING.occurs(path, code.source(f))), "")


def _is_ignored(path: str, context: Context) -> bool:
    """By the repository's rules, or by the user's own, which show as a file that git omits."""
    repository, path_index = context.repo, context.repo.path_index
    if path_index.is_ignored(path):
        return True
    reachable = repository.on_disk and path_index.portals.isdisjoint(ancestors(path))
    known = (
        path_index.exists(path) or path_index.is_folder(path) or context.locator.in_other_case(path)
    )
    return reachable and not known and context.on_disk(repository.top / path)


def _is_made_at_run_time(name: str, referent: Referent, context: Context) -> bool:
    """A bare name that the program still spells out, or that git only held as a sample."""
    is_folder = context.repo.path_index.is_folder(referent.path)
    if "/" in name or extension(name) in CODE_EXTENSIONS or is_pattern(name):
        return False
    if is_folder and (name.isalpha() or referent.exact):
        return False
    if is_sample(referent.path) and not (is_folder or referent.exact):
        return True
    files = [p for p in context.repo.names.files_with(name) if standing(p) is Standing.SOURCE]
    programs = capped(
        (path for path in files if extension(path) not in ("", "sh")), _MAX_FILES_READ
    )
    return any(_AS_FILE_NAME.occurs(name, context.repo.code.source(path)) for path in programs)
