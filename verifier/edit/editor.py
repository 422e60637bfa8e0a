"""Opening the user's editor at a line."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from verifier.edit.files import EditRefusedError

_PLUS_LINE = ("+{line}", "{path}")  # vi, nano, emacs and most others
_ARGUMENTS = {
    **dict.fromkeys(
        ("code", "code-insiders", "codium", "cursor", "windsurf"),
        ("--wait", "--goto", "{path}:{line}"),
    ),
    **dict.fromkeys(("subl", "zed"), ("--wait", "{path}:{line}")),
    **dict.fromkeys(("hx", "helix"), ("{path}:{line}",)),
    **dict.fromkeys(("idea", "pycharm", "mate"), ("--wait", "--line", "{line}", "{path}")),
    **dict.fromkeys(("notepad", "open"), ("{path}",)),
}


def open_at(path: Path, line: int) -> None:
    """Returns when the editor is closed."""
    program, *words = _editor()
    found = shutil.which(program)
    if found is None:
        raise EditRefusedError(f"the editor {program} was not found; set EDITOR")
    template = _ARGUMENTS.get(Path(program).stem.lower(), _PLUS_LINE)
    subprocess.run([found, *words, *(word.format(path=path, line=line) for word in template)])


def _editor() -> list[str]:
    command = (os.environ.get("VISUAL") or os.environ.get("EDITOR") or "").strip()
    if not command:
        return ["notepad" if os.name == "nt" else "vi"]
    if os.path.isfile(command):  # a path with spaces, left unquoted
        return [command]
    try:
        return [word.strip('"') for word in shlex.split(command, posix=os.name != "nt")]
    except ValueError as error:
        raise EditRefusedError(f"cannot read the editor command {command}: {error}") from error
