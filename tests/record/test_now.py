import json
import os
import re
import stat
import subprocess
import sys

import pytest
from support import COMMAND, GitRepo, cli

import verifier
from verifier.cli.main import COMMANDS

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def test_json_follows_the_contract(shop):
    script = (shop.repo.root / "scripts/deploy.sh").read_text()
    moved = shop.repo.commit("Group the ops", {"scripts/deploy.sh": None, "ops/deploy.sh": script})
    done = shop.cli("now", "--format", "json")
    document = json.loads(done.stdout)

    assert (done.returncode, done.stderr) == (1, "")
    assert " ".join(document) == "schema checked_at projects errors notes claims causes"
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", document["checked_at"])
    root = str(shop.repo.root)
    assert document["projects"] == [
        {"repo": root, "commit": moved, "dirty": False, "branch": "main", "history_gap": None}
    ]
    assert document["notes"] == [
        {
            "project": root,
            "file": shop.note.as_posix(),
            "type": None,
            "age_days": 28,
            "freshness": "stale",
            "problems": [],
            "coverage": {"stale": 1, "changed": 0, "suspect": 0, "holds": 1, "unchecked": 0},
            "passages": [
                {"line": 1, "end_line": 1, "age_days": 28, "state": "stale"},
                {"line": 3, "end_line": 3, "age_days": 28, "state": "holds"},
            ],
            "advice": None,
        }
    ]
    stale, fresh = document["claims"]
    assert re.fullmatch("[0-9a-f]{12}", stale.pop("id"))
    assert "ops/deploy.sh" in stale.pop("message")
    assert 0.9 <= stale.pop("confidence") < 1
    assert stale == {
        "project": root,
        "file": shop.note.as_posix(),
        "line": 1,
        "column": 14,
        "kind": "path",
        "text": "scripts/deploy.sh",
        "verdict": "stale",
        "reason": "moved",
        "broke_at": {
            "commit": moved,
            "date": shop.repo.clock.date().isoformat(),
            "subject": "Group the ops",
        },
        "suggestion": "ops/deploy.sh",
    }
    assert (fresh["verdict"], fresh["broke_at"]) == ("fresh", None)


def test_text_shows_the_finding_and_counts_it_as_new_once(shop, command):
    assert "Nothing stale in 1 note · 0 suspect · 2 fresh" in command("now")
    commit = shop.remove_script()
    first, second = command("now", code=1), command("now", code=1)
    assert re.search(rf'1:14 +scripts/deploy.sh .* in {commit[:7]} \(.*"Drop the script"\)', first)
    assert "1 stale in 1 of 1 note (1 new)" in first
    assert "1 stale in 1 of 1 note ·" in second
    assert f"Report: {shop.folder / 'report.md'}" in second
    assert "\x1b" not in first


def test_fail_on(shop, command):
    shop.write("plan.md", "The hard deadline is 2020-08-01.\n")
    command("now", code=0)
    command("now", "--fail-on", "suspect", code=1)
    shop.remove_script()
    command("now", "--fail-on", "never", code=0)


def test_no_notes_is_wrong_usage_and_leaves_no_state(shop):
    done = cli("now", "--state-dir", shop.state, cwd=shop.repo.root)
    assert (done.returncode, done.stdout) == (2, "")
    assert "no notes found" in done.stderr
    assert "CLAUDE.md" in done.stderr
    assert not shop.state.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--ref", "nowhere"], "nowhere"),
        (["--since", "nowhere"], "nowhere"),
        (["--fetch"], "needs a ref"),
        (["--config", "missing.toml"], "missing.toml"),
    ],
)
def test_wrong_usage_names_its_cause(command, arguments, cause):
    assert cause in command("now", *arguments, code=2)


def test_a_refused_note_outranks_stale_and_is_logged_once(shop, command):
    shop.remove_script()
    dump = shop.write("dump.md", "x" * 20_000_000)
    for _ in range(2):
        document = json.loads(command("now", "--format", "json", code=3))
    assert [error["file"] for error in document["errors"]] == [dump.as_posix()]
    assert document["claims"][0]["verdict"] == "stale"
    dump.unlink()
    command("now", code=1)
    assert shop.actions() == ["failed", "stale", "recovered"]


def test_all_checks_the_projects_beside_a_broken_one(shop, tmp_path):
    shop.repo.commit("Take notes", {"CLAUDE.md": "Deploy with `scripts/deploy.sh`.\n"})
    shop.remove_script()
    other = GitRepo(tmp_path.resolve() / "other")
    other.commit("Start", {"CLAUDE.md": "Hello.\n", ".verify-memory.toml": "not toml ["})
    config = tmp_path / "config.toml"
    roots = [tmp_path.resolve() / "gone", other.root, shop.repo.root]
    config.write_text("".join(f"[[projects]]\nrepo = '{root}'\n" for root in roots))

    done = cli("now", "--all", "--config", config, "--state-dir", shop.state, "--format", "json")
    document = json.loads(done.stdout)
    assert done.returncode == 3
    assert [error["project"] for error in document["errors"]] == list(map(str, roots[:2]))
    assert [claim["verdict"] for claim in document["claims"]] == ["stale"]
    overview = (shop.state / "report.md").read_text()
    assert re.search(r"shop\]\(shop-\w+/report.md\) \| 1 \|", overview)


def test_all_names_memory_whose_repository_is_gone(home):
    memory = home / ".claude/projects/-srv-retired/memory"
    memory.mkdir(parents=True)
    (memory / "MEMORY.md").write_text("Be kind.\n")
    done = cli("now", "--offline", cwd=home)
    assert done.returncode == 0
    assert re.search("whose repository is gone: .*retired", done.stdout)


def test_a_bug_in_a_check_is_an_error_and_keeps_earlier_results(shop, command, monkeypatch):
    shop.remove_script()
    shop.run()
    monkeypatch.delenv("VERIFY_MEMORY_DEBUG")
    monkeypatch.setattr("verifier.run.live.check_notes", lambda *_: 1 / 0)
    assert "internal error" in command("now", code=3)
    assert shop.actions() == ["stale", "failed"]
    assert "scripts/deploy.sh" in shop.read("report.md")


def test_missing_history_is_said_once(shop, tmp_path):
    shop.repo.commit("Take notes", {"CLAUDE.md": "See `a/one.py` and `a/two.py`.\n"})
    clone = tmp_path / "shallow"
    shop.repo.git("clone", "-q", "--depth=1", shop.repo.root.as_uri(), str(clone))
    gap = verifier.verify(clone, offline=True)["projects"][0]["history_gap"]
    assert cli("now", "--offline", cwd=clone).stdout.count(gap) == 1


def test_since_reports_only_what_those_commits_broke_and_records_nothing(shop, command):
    base = shop.remove_script()
    assert "Nothing stale" in command("now", "--since", base)
    shop.repo.commit("Drop payments", {"shop/pay.py": None})
    document = json.loads(command("now", "--since", base, "--format", "json", code=1))
    assert [claim["text"] for claim in document["claims"]] == ["shop/pay.py"]
    assert not shop.state.exists()


def test_since_includes_uncommitted_changes(shop, command):
    shop.repo.write({"shop/pay.py": None})
    assert "shop/pay.py" in command("now", "--since", "HEAD", code=1)


def test_the_api_returns_the_json_and_records_only_on_request(shop):
    shop.remove_script()
    options = {"memory": shop.memory, "state_dir": shop.state, "offline": True}
    document = verifier.verify(shop.repo.root, **options)
    assert not shop.state.exists()
    verifier.verify(str(shop.repo.root), record=True, **options)
    assert shop.actions() == ["stale"]
    assert document | {"checked_at": None} == shop.json() | {"checked_at": None}
    with pytest.raises(verifier.UsageError, match="no such folder"):
        verifier.verify(shop.state / "missing")


@posix
def test_the_state_is_private_and_notes_and_repository_are_untouched(shop):
    def contents():
        paths = [*shop.repo.root.rglob("*"), *shop.memory.rglob("*")]
        return {path: path.read_bytes() for path in paths if path.is_file()}

    shop.remove_script()
    before = contents()
    shop.run()
    assert contents() == before
    names = ["annotations.json", "audit-log.md", "record.sqlite", "report.md"]
    assert sorted(p.name for p in shop.folder.iterdir() if p.name[0] != ".") == names
    for path in (shop.state, shop.folder, *(shop.folder / name for name in names)):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_state_folder_in_memory_is_refused(shop):
    done = cli("now", "--memory", shop.memory, "--state-dir", shop.memory / "state")
    assert done.returncode == 2
    assert not (shop.memory / "state").exists()


@posix
@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_on_a_terminal_unless_refused(shop, no_color):
    shop.remove_script()
    ours, theirs = os.openpty()
    env = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run([*COMMAND, *map(str, shop.arguments("now"))], stdout=theirs, env=env)
    printed = os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    assert b"scripts/deploy.sh" in printed
    assert (b"\x1b[31m" in printed) == (not no_color)


def test_an_ascii_locale_loses_nothing(shop):
    shop.remove_script("脚本を削除")
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert shop.cli("now", env=env).returncode == 1
    assert "脚本を削除" in shop.cli("now", "--format", "json", env=env).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs file names of any bytes")
def test_a_file_name_that_is_not_utf8(shop, command):
    shop.write(os.fsdecode(b"caf\xe9.md"), "Deploy with `scripts/deploy.sh`.\n")
    shop.remove_script()
    for _ in range(2):
        assert len(json.loads(command("now", "--format", "json", code=1))["notes"]) == 2
    assert shop.actions() == ["stale", "stale"]


def test_help_lists_every_command_and_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "verifier", "now", "--help"],
        capture_output=True,
        text=True,
    )
    assert "--fail-on" in done.stdout
    assert not re.search(
        r"\| +(msgspec|git|httpx|rich|sqlite3|verifier\.model)$", done.stderr, re.M
    )
    listing = cli("--help").stdout
    assert all(re.search(rf"^ +{name}\b", listing, re.M) for name in COMMANDS)
    assert cli("--version").stdout == f"verify-memory {verifier.__version__}\n"


def test_demo_finds_its_three_breaks_and_leaves_nothing(home, tmp_path):
    done = cli("demo", cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert (done.returncode, done.stderr) == (0, "")
    assert "3 stale in 2 of 4 notes" in done.stdout
    for subject in ("Group the ops scripts", "Always migrate", "Accept wallets too"):
        assert subject in done.stdout
    assert [*home.iterdir(), *tmp_path.iterdir()] == []
