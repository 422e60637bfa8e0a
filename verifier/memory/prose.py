"""A quick reading of a note's lines, for what needs no Markdown tree."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from verifier.lazy_regex import lazy
from verifier.memory.limits import MAX_IMPORTS_PER_NOTE
from verifier.model import Note

_FENCE = lazy(r"[ \t>]*(?:[-*] )?(`{3,}+(?!.*`)|~{3,})")
_CODE_SPAN = lazy(r"``[^`]+(?:`[^`]+)?``|`[^`]*`")
_IMPORT = lazy(r"(?<![^\s(*])@((?:\\ |[^\s`()<>\[\]*，。；：、（）])+)")


def prose_lines(note: Note) -> Iterator[tuple[int, str]]:
    """Numbered lines outside the frontmatter, fences and block comments."""
    skipped = note.frontmatter.end_line
    closer = ""
    for number, line in enumerate(note.text.split("\n")[skipped:], skipped + 1):
        if closer:
            ended = closer in line if closer == "-->" else line.lstrip(" \t>").startswith(closer)
            closer = "" if ended else closer
        elif ("```" in line or "~~~" in line) and (fence := _FENCE.match(line)):
            closer = fence[1]
        elif line.lstrip().startswith("<!--"):
            closer = "" if "-->" in line else "-->"
        else:
            yield number, line


def without_code(line: str) -> str:
    return _CODE_SPAN.sub("`…`", line) if "`" in line else line


def imports(note: Note) -> Iterator[tuple[int, str]]:
    """Each `@path` with its line. An agent ignores those in code."""
    return islice(_imports(note) if "@" in note.text else (), MAX_IMPORTS_PER_NOTE)


def _imports(note: Note) -> Iterator[tuple[int, str]]:
    for number, line in prose_lines(note):
        if "@" in line:
            for match in _IMPORT.finditer(without_code(line)):
                target = match[1].replace("\\ ", " ").replace("\\", "/").partition("#")[0]
                if "\0" not in target:
                    yield number, target.rstrip(".,;:!?\"'")
