"""Ids, and a whole state folder, as the first release wrote them for a repository at /srv/shop."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from verifier.cli.main import main
from verifier.memory import projects

KEY = "shop-e7c7ea0b"
DEPLOY, SEED, BACKUP, YESTERDAY = "6b28d14e2338", "219d15b010a2", "79d8e2fece3d", "c7f93c05cecf"
NOTE = (
    "* Deploy with `scripts/deploy.sh`.\n"
    "* Seed the database with `scripts/seed.sh`.\n"
    "* Back up with `scripts/backup.sh`.\n"
)
FIXED = NOTE.replace("scripts/deploy", "ops/deploy")


@pytest.fixture
def vm(repo, tmp_path, monkeypatch, capsys):
    """The command, in that repository. Its key is the one thing that rests on where it lies."""
    scripts = {f"scripts/{name}.sh": f"echo {name}\n" for name in ("deploy", "seed", "backup")}
    notes = {"CLAUDE.md": NOTE, ".claude/memory/freeze.md": "The freeze began yesterday.\n"}
    repo.clock = datetime(2026, 1, 4, 12, tzinfo=UTC)
    repo.commit("Start", scripts | notes)
    repo.commit("Tidy the scripts", dict.fromkeys(scripts) | {"ops/deploy.sh": "echo deploy\n"})
    key = projects._key
    monkeypatch.setattr(projects, "_key", lambda name, _: key(name, "/srv/shop"))
    monkeypatch.chdir(repo.root)

    def invoke(*args):
        assert main([*args, "--offline", "--state-dir", str(tmp_path / "state")]) in (0, 1)
        out = capsys.readouterr().out
        return json.loads(out) if "json" in args else out

    return invoke


@pytest.fixture
def folder(repo, tmp_path):
    folder = tmp_path / "state" / KEY
    shutil.copytree(Path(__file__).with_name("format-1"), folder)
    [backup] = folder.glob("backups/*/0001.json")
    backup.write_text(
        json.dumps(json.loads(backup.read_text()) | {"path": str(repo.root / "CLAUDE.md")})
    )
    repo.write({"CLAUDE.md": FIXED})
    return folder


def reasons(document):
    return {claim["id"]: claim["reason"] for claim in document["claims"]}


def test_ids_are_those_of_the_first_release(vm):
    document = vm("now", "--format", "json")
    assert [claim["id"] for claim in document["claims"]] == [DEPLOY, SEED, BACKUP]
    problems = {p["code"]: p["id"] for note in document["notes"] for p in note["problems"]}
    assert problems["relative-date"] == YESTERDAY


def test_its_state_folder_opens_whole(vm, folder, repo):
    log = (folder / "audit-log.md").read_text()
    for command in ("report", "now"):
        document = vm(command, "--format", "json")
        assert (reasons(document)[SEED], reasons(document)[BACKUP]) == ("dismissed", "removed")
        assert YESTERDAY not in json.dumps(document)
    assert vm("dismiss", "--list").count("coming back") == 2
    notes = json.loads((folder / "annotations.json").read_text())["notes"]
    assert [n["file"] for n in notes if n["last_confirmed"]] == [".claude/memory/freeze.md"]
    actions = [change["action"] for change in vm("log", "--format", "json")["changes"]]
    assert actions == ["stale"] * 3 + ["dismissed"] * 2 + ["confirmed", "fixed"]
    assert (folder / "audit-log.md").read_text() == log

    assert vm("fix", "--undo") == "Restored CLAUDE.md.\n"
    assert (repo.root / "CLAUDE.md").read_text() == NOTE
    assert reasons(vm("report", "--format", "json"))[DEPLOY] == "moved"
