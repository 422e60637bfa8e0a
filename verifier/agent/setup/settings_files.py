"""Reading and writing an agent's settings, and the command by which they start us."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from verifier.edit import files
from verifier.model import UsageError


def own_command(*arguments: str) -> list[str]:
    script = shutil.which("verify-memory", path=sysconfig.get_path("scripts"))
    # -P keeps a `verifier` folder in the agent's working directory from being imported.
    return [*([script] if script else [sys.executable, "-P", "-m", "verifier"]), *arguments]


def claude_settings() -> Path:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    return Path(folder).expanduser().absolute() / "settings.json"


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: Exception) -> UsageError:
    return UsageError(f"cannot read {path}, so it is unchanged: {files.describe(error)}")


def write(path: Path, old: bytes | None, new: bytes) -> None:
    try:
        if old is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            files.create(path.resolve(), new)
        else:
            files.rewrite(path, old, new)
    except (OSError, files.EditRefusedError) as error:
        raise UsageError(f"cannot write {path}: {files.describe(error)}") from error
