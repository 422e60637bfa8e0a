import json
import os

import pytest
from support import GitRepo, cli

NOTE = ".claude/memory/deploy.md"
TEXT = "Café “live”: run `scripts/deploy.sh`.  \n\nSeed with `scripts/seed.py`.\n"


def fixed(text):
    return text.replace("scripts/deploy.sh", "ops/deploy.sh")


def test_without_write_it_only_prints_a_diff(moved):
    root = moved({NOTE: TEXT})
    done = cli("fix", cwd=root)
    assert done.returncode == 0
    assert "\n-Café “live”: run `scripts/deploy.sh`.  \n" in done.stdout
    assert "\n+Café “live”: run `ops/deploy.sh`.  \n" in done.stdout
    assert "1 stale claim left" in done.stdout
    assert (root / NOTE).read_bytes() == TEXT.encode()


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("cp1252"),
        lambda text: text.rstrip().encode("utf-16"),
    ],
)
def test_writing_keeps_every_other_byte_and_the_age(moved, save):
    root = moved({NOTE: save(TEXT)})
    note = root / NOTE
    mtime = note.stat().st_mtime_ns
    assert cli("fix", "--write", cwd=root).returncode == 0
    assert (note.read_bytes(), note.stat().st_mtime_ns) == (save(fixed(TEXT)), mtime)
    assert cli("fix", "--undo", cwd=root).returncode == 0
    assert note.read_bytes() == save(TEXT)


def test_the_fix_is_logged_and_the_other_finding_stays(moved, repo):
    root = moved({NOTE: TEXT})
    cli("fix", "--write", cwd=root)
    verdicts = {claim["text"]: claim["verdict"] for claim in repo.now()["claims"]}
    assert verdicts == {"ops/deploy.sh": "fresh", "scripts/seed.py": "stale"}
    log = json.loads(cli("log", "--format", "json", cwd=root).stdout)["changes"]
    assert [c["action"] for c in log if c["text"] == "scripts/deploy.sh"] == ["stale", "fixed"]


def test_history_is_left_alone(moved):
    history = "`scripts/deploy.sh` was removed in the spring.\n"
    root = moved({NOTE: history, "CLAUDE.md": TEXT})
    cli("fix", "--write", cwd=root)
    assert (root / NOTE).read_bytes() == history.encode()
    assert (root / "CLAUDE.md").read_bytes() == fixed(TEXT).encode()


def test_a_note_that_changed_since_the_check_is_skipped(moved, repo):
    root = moved({NOTE: TEXT, "CLAUDE.md": TEXT})
    repo.now()
    repo.write({NOTE: f"New.\n\n{TEXT}"})
    done = cli("fix", "--write", cwd=root)
    assert done.returncode == 3
    assert "changed since the check" in done.stderr
    assert (root / NOTE).read_bytes() == f"New.\n\n{TEXT}".encode()
    assert (root / "CLAUDE.md").read_bytes() == fixed(TEXT).encode()


def test_a_move_that_was_reverted_since_the_check_is_not_applied(moved, repo):
    root = moved({NOTE: TEXT})
    repo.now()
    repo.git("mv", "ops", "scripts")
    cli("fix", "--write", cwd=root)
    assert (root / NOTE).read_bytes() == TEXT.encode()


def test_a_dismissed_finding_is_not_rewritten(moved, repo):
    root = moved({NOTE: TEXT})
    repo.now()
    cli("dismiss", "--baseline", cwd=root)
    assert "Nothing was rewritten" in cli("fix", "--write", cwd=root).stdout
    assert (root / NOTE).read_bytes() == TEXT.encode()


def test_a_linked_note_stays_linked(moved):
    root = moved({"AGENTS.md": TEXT})
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert cli("fix", "--write", cwd=root).returncode == 0
    assert os.readlink(root / "CLAUDE.md") == "AGENTS.md"
    assert (root / "AGENTS.md").read_bytes() == fixed(TEXT).encode()


def test_git_sees_a_rewrite_of_the_same_length(repo):
    repo.git("config", "core.checkStat", "minimal")
    repo.git("config", "core.trustCtime", "false")
    repo.commit("Start", {"lib/run.py": "print('run')\n", NOTE: "Start `lib/run.py`.\n"})
    repo.commit("Move", {"lib/run.py": None, "src/run.py": "print('run')\n"})
    cli("fix", "--write", cwd=repo.root)
    assert repo.git("status", "--porcelain") == f"M {NOTE}"


def test_an_index_follows_its_renamed_note(repo):
    index, body = ".claude/memory/MEMORY.md", "Releases go out on weekdays only.\n"
    repo.commit("Start", {NOTE: body, index: "- [Deploying](deploy.md): when\n"})
    repo.commit("Rename", {NOTE: None, ".claude/memory/releases.md": body})
    cli("fix", "--write", cwd=repo.root)
    assert (repo.root / index).read_text() == "- [Deploying](releases.md): when\n"


def test_the_diff_masks_secrets_and_the_note_keeps_them(moved):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    text = f"Run `scripts/deploy.sh` with {token} \x1b[2J\n"
    root = moved({NOTE: text})
    done = cli("fix", "--write", cwd=root)
    assert token not in done.stdout
    assert "\x1b" not in done.stdout
    assert (root / NOTE).read_bytes() == fixed(text).encode()


def test_all_projects_are_fixed_and_undone_together(tmp_path):
    repos = [GitRepo(tmp_path.resolve() / name) for name in ("shop", "blog")]
    for repo in repos:
        repo.commit("Start", {"lib/run.py": "print('run')\n", NOTE: "Start `lib/run.py`.\n"})
        repo.commit("Move", {"lib/run.py": None, "app/cli/run.py": "print('run')\n"})
    config = tmp_path / "config.toml"
    config.write_text("".join(f"[[projects]]\nrepo = '{repo.root}'\n" for repo in repos))
    for action, path in (("--write", "app/cli/run.py"), ("--undo", "lib/run.py")):
        assert cli("fix", action, "--all", "--config", config, cwd=tmp_path).returncode == 0
        assert {(repo.root / NOTE).read_text() for repo in repos} == {f"Start `{path}`.\n"}


def test_two_references_that_would_become_one_are_left_to_a_person(repo):
    note = "Both `lib/run.py` and `app/run.py` start the server.\n\nEdit `lib/run.py` first.\n"
    code = "print('run')\n"
    repo.commit("Start", {"lib/run.py": code})
    repo.commit("Copy", {"app/run.py": code + "print('app')\n", NOTE: note})
    repo.commit("Move", {"lib/run.py": None, "tmp/run.py": code})
    repo.commit("Clear", {"app/run.py": None, "src/run.py": code + "print('app')\n"})
    repo.commit("Merge", {"src/run.py": None})
    repo.commit("Settle", {"tmp/run.py": None, "src/run.py": code})
    cli("fix", "--write", cwd=repo.root)
    assert (repo.root / NOTE).read_text() == note.replace("Edit `lib/", "Edit `src/")


def test_a_link_and_its_label_are_rewritten_together(moved):
    root = moved({"CLAUDE.md": "See [`scripts/deploy.sh`](./scripts/deploy.sh).\n"})
    cli("fix", "--write", cwd=root)
    assert (root / "CLAUDE.md").read_text().replace(
        "./", ""
    ) == "See [`ops/deploy.sh`](ops/deploy.sh).\n"
