import json
import os

import pytest

from verifier.agent.setup import hook_settings
from verifier.model import UsageError

THEIRS = {"type": "command", "command": "prettier --write"}


@pytest.fixture
def settings(home):
    path = home / ".claude" / "settings.json"
    path.parent.mkdir()
    return path


def hooks_in(path):
    groups = json.loads(path.read_bytes())["hooks"]["PostToolUse"]
    return [hook for group in groups for hook in group["hooks"]]


def test_installing_twice_adds_one_hook_and_uninstalling_restores_the_bytes(settings):
    before = {"name": "Zoë", "hooks": {"PostToolUse": [{"matcher": "Edit", "hooks": [THEIRS]}]}}
    original = (json.dumps(before, indent=4, ensure_ascii=False) + "\n").encode()
    settings.write_bytes(original)
    hook_settings.install(False)
    assert "already" in hook_settings.install(False)
    theirs, ours = hooks_in(settings)
    assert theirs == THEIRS
    assert os.path.isabs(ours["command"].lstrip("'"))
    hook_settings.uninstall()
    assert settings.read_bytes() == original


def test_printing_writes_nothing(home):
    printed = json.loads(hook_settings.install(True))
    assert printed["hooks"]["PostToolUse"][0]["matcher"] == "Read|Edit|Write|Bash"
    assert "not in" in hook_settings.uninstall()
    assert not list(home.iterdir())


def test_the_configured_folder_is_used(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "work"))
    hook_settings.install(False)
    assert len(hooks_in(tmp_path / "work" / "settings.json")) == 1


def test_a_hook_of_an_older_installation_is_replaced(settings):
    old = {"type": "command", "command": "'/old place/verify-memory' hook"}
    similar = {"type": "command", "command": "my-verify-memory hook"}
    settings.write_text(json.dumps({"hooks": {"PostToolUse": [{"hooks": [old, similar]}]}}))
    hook_settings.install(False)
    assert old not in hooks_in(settings)
    hook_settings.uninstall()
    assert hooks_in(settings) == [similar]


def test_a_hook_for_reads_alone_gains_the_other_events_and_keeps_its_options(settings):
    [hook] = json.loads(hook_settings.install(True))["hooks"]["PostToolUse"][0]["hooks"]
    hook["command"] += " --no-host-checks"
    before = {"hooks": {"PostToolUse": [{"matcher": "Read", "hooks": [hook]}]}}
    settings.write_text(json.dumps(before))
    hook_settings.install(False)
    events = json.loads(settings.read_bytes())["hooks"]
    assert events == {event: [hook_settings.group(event, hook)] for event in hook_settings.EVENTS}


def test_linked_settings_stay_a_link(settings, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_text("{}")
    settings.symlink_to(real)
    hook_settings.install(False)
    assert settings.is_symlink()
    assert len(hooks_in(real)) == 1


@pytest.mark.parametrize("text", ["{oops", "[]", '{"hooks": []}', '{"hooks": {"PostToolUse": 1}}'])
def test_settings_that_we_do_not_understand_are_left_alone(settings, text):
    settings.write_text(text)
    with pytest.raises(UsageError, match="unchanged"):
        hook_settings.install(False)
    assert settings.read_text() == text
