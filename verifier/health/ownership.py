"""`shared-memory` and `stranded-memory`: auto memory that is not where one project has it alone."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from verifier.health.survey import Finding, Survey
from verifier.memory.gitdirs import children
from verifier.model import Role


def find(survey: Survey) -> Iterator[Finding]:
    for folder, notes in survey.folders.items():
        note = min(notes, key=lambda note: (note.role is not Role.INDEX, len(note.path.parts)))
        if note.shared_with:
            names = " and ".join(map(str, (survey.project.root, *note.shared_with)))
            message = (
                f"{names} share this memory, because Claude Code gives their paths one folder "
                "name; rename one of them, or set autoMemoryDirectory in it"
            )
            yield Finding(note, "shared-memory", 1, message)
        if note.belongs_in:
            message = "the agent no longer loads this memory, since the repository has moved; "
            yield Finding(note, "stranded-memory", 1, message + _remedy(folder, note.belongs_in))


def _remedy(old: Path, new: Path) -> str:
    """No command that it gives overwrites a note."""
    taken = {path.name for path in children(old)} & {path.name for path in children(new)}
    if clashes := sorted(taken - {"MEMORY.md"}):
        return f"move its notes into {new}, merging {', '.join(clashes)} with those there"
    index, new_index = _quoted(old / "MEMORY.md"), _quoted(new / "MEMORY.md")
    if sys.platform == "win32":
        steps = [f"mkdir -Force {_quoted(new)}", f"Move-Item {_quoted(old / '*')} {_quoted(new)}"]
        merge = f"Add-Content {new_index} (Get-Content -Encoding utf8 {index}) -Encoding utf8"
        steps = [merge, f"Remove-Item {index}", steps[1]] if taken else steps
        return "reattach it in PowerShell with: " + "; ".join(
            ["$ErrorActionPreference = 'Stop'", *steps]
        )
    steps = [] if os.path.isdir(new) else [f"mkdir -p {_quoted(new)}"]
    if taken:
        steps += [f"(echo; cat {index}) >> {new_index}", f"rm {index}"]
    if len(children(old)) > len(taken):
        steps.append(f"mv -n {_quoted(old)}/* {_quoted(new)}/")
    return "reattach it with: " + " && ".join(steps)


def _quoted(path: Path) -> str:
    if sys.platform == "win32":
        return "'" + str(path).replace("'", "''") + "'"
    return shlex.quote(str(path))
