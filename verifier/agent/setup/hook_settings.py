"""Adding our hooks to Claude Code's user settings, and taking them out again."""

from __future__ import annotations

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from verifier.agent.setup import settings_files
from verifier.model import UsageError

# Each event with the tools that it is wanted for. A command that fails may still have moved files.
EVENTS = {"PostToolUse": "Read|Edit|Write|Bash", "PostToolUseFailure": "Bash", "SessionStart": ""}
_TIMEOUT_SECONDS = 30  # a backstop: the hook gives up sooner by itself
_OUR_COMMAND = re.compile(
    r"""(?:(?:^|[/\\])verify-memory(?:\.exe)?['"]?| -m verifier) hook(?: |$)"""
)


def install(print_only: bool) -> str:
    """Add the hooks, or bring them up to date. Returns what to tell the user."""
    ours = _hook()
    if print_only:
        return json.dumps({"hooks": {event: [group(event, ours)] for event in EVENTS}}, indent=2)
    path = settings_files.claude_settings()
    old, settings = _read(path)
    events = settings.setdefault("hooks", {})
    installed = [
        hook for name in EVENTS for each in events.get(name, ()) for hook in _hooks_of(each)
    ]
    ours = next(
        (hook for hook in installed if _is_ours(hook) and _runs_this_copy(hook, ours)), ours
    )
    lacking = [event for event in EVENTS if group(event, ours) not in events.get(event, ())]
    if not lacking:
        return f"The hooks are already in {path}."
    for event in lacking:
        events[event] = [*_without_ours(events.get(event, [])), group(event, ours)]
    _write(path, old, settings)
    return f"Added the hooks to {path}. They take effect in new Claude Code sessions."


def uninstall() -> str:
    """Remove our hooks and nothing else. Returns what to tell the user."""
    path = settings_files.claude_settings()
    old, settings = _read(path)
    events = settings.get("hooks", {})
    kept = {event: _without_ours(events[event]) for event in EVENTS if event in events}
    changed = {event: groups for event, groups in kept.items() if groups != events[event]}
    if not changed:
        return f"The hooks are not in {path}."
    for event, groups in changed.items():
        events[event] = groups
        if not groups:
            del events[event]
    if not events:
        del settings["hooks"]
    _write(path, old, settings)
    return f"Removed the hooks from {path}."


def group(event: str, hook: dict[str, Any]) -> dict[str, Any]:
    return {**({"matcher": EVENTS[event]} if EVENTS[event] else {}), "hooks": [hook]}


def _hook() -> dict[str, Any]:
    words = settings_files.own_command("hook")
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
    data = settings_files.read(path)
    try:
        settings = json.loads(data) if data and data.strip() else {}
    except ValueError as error:
        raise settings_files.unreadable(path, error) from error
    events = settings.get("hooks", {}) if isinstance(settings, dict) else None
    for event in EVENTS:
        if not isinstance(events, dict) or not isinstance(events.get(event, []), list):
            raise UsageError(f"{path} has no list at hooks.{event}, so it is unchanged")
    return data, settings


def _write(path: Path, old: bytes | None, settings: dict[str, Any]) -> None:
    indented = re.search(rb"\n([ \t]+)\"", old or b"")
    text = json.dumps(settings, indent=indented[1].decode() if indented else 2, ensure_ascii=False)
    new = f"{text}\n".encode("utf-8", "backslashreplace")
    if old and b"\r\n" in old:
        new = new.replace(b"\n", b"\r\n")
    settings_files.write(path, old, new)
