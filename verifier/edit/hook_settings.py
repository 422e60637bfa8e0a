"""Adding our hook to Claude Code's user settings, and taking it out again."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from verifier.edit import files
from verifier.model import UsageError

_EVENT = "PostToolUse"
_TIMEOUT_SECONDS = 5  # a backstop: the hook gives up sooner by itself
_OUR_COMMAND = re.compile(
    r"""(?:(?:^|[/\\])verify-memory(?:\.exe)?['"]?| -m verifier) hook(?: |$)"""
)


def install(print_only: bool) -> str:
    """Add the hook, or bring it up to date. Returns what to tell the user."""
    ours = _hook()
    group = {"matcher": "Read", "hooks": [ours]}
    if print_only:
        return json.dumps({"hooks": {_EVENT: [group]}}, indent=2)
    path = _settings_path()
    old, settings = _read(path)
    groups = settings.setdefault("hooks", {}).setdefault(_EVENT, [])
    installed = [hook for each in groups for hook in _hooks_of(each) if _is_ours(hook)]
    if any(_runs_this_copy(hook, ours) for hook in installed):
        return f"The hook is already in {path}."
    settings["hooks"][_EVENT] = [*_without_ours(groups), group]
    _write(path, old, settings)
    return f"Added the hook to {path}. It takes effect in new Claude Code sessions."


def uninstall() -> str:
    """Remove our hook and nothing else. Returns what to tell the user."""
    path = _settings_path()
    old, settings = _read(path)
    events = settings.get("hooks", {})
    groups = events.get(_EVENT, [])
    kept = _without_ours(groups)
    if kept == groups:
        return f"The hook is not in {path}."
    events[_EVENT] = kept
    if not kept:
        del events[_EVENT]
    if not events:
        del settings["hooks"]
    _write(path, old, settings)
    return f"Removed the hook from {path}."


def _settings_path() -> Path:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    return Path(folder).expanduser().absolute() / "settings.json"


def _hook() -> dict[str, Any]:
    script = shutil.which("verify-memory", path=sysconfig.get_path("scripts"))
    # -P keeps a `verifier` folder in the agent's working directory from being imported.
    words = [script, "hook"] if script else [sys.executable, "-P", "-m", "verifier", "hook"]
    if sys.platform == "win32":  # the shell there varies, so do without one
        command: dict[str, Any] = {"command": words[0], "args": words[1:]}
    else:
        command = {"command": shlex.join(words)}
    return {"type": "command", **command, "timeout": _TIMEOUT_SECONDS}


def _command_line(hook: dict[str, Any]) -> str:
    arguments = hook.get("args")
    words = [hook.get("command", ""), *(arguments if isinstance(arguments, list) else ())]
    return " ".join(map(str, words))


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OUR_COMMAND.search(_command_line(hook)))


def _runs_this_copy(hook: dict[str, Any], ours: dict[str, Any]) -> bool:
    """Options that the user added after the command are theirs to keep."""
    return _command_line(hook).startswith(_command_line(ours))


def _hooks_of(group: object) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _without_ours(groups: list[Any]) -> list[Any]:
    kept = []
    for group in groups:
        others = [hook for hook in _hooks_of(group) if not _is_ours(hook)]
        if others == _hooks_of(group):
            kept.append(group)
        elif others:
            kept.append({**group, "hooks": others})
    return kept


def _read(path: Path) -> tuple[bytes | None, dict[str, Any]]:
    try:
        data = path.read_bytes()
        settings = json.loads(data) if data.strip() else {}
    except FileNotFoundError:
        return None, {}
    except (OSError, ValueError) as error:
        raise UsageError(
            f"cannot read {path}, so it is unchanged: {files.describe(error)}"
        ) from error
    events = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(events, dict) or not isinstance(events.get(_EVENT, []), list):
        raise UsageError(f"{path} has no list at hooks.{_EVENT}, so it is unchanged")
    return data, settings


def _write(path: Path, old: bytes | None, settings: dict[str, Any]) -> None:
    indented = re.search(rb"\n([ \t]+)\"", old or b"")
    text = json.dumps(settings, indent=indented[1].decode() if indented else 2, ensure_ascii=False)
    new = f"{text}\n".encode("utf-8", "backslashreplace")
    if old and b"\r\n" in old:
        new = new.replace(b"\n", b"\r\n")
    try:
        if old is None:
            path.parent.mkdir(parents=True, exist_ok=True)
            files.create(path.resolve(), new)
        else:
            files.rewrite(path, old, new)
    except (OSError, files.EditRefusedError) as error:
        raise UsageError(f"cannot write {path}: {files.describe(error)}") from error
