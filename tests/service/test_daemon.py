import json
import os
import re
import shutil
import signal
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from support import GitRepo, cli

from verifier import config
from verifier.audit.lock import locked
from verifier.service import child
from verifier.service.plan import Order, Plan

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def next_runs(cwd):
    projects = json.loads(cli("status", "--all", "--format", "json", cwd=cwd).stdout)["projects"]
    return {
        os.path.basename(project["project"]): project["next_run"]
        and datetime.fromisoformat(project["next_run"]) - datetime.now(UTC)
        for project in projects
    }


def actions(root):
    log = json.loads(cli("log", "--format", "json", cwd=root).stdout)
    return [change["action"] for change in log["changes"]]


def another_project(tmp_path, name):
    repo = GitRepo(tmp_path.resolve() / name)
    repo.commit("Start", {"app.py": "", "CLAUDE.md": "The entry point is `app.py`.\n"})
    return repo


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_checks_at_the_start_and_stops_cleanly(shop, daemon, stop):
    shop.break_note("Move\tthe \x1b[31mscripts")
    running = daemon(cwd=shop.root)
    assert "moved to ops/deploy.sh" in running.wait_for("CLAUDE.md:1")
    running.wait_for("checked 1 project")
    assert running.stop(stop) == 0
    assert running.lines[-1].endswith("info stopped")
    for line in running.lines:
        assert re.match(r"\d{4}-\d\d-\d\dT[\d:]{8}Z (info|warning) ", line) and line.isprintable()


def test_status_expects_a_stopped_daemon_until_it_is_uninstalled(shop, daemon):
    running = daemon("--every", "2h", cwd=shop.root)
    running.wait_for("checked")
    running.stop()
    assert timedelta(minutes=118) < next_runs(shop.root)["shop"] <= timedelta(hours=2)
    assert cli("uninstall", "daemon").returncode == 0
    assert next_runs(shop.root) == {"shop": None}


def test_a_failed_run_is_logged_and_the_next_one_happens(shop, daemon, tmp_path):
    running = daemon("--repo", shop.root, "--every", "1s")
    running.wait_for("checked")
    shop.root.rename(tmp_path / "away")
    assert "no such folder" in running.wait_for("error the run failed: --repo")
    (tmp_path / "away").rename(shop.root)
    running.wait_for("checked")
    assert actions(shop.root) == ["failed", "recovered"]


@pytest.mark.parametrize("scope", [[], ["--repo", "."]])
def test_it_outlives_the_folder_that_it_started_in(shop, daemon, tmp_path, scope):
    shop.git("clone", "-q", "--bare", ".", str(tmp_path / "origin"))
    running = daemon(*scope, "--state-dir", "../state", "--every", "1s", cwd=shop.root)
    running.wait_for("checked")
    shutil.rmtree(shop.root)
    running.wait_for("error")
    subprocess.run(["git", "clone", "-q", tmp_path / "origin", shop.root], check=True)
    running.process.send_signal(signal.SIGHUP)
    assert str(shop.root) in running.wait_for("configuration reloaded")
    shop.break_note()
    running.wait_for("stale CLAUDE.md:1")
    assert "ops/deploy.sh" in next(tmp_path.glob("state/*/audit-log.md")).read_text()


def test_a_stop_does_not_wait_for_a_run_that_is_stuck(shop, daemon, home):
    shop.now()
    [record] = home.glob(".state/verify-memory/*/record.sqlite")
    with locked(record.parent / ".lock", 1):
        running = daemon(cwd=shop.root)
        running.wait_for("started")
        assert running.stop() == 0
    assert "cut short" in running.lines[-2]


def test_reload_keeps_the_old_configuration_when_the_new_is_bad(shop, daemon, configure):
    configure('every = "5h"')
    running = daemon(cwd=shop.root)
    running.wait_for("checked")
    for bad, named in [('evry = "1h"', "evry"), ('cron = "61 * * * *"', "bad minute")]:
        configure(bad)
        running.process.send_signal(signal.SIGHUP)
        assert named in running.wait_for("keeping the old configuration")
    configure('every = "3h"')
    running.process.send_signal(signal.SIGHUP)
    assert "every 3h" in running.wait_for("configuration reloaded")
    running.wait_for("checked")
    assert next_runs(shop.root)["shop"] <= timedelta(hours=3)


def test_each_project_keeps_its_own_schedule(shop, daemon, configure, tmp_path, listener):
    blog = another_project(tmp_path, "blog")
    (blog.root / ".verify-memory.toml").write_text("not toml")
    entries = f"[[projects]]\nrepo = '{shop.root}'\nevery = '1s'\n"
    heartbeat = f"heartbeat_url = 'http://{listener.address}/beat'\n"
    configure(f"{heartbeat}{entries}[[projects]]\nrepo = '{blog.root}'\n")
    running = daemon("--all", "--every", "1d")
    running.wait_for("checked 2 projects")
    running.wait_for("checked 1 project")
    times = next_runs(tmp_path)
    assert times["blog"] > timedelta(hours=23)
    assert not listener.heard, "one project's good run must not hide the other's failure"

    configure(heartbeat + entries)
    blog.root.rename(tmp_path / "elsewhere")  # else its record would keep it among all projects
    running.process.send_signal(signal.SIGHUP)
    running.wait_for("reloaded")
    running.wait_for("checked")
    assert next_runs(tmp_path)["blog"] is None
    assert listener.heard["/beat"]


def test_a_new_project_is_picked_up(shop, daemon, home):
    running = daemon("--all", "--every", "1s")
    running.wait_for("no notes found")
    memory = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(shop.root)) / "memory"
    memory.mkdir(parents=True)
    (memory / "MEMORY.md").write_text("Deploy with `scripts/deploy.sh`.\n")
    assert "2 notes" in running.wait_for("checked 1 project")


def test_watch_checks_after_a_commit(shop, daemon):
    running = daemon("--watch", "--quiet", cwd=shop.root)
    shop.break_note()
    running.wait_for("stale CLAUDE.md:1")
    shop.commit("Move them back", {"scripts/deploy.sh": "echo deploy\n", "ops/deploy.sh": None})
    running.wait_for("resolved CLAUDE.md:1")
    assert not [line for line in running.lines if "checked" in line]


def test_a_run_that_was_put_off_happens_when_the_merge_ends(shop, daemon):
    shop.git("checkout", "-q", "-b", "side")
    shop.break_note()
    shop.git("checkout", "-q", "main")
    shop.git("merge", "--no-ff", "--no-commit", "side")
    running = daemon(cwd=shop.root)
    running.wait_for("put off")
    shop.commit("Merge")
    running.wait_for("stale CLAUDE.md:1")


@pytest.mark.parametrize(
    ("args", "named"),
    [
        (["--every", "soon"], "'soon' is not an interval"),
        (["--cron", "0 6 * *"], "five fields"),
        (["--repo", "nowhere"], "no such folder"),
    ],
)
def test_bad_usage_ends_it_at_the_start(shop, args, named):
    done = cli("daemon", *args, cwd=shop.root)
    assert done.returncode == 2 and named in done.stderr


def order():
    plan = Plan.of(config.load(None, {"url_checks": False}))
    times = {plan.default: datetime.now(UTC)}
    return Order(plan, plan.schedules, frozenset(), times, frozenset(), quiet=False)


@pytest.mark.parametrize(
    ("program", "reason"),
    [
        ("import time; time.sleep(60)", "had not finished after 1 s"),
        ("import os; os.kill(os.getpid(), 9)", "killed by signal 9"),
        ("raise MemoryError('no room')", "MemoryError: no room"),
    ],
)
def test_a_pass_that_hangs_or_crashes_becomes_one_line(monkeypatch, program, reason):
    monkeypatch.setattr(child, "_WORKER", (sys.executable, "-S", "-c", program))
    limit = 1 if "sleep" in program else 60
    [(level, message)] = child.Child(limit_seconds=limit).run(order()).lines
    assert level == "error" and reason in message


def test_a_pass_imports_nothing_from_the_repository(shop, monkeypatch):
    shop.commit("Add a package", {"verifier/__init__.py": "raise SystemExit('imported')"})
    monkeypatch.chdir(shop.root)
    [(_, message)] = child.Child().run(order()).lines
    assert message.startswith("checked 1 project")


KILLED_WHILE_CHECKING = """
import os
from verifier.run import live
from verifier.service import worker
live.check_notes = lambda *_: os.kill(os.getpid(), 9)
worker.main()
"""


def test_a_crash_reaches_the_log_the_status_and_the_listener(
    shop, configure, listener, monkeypatch
):
    configure(f'notify_urls = ["json://{listener.address}/news"]')
    monkeypatch.chdir(shop.root)
    with monkeypatch.context() as crashing:
        crashing.setattr(child, "_WORKER", (sys.executable, "-c", KILLED_WHILE_CHECKING))
        for _ in range(2):
            child.Child().run(order())
    status = cli("status")
    assert status.returncode == 1 and "killed by signal 9" in status.stdout
    child.Child().run(order())
    assert actions(shop.root) == ["failed", "recovered"]
    titles = [body["title"] for body in listener.heard["/news"]]
    assert titles == ["verify-memory: 1 failed", "verify-memory: 1 recovered"]


def test_a_failure_that_the_pass_recorded_itself_is_logged_once(shop, monkeypatch):
    monkeypatch.chdir(shop.root)
    shop.now()
    shop.commit("Configure", {".verify-memory.toml": "ignore_notes =\n"})
    child.Child().run(order())
    assert actions(shop.root) == ["failed"]
