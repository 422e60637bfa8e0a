import itertools
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from support import cli

from verifier.agent.hooks.events import request_for


class Agent:
    """Acts on the repository, and sends the events that Claude Code would."""

    def __init__(self, repo, session="one"):
        self.repo, self.session, self.calls = repo, session, itertools.count()

    def event(self, name, **fields):
        common = {"session_id": self.session, "cwd": str(self.repo.root), "hook_event_name": name}
        return common | fields

    def tool(self, name, given, response=None):
        id = f"call{next(self.calls)}"
        fields = {"tool_name": name, "tool_input": given, "tool_response": response or {}}
        return self.event("PostToolUse", tool_use_id=id, **fields)

    def start(self, source="startup"):
        return self.event("SessionStart", source=source)

    def read(self, file):
        return self.tool("Read", {"file_path": str(self.repo.root / file)})

    def write(self, file, content):
        (self.repo.root / file).write_text(content)
        return self.tool("Write", {"file_path": str(self.repo.root / file), "content": content})

    def edit(self, file, old, new):
        path = self.repo.root / file
        before = path.read_text()
        path.write_text(before.replace(old, new))
        lines = [f"-{line}" for line in before.splitlines() if old in line]
        response = {"originalFile": before, "structuredPatch": [{"lines": lines}]}
        given = {"file_path": str(path), "old_string": old, "new_string": new}
        return self.tool("Edit", given, response)

    def git(self, *words):
        self.repo.clock = datetime.now(UTC)
        self.repo.git(*words)
        event = self.tool("Bash", {"command": " ".join(["git", *words])})
        return event | {"duration_ms": 60_000}


def hears(event):
    done = cli("hook", input=json.dumps(event))
    assert (done.returncode, done.stderr) == (0, "")
    if not done.stdout:
        return ""
    answer = json.loads(done.stdout)["hookSpecificOutput"]
    assert answer["hookEventName"] == event["hook_event_name"]
    assert len(answer["additionalContext"].splitlines()) <= 5
    return answer["additionalContext"]


@pytest.fixture
def agent(shop, monkeypatch):
    monkeypatch.setenv("VERIFY_MEMORY_DEBUG", "1")
    monkeypatch.setenv("VERIFY_MEMORY_HOOK_SECONDS", "60")  # for a busy machine
    return Agent(shop)


def test_the_start_tells_of_what_claude_code_loads_at_launch(agent, shop):
    shop.git("revert", "--no-edit", "HEAD")
    stale = "Run `scripts/deploy.sh`.\n"
    others = ("docs/ops.md", ".cursorrules", "shop/CLAUDE.md", "AGENTS.md")
    shop.commit("Notes", {"CLAUDE.local.md": "@docs/ops.md\n", **dict.fromkeys(others, stale)})
    assert hears(Agent(shop, "clean").start()) == ""
    shop.commit("Drop it", {"scripts/deploy.sh": None})
    places = [line.split(": ")[0] for line in hears(agent.start()).splitlines()[1:]]
    assert sorted(places) == ["- CLAUDE.md:3", "- docs/ops.md:1"]
    assert hears(agent.read("CLAUDE.md")) == ""
    assert "line 1: `scripts/deploy.sh`" in hears(Agent(shop, "two").read("docs/ops.md"))
    shop.write({"CLAUDE.md": None, "CLAUDE.local.md": None})
    assert "- AGENTS.md:1" in hears(Agent(shop, "three").start())


def test_the_start_tells_of_the_index_of_auto_memory(agent, shop, home):
    folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(shop.root)) / "memory"
    folder.mkdir(parents=True)
    for name in ("MEMORY.md", "topic.md"):
        (folder / name).write_text("- Deploy with `scripts/deploy.sh`.\n")
        os.utime(folder / name, (shop.clock.timestamp() - 3600,) * 2)
    text = hears(agent.start())
    assert "memory/MEMORY.md:1: `scripts/deploy.sh`" in text
    assert "topic.md" not in text


def test_a_note_is_told_of_once_in_a_conversation(agent, shop):
    note = ".claude/memory/release.md"
    assert "moved to ops/deploy.sh" in hears(agent.read(note))
    assert hears(agent.read(note)) == ""
    assert hears(agent.read(note) | {"agent_id": "helper"})
    assert hears(Agent(shop, "two").read(note))


def test_lines_that_are_not_listed_are_counted(agent, shop):
    note = ".claude/memory/steps.md"
    steps = "".join(f"- Step {letter} runs `shop/ship.py`.\n" for letter in "ABCDEFG")
    shop.commit("List the steps", {note: steps, "shop/ship.py": "PORT = 1\n"})
    shop.commit("Stop shipping", {"shop/ship.py": None})
    assert "line 1, 2, 3, 4, 5 and 2 more:" in hears(agent.read(note))


def test_a_configured_note_is_checked_when_read(agent, shop):
    shop.write({".verify-memory.toml": 'extra_notes = ["README.md"]\n'})
    hears(agent.start())
    assert "README.md" in hears(agent.read("README.md"))


def test_two_copies_of_the_hook_speak_once(agent):
    names = "".join(f"- Run `ops/step{number}.sh`.\n" for number in range(9))
    for event in (agent.start(), agent.write(".claude/memory/steps.md", names)):
        with ThreadPoolExecutor() as pool:
            assert sorted(map(bool, pool.map(hears, [event, event]))) == [False, True]


def test_only_the_lines_just_written_are_told_of(agent):
    text = hears(agent.edit("CLAUDE.md", "# Shop", "# Shop\n\nTax is in `compute_tax`, [[tax]]."))
    assert text.splitlines()[1:] == [
        "- line 3: `compute_tax` is not in this repository, and history does not show it"
    ]
    assert hears(agent.write(".claude/memory/new.md", "Deploy with `ops/deploy.sh`.\n")) == ""
    assert hears(agent.write("plan.md", "Deploy with `ops/ship.sh`.\n")) == ""


def test_what_an_edit_breaks_is_said_once_and_not_again_at_its_commit(agent):
    text = hears(agent.edit("shop/cart.py", "round_price", "to_cents"))
    assert "CLAUDE.md:5: `round_price`" in text
    assert "deploy.sh" not in text
    assert "cart.md:1: `MAX_ITEMS`" in hears(agent.edit("shop/cart.py", "20", "30"))
    assert hears(agent.git("commit", "-am", "Cents")) == ""


def test_a_commit_tells_of_what_it_broke_and_of_nothing_older(agent, shop):
    shop.write({"shop/cart.py": "MAX_ITEMS = 20\n\ndef round_price(price): ...\n"})
    text = hears(agent.git("-C", ".", "commit", "-qam", "Simplify"))
    assert "`compute_total`" in text
    assert "deploy.sh" not in text


def test_a_command_that_moved_a_file_and_then_failed(agent):
    event = agent.git("mv", "shop/cart.py", "shop/basket.py")
    del event["tool_response"]
    text = hears(event | {"hook_event_name": "PostToolUseFailure", "error": "Exit code 1"})
    assert "`shop/cart.py` moved to shop/basket.py" in text


def test_events_that_concern_no_note_start_no_check(agent, shop):
    hears(agent.start())
    assert request_for(agent.read("README.md")) is None
    assert request_for(agent.read("shop/cart.py")) is None
    assert request_for(agent.edit("shop/cart.py", "sum(items)", "sum(items, 0)")) is None
    assert request_for(agent.tool("Bash", {"command": "git log --format=%s"})) is None
    assert request_for(agent.tool("Bash", {"command": "rm -rf build"})) is None
    shop.write({"CLAUDE.md": "@README.md\n"})
    assert request_for(agent.read("README.md"))


def test_a_cache_that_cannot_be_written_does_not_silence_it(agent, home):
    (home / ".cache").write_text("")
    assert "deploy.sh" in hears(agent.read("CLAUDE.md"))


def hook_in_python(event, first, *options):
    code = f"import os; {first}; from verifier.cli.main import main; main(['hook'])"
    command = [sys.executable, *options, "-c", code]
    return subprocess.run(command, input=json.dumps(event), capture_output=True, text=True)


def test_a_system_without_fork(shop):
    done = hook_in_python(Agent(shop).read("CLAUDE.md"), "vars(os).pop('fork', None)")
    assert "moved to ops/deploy.sh" in done.stdout


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the second process reports no imports")
def test_a_cached_note_needs_neither_the_kinds_nor_gitpython(shop):
    assert hears(Agent(shop).read("CLAUDE.md"))
    debug = "os.environ['VERIFY_MEMORY_DEBUG'] = '1'"
    done = hook_in_python(Agent(shop, "two").read("CLAUDE.md"), debug, "-X", "importtime")
    assert "moved to ops/deploy.sh" in done.stdout
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "verifier.engine.cache" in imported
    assert imported.isdisjoint({"git", "verifier.kinds.registry", "tree_sitter"})
