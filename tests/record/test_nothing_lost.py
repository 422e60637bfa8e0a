import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from support import COMMAND

from verifier.audit import outbox
from verifier.audit.lock import locked
from verifier.run import decisions
from verifier.run.recorded import last_result
from verifier.settings import Settings

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")

# The real command, killed when it gets to the named function.
KILLED_AT = """
import importlib, os, signal, sys
from verifier.cli.main import main
module, _, name = sys.argv[1].rpartition(".")
setattr(importlib.import_module(module), name, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
main(sys.argv[2:])
"""


def start(shop):
    command = [*COMMAND, *map(str, shop.arguments("now"))]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL)


def test_runs_that_start_together_log_once(shop):
    shop.remove_script()
    runs = [start(shop) for _ in range(4)]
    assert [run.wait() for run in runs] == [1] * 4
    assert shop.actions() == ["stale"]


def test_a_run_waits_a_stated_time_for_the_lock_and_still_reports(shop):
    shop.run()
    shop.remove_script()
    steps = []
    with locked(shop.folder / ".lock", 0):
        outcome = shop.run(settings={"lock_wait_seconds": 0.1}, progress=steps.append)
    assert steps[0] == "Waiting up to 0.1 s for another run"
    assert outcome.exit_code == 3
    assert "after 0.1 s" in outcome.document["errors"][0]["message"]
    assert outcome.document["claims"][0]["verdict"] == "stale"
    assert shop.actions() == []


@posix
@pytest.mark.parametrize(
    "point",
    [
        "verifier.run.ledger.total",  # inside the transaction
        "verifier.run.publish.publish",  # committed, not yet in the log
        "os.fsync",  # in the log, which the record does not know yet
        "os.replace",  # a draft lies about
    ],
)
def test_after_kill_9_the_change_is_logged_once(shop, point):
    shop.run()
    shop.remove_script()
    arguments = map(str, shop.arguments("now"))
    killed = subprocess.run([sys.executable, "-c", KILLED_AT, point, *arguments])
    assert killed.returncode == -signal.SIGKILL
    assert shop.run().exit_code == 1
    assert shop.actions() == ["stale"]
    assert not list(shop.state.rglob("*.tmp"))


def test_kills_at_random_moments(shop):
    began = time.monotonic()
    start(shop).wait()
    duration, chance = time.monotonic() - began, random.Random(4)
    for step in (shop.remove_script, shop.restore_script) * 2:
        step()
        run = start(shop)
        time.sleep(duration * chance.uniform(0.6, 1))
        run.kill()
        run.wait()
        shop.run()
    assert shop.actions() == ["stale", "resolved"] * 2


def test_a_log_torn_at_any_byte_is_completed(shop, monkeypatch):
    shop.run()
    shop.remove_script("Supprimé")
    log, record = shop.folder / "audit-log.md", shop.folder / "record.sqlite"
    before = log.stat().st_size
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left")))
        assert shop.run().exit_code == 3
    whole, unaware = log.read_bytes(), record.read_bytes()
    for length in (before, before + 1, whole.index("é".encode()) + 1, len(whole) - 1, len(whole)):
        log.write_bytes(whole[:length])
        record.write_bytes(unaware)
        assert shop.run().exit_code == 1
        assert log.read_bytes() == whole


@posix
@pytest.mark.parametrize("room", [0, 20_000])
def test_a_full_disk_is_reported_and_loses_nothing(shop, room, monkeypatch):
    import resource

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    shop.run()
    report = shop.read("report.md")
    shop.remove_script()
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    done = shop.cli("now", "--format", "json", preexec_fn=limit_file_size)
    document = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (3, "")
    assert str(shop.folder) in document["errors"][0]["message"]
    assert document["claims"][0]["verdict"] == "stale"
    assert shop.read("report.md") == report
    shop.run()
    assert shop.actions() == ["stale"]


def overwrite(path):
    path.write_bytes(b"not a database\n" * 99)


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def spoil(statement):
    def execute(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return execute


@pytest.mark.parametrize(
    "damage",
    [
        overwrite,
        truncate,
        spoil("DROP TABLE findings"),
        spoil("UPDATE findings SET value = '{'"),
        spoil("UPDATE findings SET value = '{}'"),
        spoil("DELETE FROM sightings"),
        spoil("UPDATE notes SET value = replace(value, 'verdict', 'verdicu')"),
    ],
)
def test_a_damaged_record_is_set_aside_whole(shop, damage):
    shop.remove_script()
    shop.run()
    log, record = shop.read("audit-log.md"), shop.folder / "record.sqlite"
    damage(record)
    damaged = record.read_bytes()
    outcome = shop.run()
    (aside,) = shop.folder.glob("record.sqlite.damaged-*")
    assert str(aside) in outcome.notices[0]
    assert aside.read_bytes() == damaged
    assert outcome.exit_code == 1
    assert shop.read("audit-log.md").startswith(log)
    assert shop.run().changes == []


def test_what_is_sound_in_a_damaged_record_is_carried_over(shop):
    shop.repo.commit("Drop both", {"scripts/deploy.sh": None, "shop/pay.py": None})
    document = shop.run().document
    decisions.dismiss(shop.settings, document, [document["claims"][0]["id"]])
    spoil("UPDATE changes SET checksum = 0")(shop.folder / "record.sqlite")
    assert [claim["verdict"] for claim in shop.run().document["claims"]] == ["ignored", "stale"]
    assert shop.actions() == ["stale", "stale", "dismissed", "set-aside"]


def test_a_second_damaged_record_does_not_replace_the_first(shop):
    shop.run()
    for _ in range(2):
        overwrite(shop.folder / "record.sqlite")
        shop.run(minutes=0)
    assert len(list(shop.folder.glob("record.sqlite.damaged-*"))) == 2


def test_a_newer_record_is_refused_and_left_alone(shop):
    shop.run()
    spoil("PRAGMA user_version = 3")(shop.folder / "record.sqlite")
    before = {path: path.read_bytes() for path in shop.folder.iterdir()}
    shop.remove_script()
    outcome = shop.run()
    assert outcome.exit_code == 3
    assert "newer verify-memory" in outcome.document["errors"][0]["message"]
    assert {path: path.read_bytes() for path in shop.folder.iterdir()} == before


def test_derived_files_and_locks_can_be_deleted_or_spoilt(shop):
    shop.remove_script()
    shop.run()
    log = shop.read("audit-log.md")
    for name in ("audit-log.md", "report.md", "annotations.json"):
        (shop.folder / name).unlink()
    overwrite(shop.folder / ".lock")
    assert shop.run().exit_code == 1
    assert shop.read("audit-log.md") == log
    assert "scripts/deploy.sh" in shop.read("report.md")


def test_what_a_person_wrote_in_the_log_stays(shop):
    shop.remove_script()
    shop.run()
    with open(shop.folder / "audit-log.md", "a") as log:
        log.write("Asked the ops team.\n")
    shop.restore_script()
    shop.run()
    assert "Asked the ops team." in shop.read("audit-log.md")
    assert shop.actions() == ["stale", "resolved"]


def test_unchanged_runs_take_no_room(shop):
    def size():
        return sum(path.stat().st_size for path in shop.state.rglob("*") if path.is_file())

    shop.remove_script()
    shop.run(scheduled=True)
    before = size()
    for _ in range(20):
        shop.run(scheduled=True, minutes=60)
    assert size() == before


def test_the_stored_record_of_format_1_opens(tmp_path):
    folder = tmp_path / "state" / "shop-00000000"
    folder.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("format-1.sqlite"), folder / "record.sqlite")
    settings = Settings(all=True, state_dir=folder.parent)

    document = last_result(settings)
    verdicts = {claim["text"]: (claim["verdict"], claim["reason"]) for claim in document["claims"]}
    assert verdicts["scripts/deploy.sh"] == ("stale", "moved")
    assert verdicts["--skip-migrate"] == ("ignored", "dismissed")
    assert [d["reason"] for d in decisions.dismissals(document)] == ["coming back"]
    with outbox.pending([folder], "new") as news:
        assert len(news.changes) == 2
    decisions.confirm(settings, document, document["notes"][:1])
    assert (folder / "audit-log.md").read_text().count("- **") == 6


def test_a_run_carries_on_from_a_record_of_format_1(shop):
    shop.run()
    shutil.copy(Path(__file__).with_name("format-1.sqlite"), shop.folder / "record.sqlite")
    shop.remove_script()  # which that record has logged, under the note's former name
    shop.repo.commit("Stop charging", {"shop/pay.py": None})
    outcome = shop.run()
    assert (outcome.exit_code, outcome.notices) == (1, [])
    assert [(c["action"], c["text"]) for c in outcome.changes] == [("stale", "shop/pay.py")]
    assert outcome.document["projects"][0]["detail"]["trend"][0]["stale"] == 3
