"""Where each agent lists its MCP servers, and our entry there."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from verifier.agent.setup import json_text, settings_files
from verifier.memory.agents.homes import starting_points

NAME = "verify-memory"
_JSON_KEY, _TOML_KEY = "mcpServers", "mcp_servers"
# Codex hides these from a server, which would then use another record and other memory.
_PASSED_ON = [
    *("XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"),
]

_Entry = dict[str, Any]


class _Json:
    empty = "{}\n"

    def get(self, text: str) -> object:
        return _servers(json_text.load(text), _JSON_KEY).get(NAME)

    def put(self, text: str, entry: _Entry) -> str:
        if _JSON_KEY not in json_text.load(text):
            return json_text.put(text, [_JSON_KEY], {NAME: entry})
        return json_text.put(text, [_JSON_KEY, NAME], entry)

    def remove(self, text: str) -> str:
        is_alone = len(json_text.load(text)[_JSON_KEY]) == 1
        return json_text.remove(text, [_JSON_KEY] if is_alone else [_JSON_KEY, NAME])


class _Toml:
    empty = ""

    def get(self, text: str) -> object:
        return _servers(tomlkit.parse(text).unwrap(), _TOML_KEY).get(NAME)

    def put(self, text: str, entry: _Entry) -> str:
        document = tomlkit.parse(text)
        servers = document.setdefault(_TOML_KEY, tomlkit.table(is_super_table=True))
        if NAME in servers:
            servers[NAME].update(entry)
        else:
            servers[NAME] = entry
        written = tomlkit.dumps(document)  # tomlkit ends new lines with LF
        only_crlf = 0 < text.count("\n") == text.count("\r\n")
        return written.replace("\r\n", "\n").replace("\n", "\r\n") if only_crlf else written

    def remove(self, text: str) -> str:
        document: Any = tomlkit.parse(text)
        del document[_TOML_KEY][NAME]
        kept = tomlkit.dumps(document)
        end = "\r\n" if kept.endswith("\r\n") else "\n"
        return kept.removesuffix(end) if kept.endswith(end * 2) else kept


def printed(agent: str) -> str:
    path = _path(agent)
    form = _form(path)
    return f"{path}\n{form.put(form.empty, _entry(agent))}"


def install(agent: str) -> str:
    """Add the server, or bring it up to date. Returns what to tell the user."""
    if agent == "claude" and _has_plugin():
        return "the plugin already provides the server."
    path, ours = _path(agent), _entry(agent)
    old, text, present = _read(path)
    if isinstance(present, dict):  # what the user added to it is theirs to keep
        given = present.get("args")
        if isinstance(given, list) and "mcp" in given[:-1]:
            ours["args"] = _command(*given[given.index("mcp") + 1 :])[1:]
        ours = {**ours, **present, "command": ours["command"], "args": ours["args"]}
    if present == ours:
        return f"the server is already in {path}."
    settings_files.write(path, old, _form(path).put(text, ours).encode())
    return f"added the server to {path}."


def uninstall(agent: str) -> str:
    """Remove our server and nothing else. Returns what to tell the user."""
    path = _path(agent)
    old, text, present = _read(path)
    if present is None:
        return f"the server is not in {path}."
    form = _form(path)
    kept = form.remove(text)
    settings_files.write(path, old, kept.encode())
    if kept == form.empty and not path.is_symlink():  # it held nothing but our entry
        path.unlink()
    return f"removed the server from {path}."


def _path(agent: str) -> Path:
    start = {name: Path(folder).absolute() for name, folder in starting_points().items()}
    claude = start["$CLAUDE" if os.environ.get("CLAUDE_CONFIG_DIR") else "~"]
    return {
        "claude": claude / ".claude.json",
        "codex": start["$CODEX"] / "config.toml",
        "cursor": start["~"] / ".cursor" / "mcp.json",
        "gemini": start["$GEMINI"] / "settings.json",
    }[agent]


def _form(path: Path) -> _Json | _Toml:
    return _Toml() if path.suffix == ".toml" else _Json()


def _command(*options: str) -> list[str]:
    return settings_files.own_command("mcp", *options)


def _entry(agent: str) -> _Entry:
    # Cursor alone may start a server outside the project.
    command, *arguments = _command(*["--repo", "${workspaceFolder}"] * (agent == "cursor"))
    further: dict[str, _Entry] = {"claude": {"type": "stdio"}, "codex": {"env_vars": _PASSED_ON}}
    return {"command": command, "args": arguments, **further.get(agent, {})}


def _read(path: Path) -> tuple[bytes | None, str, object]:
    """Its bytes, its text, and our entry in it."""
    data, form = settings_files.read(path), _form(path)
    try:
        text = data.decode() if data and data.strip() else form.empty
        return data, text, form.get(text)
    except (ValueError, TOMLKitError) as error:
        raise settings_files.unreadable(path, error) from error


def _servers(settings: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    servers = settings.get(key, {})
    if not isinstance(servers, dict):
        raise ValueError(f"{key} is not a table of servers")
    return servers


def _has_plugin() -> bool:
    try:
        enabled = json_text.load(settings_files.claude_settings().read_text("utf-8"))
        return any(
            on and name.startswith(f"{NAME}@") for name, on in enabled["enabledPlugins"].items()
        )
    except (OSError, ValueError, KeyError, AttributeError):
        return False
