"""`dead-rule`: a rule that loads only for files that the repository does not have."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from itertools import takewhile
from pathlib import Path

from verifier.health.survey import Finding, Survey
from verifier.lazy_regex import lazy
from verifier.memory import frontmatter
from verifier.memory.search import globs
from verifier.model import Note, NoteRefusedError, Role
from verifier.reading.mentions.braces import expand

_KEYS = ("paths", "globs", "applyto", "filematchpattern")
# With one of these values, a rule is loaded whatever its globs say.
_OVERRULING = {
    "alwaysapply": ("true",),
    "trigger": ("always_on", "manual", "model_decision"),
    "inclusion": ("always", "manual"),
}
_GLOB = lazy(r"""(?:\{[^{}]*\}|[^,"'{}])+""")
_WILDCARD = lazy(r"[*?]+|\[[^\]]*\]")
_EXTENDED = lazy(r"[@!+?*]\(|[|$^]")
_GLOBS_NAMED = 3


def find(survey: Survey) -> Iterator[Finding]:
    root, repository = survey.project.root, survey.history
    if root is None or repository is None:
        return
    for note in survey.notes:
        is_rule = note.role is Role.INSTRUCTIONS and note.frontmatter.present
        if not (is_rule and note.path.is_relative_to(root)):
            continue
        written = _globs(note)
        if written and not any(_may_match(glob, root, repository.paths) for glob in written):
            more = " and others" if len(written) > _GLOBS_NAMED else ""
            named = ", ".join(list(written)[:_GLOBS_NAMED]) + more
            message = f"no file matches {named}, so no file brings this rule into a session"
            yield Finding(note, "dead-rule", min(written.values()), message)


def _globs(note: Note) -> dict[str, int]:
    """With their lines. They come as a YAML list of either sort, or with commas between them."""
    fields = frontmatter.fields(note.text)
    if any(key in fields and fields[key].value.lower() in v for key, v in _OVERRULING.items()):
        return {}
    found: dict[str, int] = {}
    for field in (fields[key] for key in _KEYS if key in fields and fields[key].value):
        for line, part in zip(field.lines, field.parts, strict=True):
            text = f" {part}".partition(" #")[0].strip().removeprefix("- ").strip("|>")
            for glob in _GLOB.findall(text.removeprefix("[").removesuffix("]")):
                if glob.strip() and not glob.strip().startswith("!"):
                    found.setdefault(glob.strip(), line)
    return found


def _may_match(glob: str, root: Path, paths: Collection[str]) -> bool:
    """Agents differ in how they read a glob, so any reading counts."""
    if _EXTENDED.search(glob):
        return True
    try:
        patterns = [pattern for word in {glob, *glob.split()} for pattern in expand(word)]
        return any(_matches(p, paths) or _may_be_ignored(p, root, paths) for p in patterns)
    except (NoteRefusedError, ValueError):  # too many braces, or a syntax that we do not know
        return True


def _matches(pattern: str, paths: Collection[str]) -> bool:
    literal = max(_WILDCARD.split(pattern.replace("\\", "/")), key=len).strip("./")
    brackets_as_text = pattern.replace("[", "?").replace("]", "?")  # app/[id]/page.tsx
    fits = globs.matcher([pattern, brackets_as_text, pattern.replace("**.", "**/*.")])
    return any(fits(path) for path in paths if literal in path)


def _may_be_ignored(pattern: str, root: Path, paths: Collection[str]) -> bool:
    """Its folder is on disk with nothing that git lists, or it fits a name at the top."""
    fixed = "/".join(takewhile(lambda name: not _WILDCARD.search(name), pattern.split("/")))
    fixed = fixed.removeprefix("./").strip("/")
    if not fixed:
        return _matches(pattern, os.listdir(root))
    if not os.path.lexists(root / fixed) or any(path.startswith(f"{fixed}/") for path in paths):
        return False
    return not os.path.isdir(root / fixed) or any(files for _, _, files in os.walk(root / fixed))
