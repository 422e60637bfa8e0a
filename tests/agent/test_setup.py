import json
import re
import tomllib
from pathlib import Path

import pytest
from support import cli

from verifier import __version__
from verifier.agent.setup import hook_settings, json_text, mcp_settings

PLUGIN = Path(__file__).parents[2] / "plugin"
FILES = {
    "claude": ".claude.json",
    "codex": ".codex/config.toml",
    "cursor": ".cursor/mcp.json",
    "gemini": ".gemini/settings.json",
}


def settings(home, agent, text):
    path = home / FILES[agent]
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def servers(path):
    text = path.read_text()
    if path.suffix == ".toml":
        return tomllib.loads(text)["mcp_servers"]
    return json_text.load(text)["mcpServers"]


def test_all_four_are_set_up_and_taken_out_again(home):
    printed = cli("install", "mcp", "--print").stdout
    assert all(str(home / file) in printed for file in FILES.values())
    assert not list(home.iterdir())
    assert cli("install", "mcp").returncode == 0
    entries = {agent: servers(home / file)["verify-memory"] for agent, file in FILES.items()}
    assert all(Path(e["command"]).is_file() and "mcp" in e["args"] for e in entries.values())
    assert "XDG_STATE_HOME" in entries["codex"]["env_vars"]
    assert entries["cursor"]["args"][-1] == "${workspaceFolder}"
    assert cli("uninstall", "mcp").returncode == 0
    assert not [path for path in home.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("agent", "text"),
    [
        ("claude", '{\n  "name": "Zoë",\n  "projects": {"/a": {"mcpServers": {}}}\n}'),
        ("cursor", '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"db": {"url": "http://a//b"}\r\n\t}\r\n}'),
        ("gemini", '// mine {\n{ // first\n  "theme": "dark" /* , */ // last\n}\n'),
        ("gemini", '{"mcpServers":{"db":{"command":"db"}},"a":1}'),
        ("gemini", "{\n  // nothing yet\n}\n"),
        ("codex", '# mine\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "db" # local\n'),
        ("codex", 'model = "m"\n'),
        ("codex", 'model = "m"\r\n\r\n[mcp_servers.db]\r\ncommand = "db"\r\n'),
        ("codex", '[mcp_servers.db]\ncommand = "db"\n\n[tui]\nanimations = false\n'),
    ],
)
def test_other_settings_and_comments_are_kept(home, agent, text):
    path = settings(home, agent, text)
    mcp_settings.install(agent)
    assert "verify-memory" in servers(path)
    assert len(set(re.findall(rb"\r?\n", path.read_bytes()))) <= 1
    assert "already" in mcp_settings.install(agent)
    mcp_settings.uninstall(agent)
    assert path.read_bytes() == text.encode()


def test_an_older_entry_is_updated_and_keeps_the_users_options(home):
    old = {"command": "/old/verify-memory", "args": ["mcp", "--config", "c"], "trust": True}
    path = settings(home, "gemini", json.dumps({"mcpServers": {"db": {}, "verify-memory": old}}))
    mcp_settings.install("gemini")
    entry = servers(path)["verify-memory"]
    assert Path(entry["command"]).is_file()
    assert (entry["args"][-3:], entry["trust"]) == (old["args"], True)
    mcp_settings.uninstall("gemini")
    assert servers(path) == {"db": {}}


@pytest.mark.parametrize(
    ("agent", "text"), [("gemini", "{oops"), ("cursor", '{"mcpServers": []}'), ("codex", "= 1")]
)
def test_settings_that_we_do_not_understand_are_left_and_the_rest_set_up(home, agent, text):
    path = settings(home, agent, text)
    done = cli("install", "mcp")
    assert (done.returncode, str(path) in done.stderr, path.read_text()) == (2, True, text)
    assert "verify-memory" in servers(home / FILES["claude"])


def test_moved_folders_are_followed_and_the_plugin_is_not_doubled(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    assert str(tmp_path / ".claude.json") in mcp_settings.install("claude")
    (tmp_path / "settings.json").write_text('{"enabledPlugins": {"verify-memory@any": true}}')
    assert "plugin" in mcp_settings.install("claude")


def test_the_plugin_agrees_with_the_program():
    from verifier.agent.server import TOOLS

    manifest = json.loads((PLUGIN / ".claude-plugin/plugin.json").read_bytes())
    assert manifest["version"] == __version__
    hook = {"type": "command", "command": "verify-memory hook", "timeout": 30}
    assert json.loads((PLUGIN / "hooks/hooks.json").read_bytes())["hooks"] == {
        event: [hook_settings.group(event, hook)] for event in hook_settings.EVENTS
    }
    [name] = json.loads((PLUGIN / ".mcp.json").read_bytes())["mcpServers"]
    skill = (PLUGIN / "skills/clean-memory/SKILL.md").read_text()
    allowed = re.findall(rf"mcp__plugin_{manifest['name']}_{name}__(\w+)", skill)
    assert set(allowed) == {tool.__name__ for tool in TOOLS}
    program = "".join(
        path.read_text("utf-8") for path in (PLUGIN.parent / "verifier").rglob("*.py")
    )
    for name in re.findall(r"`([a-z]+(?:[_-][a-z]+)+)`", skill):  # fields and problems' codes
        assert re.search(rf"\b{name}\b", program), name
