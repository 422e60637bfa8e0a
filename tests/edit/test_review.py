import json
import shlex
import sys

import pytest
from support import cli

NOTE, INDEX = ".claude/memory/deploy.md", ".claude/memory/MEMORY.md"
TEXT = "Run `scripts/deploy.sh`.\n\nSeed with `scripts/seed.py`.\n"
OTHER_ENTRIES = "- [Style](style.md): short lines\r\n- [Style](style.md) and [more](deploy.md)\r\n"
ENTRIES = f"- [Deploying](deploy.md): how,\r\n  and when\r\n{OTHER_ENTRIES}"


@pytest.fixture
def root(moved):
    return moved({NOTE: TEXT, INDEX: ENTRIES, ".claude/memory/style.md": "Keep lines short.\n"})


def review(root, *answers):
    done = cli("review", cwd=root, input="".join(f"{answer}\n" for answer in answers))
    assert done.returncode == 0, done.stderr
    return done.stdout


def stale(repo):
    return [claim["text"] for claim in repo.now()["claims"] if claim["verdict"] == "stale"]


def test_apply_then_dismiss_leaves_nothing_stale(root, repo):
    review(root, "a", "d seeding comes back soon")
    assert (root / NOTE).read_text() == TEXT.replace("scripts/deploy", "ops/deploy")
    assert stale(repo) == []
    assert "seeding comes back soon" in cli("dismiss", "--list", cwd=root).stdout


def test_skipping_typos_and_the_end_of_input_change_nothing(root, repo):
    shown = review(root, "a typo", "w", "", "a")
    assert "Read as" in shown
    assert "no successor" in shown
    assert (root / NOTE).read_text() == TEXT
    assert stale(repo) == ["scripts/deploy.sh", "scripts/seed.py"]


def test_undo_takes_back_one_step_at_a_time(root, repo):
    review(root, "d", "u", "a", "u", "q")
    assert (root / NOTE).read_text() == TEXT
    assert stale(repo) == ["scripts/deploy.sh", "scripts/seed.py"]


def test_confirming_resets_the_age_and_keeps_the_finding(root, repo):
    review(root, "c", "q")
    [note] = [note for note in repo.now()["notes"] if note["file"] == NOTE]
    assert (note["age_days"], note["freshness"]) == (0, "stale")


def test_the_editor_opens_at_the_line_and_its_edit_is_checked(root, tmp_path, monkeypatch):
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import pathlib, sys\n"
        "note = pathlib.Path(sys.argv[2])\n"
        "lines = note.read_text().splitlines(True)\n"
        "del lines[int(sys.argv[1]) - 1]\n"
        "note.write_text(''.join(lines))\n"
    )
    monkeypatch.delenv("VISUAL", raising=False)
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, str(editor)]).replace("'", '"'))
    assert "it is gone" in review(root, "s", "e", "q")
    assert (root / NOTE).read_text() == "Run `scripts/deploy.sh`.\n\n"
    assert cli("fix", "--undo", cwd=root).returncode == 0
    assert (root / NOTE).read_text() == TEXT


def test_a_missing_editor_does_not_end_the_review(root, monkeypatch):
    monkeypatch.setenv("VISUAL", "no-such-editor")
    shown = review(root, "e", "a", "q")
    assert "no-such-editor was not found" in shown
    assert "Changed 1 place" in shown


def test_archiving_takes_only_the_notes_own_index_line_and_can_be_undone(root, home):
    review(root, "x", "q")
    assert not (root / NOTE).exists()
    assert (root / INDEX).read_bytes() == OTHER_ENTRIES.encode()
    assert [path.read_text() for path in home.rglob("*-deploy.md")] == [TEXT]
    log = json.loads(cli("log", "--format", "json", cwd=root).stdout)["changes"]
    assert "archived" in {change["action"] for change in log}
    assert cli("fix", "--undo", cwd=root).returncode == 0
    assert ((root / NOTE).read_text(), (root / INDEX).read_bytes()) == (TEXT, ENTRIES.encode())


def test_a_note_that_cannot_be_archived_keeps_its_index_line(root):
    (root / NOTE).chmod(0o444)
    assert "read-only" in review(root, "x", "q")
    assert ((root / NOTE).read_text(), (root / INDEX).read_bytes()) == (TEXT, ENTRIES.encode())


def test_the_last_note_can_be_archived_and_brought_back(moved):
    root = moved({NOTE: TEXT})
    review(root, "x")
    assert not (root / NOTE).exists()
    assert cli("fix", "--undo", cwd=root).returncode == 0
    assert (root / NOTE).read_text() == TEXT


def test_instructions_are_not_archived(moved):
    root = moved({"CLAUDE.md": TEXT})
    assert "not archived" in review(root, "x", "q")
    assert (root / "CLAUDE.md").read_text() == TEXT
