"""The group that would be empty if the note were right."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import islice

from msgspec import structs

from verifier.filetypes import WELL_KNOWN_NAMES, Standing, base_name, parent, standing, stem
from verifier.kinds.absence.facilities import TESTS, Facility, facility_called, is_test_file
from verifier.kinds.absence.features import Features
from verifier.kinds.absence.fields import AbsenceFields, Subject
from verifier.model import Claim
from verifier.reading.mentions.shapes import has_extension, is_distinctive
from verifier.reading.nouns import words_in
from verifier.repo.manifests.tasks import TASKS_IN
from verifier.repo.outline.shapes import Sort
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.groups.folders import Folders, is_ours, locate, note_folder
from verifier.resolve.groups.group import Group
from verifier.resolve.paths import PLACEHOLDER, tidy

AbsenceClaim = Claim[AbsenceFields]

_MAX_FILES = 40  # that define a name or lost it; a commoner one was there before
_PARTS = (Sort.FIELD, Sort.LOCAL)  # of something that the note does not name
_NOUNS = set(
    "file folder directory dir module package crate function method class type struct field "
    "component hook helper table column variant enum endpoint service script command "
    "interface trait".split()
)


def is_path(name: str) -> bool:
    shaped = "/" in name or has_extension(name) or name in WELL_KNOWN_NAMES or name[:1] == "."
    return shaped and " " not in name and not PLACEHOLDER.search(name) and name[0] not in "/~"


def _place(scope: Subject, claim: AbsenceClaim, context: Context) -> str | None:
    """The file or folder that the statement is limited to; empty for the whole repository, and
    None for a limit that we cannot follow."""
    if not scope:
        return note_folder(claim, context)
    if scope.name and not is_path(scope.name):
        defined = islice(context.repo.names.definitions(scope.name), 1)
        return next((found.path for found in defined), None) or locate(scope.name, claim, context)
    written = scope.name or (scope.words[0] if len(scope.words) == 1 else "")
    return locate(written, claim, context) if written else None


def with_leading_folder(claim: AbsenceClaim, context: Context) -> AbsenceClaim:
    """ "No frontend tests" is "no tests in `frontend/`", if there is such a folder."""
    words = claim.fields.thing.words
    if claim.fields.scope or facility_called(words) or not facility_called(words[1:]):
        return claim
    if locate(f"{words[0]}/", claim, context) not in context.repo.path_index.folders:
        return claim
    scope = Subject(f"{words[0]}/")
    return replace(
        claim, fields=structs.replace(claim.fields, thing=Subject("", words[1:]), scope=scope)
    )


def _of_paths(place: str, what: str, paths: list[str], context: Context) -> Group:
    return Group(f"{place or '.'}/", what, Folders(context.repo).past_of(paths), sorted)


def of_facility(facility: Facility, claim: AbsenceClaim, context: Context) -> Group | None:
    scope, folders = claim.fields.scope, Folders(context.repo)
    if not scope:  # "`api/`: no tests"
        own = (
            p for p in claim.near if base_name(tidy(p)) in claim.sentence.partition(claim.text)[0]
        )
        scope = Subject(next(own, ""))
    place = _place(scope, claim, context)
    if place is not None and place not in context.repo.tree.files:
        paths = [p for p in folders.below(place) if facility.shown_by(p.removeprefix(f"{place}/"))]
        return _of_paths(place, facility.what, list(filter(is_ours, paths)), context)
    words = words_in(stem(scope.name)) or scope.words
    if facility is TESTS and words:
        paths = list(filter(is_test_file, context.shared(Features).files_named(words)))
        return _of_paths("", f"tests named after {' '.join(words)}", paths, context)
    return None


def of_name(claim: AbsenceClaim, context: Context) -> Group | None:
    thing = claim.fields.thing
    place = _place(claim.fields.scope, claim, context)
    if place is None or not _NOUNS.issuperset(thing.words):
        return None  # "no `a.py` changes"
    if "script" in thing.words and not is_path(thing.name):
        return _of_script(thing.name, place, context)
    if is_path(thing.name):
        return None if place in context.repo.tree.files else _of_path(thing.name, place, context)
    return _of_definition(thing, place, context)


def _of_script(name: str, place: str, context: Context) -> Group | None:
    files = context.repo.tree.files
    manifest = place if place in files else f"{place}/package.json".lstrip("/")
    if manifest not in files or base_name(manifest) not in TASKS_IN:
        return None
    declared, read = context.repo.programs.declared, TASKS_IN[base_name(manifest)]

    def members(version: Files) -> list[str]:
        return [
            path for path, blob in version.items() if name in (declared(read, path, blob) or ())
        ]

    past = Folders(context.repo).past_of([manifest], edits=True)
    return Group(manifest, "scripts", past, members)


def _of_path(name: str, place: str, context: Context) -> Group:
    """A bare name is meant at the top of its place: a namesake further down is another file."""
    live, gone = context.locator.ending_in(name)
    found = [path for path in live + gone if not place or path.startswith(f"{place}/")]
    is_common = stem(name).lower() in ("index", "readme", "main", "package") or name.endswith("/")
    if is_common and "/" not in tidy(name):
        found = [path for path in found if parent(path) in (place, f"{place}/src".lstrip("/"))]
    folders = Folders(context.repo)
    paths = [file for path in found if is_ours(path) for file in folders.below(path) or [path]]
    return _of_paths(place, "files", paths, context)


def _of_definition(thing: Subject, place: str, context: Context) -> Group | None:
    """Files that lost the word are read too, since a definition that only moved is not new."""
    names, code = context.repo.names, context.repo.code
    *owners, name = re.split(r"\.|::", thing.name)
    if not name.isidentifier():
        return None
    if owners and not place:
        place = next((found.path for found in names.definitions(owners[-1])), "")
    is_file = place in code.files
    if not (is_file or ((is_distinctive(name) or thing.words) and not owners)):
        return None
    paths = [place] if is_file else [found.path for found in names.definitions(name)]
    if paths:
        paths += (change.path for change in names.changes_removing(name))
    paths = [p for p in paths if standing(p) is not Standing.CONFIG and f"{p}/".startswith(place)]
    if len(set(paths)) > _MAX_FILES:
        return None

    def members(files: Files) -> list[str]:
        versions = (file for file in files.items() if name.encode() in code.content(*file))
        found = ((file[0], d) for file in versions for d in code.outline(*file).defining(name))
        return [path for path, d in found if is_file or thing.words or d.sort not in _PARTS]

    past = Folders(context.repo).past_of(paths, edits=True)
    return Group(place or "./", "definitions", past, members)
