import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from verifier.audit import outbox
from verifier.audit.entries import stamp
from verifier.audit.recall import Past
from verifier.audit.store import open_store
from verifier.identity import line_key
from verifier.model import UsageError


def actions(outcome):
    return [change["action"] for change in outcome.changes]


def test_each_change_is_logged_once(shop):
    assert actions(shop.run()) == []
    commit = shop.remove_script()
    (stale,) = shop.run().changes
    assert (stale["branch"], stale["broke_at"]["commit"]) == ("main", commit)
    before = shop.read("audit-log.md")
    shop.run()
    assert shop.read("audit-log.md") == before
    shop.restore_script()
    shop.run()
    shop.remove_script()
    shop.run()
    assert shop.read("audit-log.md").startswith(before)
    assert shop.actions() == ["stale", "resolved", "stale"]


@pytest.mark.parametrize(
    ("text", "logged"),
    [
        ("# Releases\n\nDeploy with `scripts/deploy.sh`.\n", []),
        ("Always deploy with `scripts/deploy.sh` on Mondays.\n", []),
        ("`scripts/deploy.sh` was removed.\n", ["resolved"]),
        ("Deploy by hand.\n", ["resolved"]),
    ],
)
def test_editing_the_note(shop, text, logged):
    shop.remove_script()
    shop.run()
    shop.write("deploy.md", text)
    assert actions(shop.run()) == logged


def test_deleting_the_last_note_resolves_its_findings(shop):
    shop.remove_script()
    shop.run()
    shop.note.unlink()
    with pytest.raises(UsageError, match="no notes"):
        shop.run()
    assert shop.actions() == ["stale", "resolved"]
    assert "deploy.sh" not in shop.read("report.md")


def test_a_run_on_one_note_neither_clears_nor_repeats_the_others(shop):
    other = shop.write("other.md", "Payments live in `shop/pay.py`.\n")
    shop.remove_script()
    shop.run()
    assert shop.run(settings={"memory": (other,)}).exit_code == 0
    assert shop.run(only_notes=[other]).exit_code == 0
    assert "scripts/deploy.sh" in shop.read("report.md")
    shop.run()
    assert shop.actions() == ["stale"]


def test_a_note_that_is_ignored_for_a_while_is_neither_resolved_nor_repeated(shop):
    shop.repo.commit("Note", {"CLAUDE.md": "Run `scripts/deploy.sh`.\n", "AGENTS.md": "Be kind.\n"})
    shop.remove_script()
    shop.run(settings={"memory": ()})
    shop.run(settings={"memory": (), "ignore_notes": ("CLAUDE.md",)})
    assert "deploy.sh" not in shop.read("report.md")
    shop.run(settings={"memory": ()})
    assert shop.actions() == ["stale"]


def test_an_offline_run_keeps_what_an_online_run_found(shop):
    class Gone(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(410 if "runbook" in self.path else 200)
            self.end_headers()

        do_GET = do_HEAD

    online = {"offline": False, "allow_hosts": ("127.0.0.1",), "url_interval_seconds": 0}
    with HTTPServer(("127.0.0.1", 0), Gone) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/docs/runbook.html"
        shop.write("deploy.md", f"Follow [the runbook]({url}).\n")
        assert shop.run(settings=online).exit_code == 1
        assert shop.run().document["claims"][0]["verdict"] == "unknown"
        assert "1 stale" in shop.read("report.md")
        shop.run(settings=online)
        server.shutdown()
    assert shop.actions() == ["stale"]


def test_annotations_say_when_a_claim_was_first_seen_and_last_held(shop):
    shop.run()
    first = stamp(shop.clock)
    shop.run()
    held = stamp(shop.clock)
    shop.remove_script()
    shop.run()
    shop.run()
    stale, fresh = json.loads(shop.read("annotations.json"))["notes"][0]["claims"]
    assert (stale["verdict"], stale["first_seen"], stale["last_confirmed"]) == (
        "stale",
        first,
        held,
    )
    assert (fresh["first_seen"], fresh["last_confirmed"]) == (first, stamp(shop.clock))


def test_an_edit_does_not_make_the_other_lines_new(shop):
    written = shop.note.stat().st_mtime
    shop.run()
    shop.note.write_text(shop.note.read_text() + "\nA new line.\n")
    os.utime(shop.note, (written + 86400,) * 2)
    shop.run()
    with open_store(shop.folder) as store:
        seen = Past(store).recall({}).lines_seen[shop.note.as_posix()]
    assert seen[line_key("Deploy with `scripts/deploy.sh`.")].timestamp() == written
    assert seen[line_key("A new line.")].timestamp() == written + 86400


def test_a_scheduled_run_logs_an_uncommitted_break_once_it_has_lasted(shop):
    shop.repo.write({"scripts/deploy.sh": None})
    outcome = shop.run(scheduled=True)
    assert (outcome.exit_code, outcome.changes) == (1, [])
    shop.repo.git("checkout", "--", "scripts")
    shop.run(scheduled=True, minutes=100)
    shop.repo.write({"scripts/deploy.sh": None})
    assert actions(shop.run(scheduled=True, minutes=100)) == []
    assert actions(shop.run(scheduled=True, minutes=100)) == []
    assert actions(shop.run(scheduled=True, minutes=30)) == ["stale"]


def test_a_manual_run_logs_an_uncommitted_break_at_once(shop):
    shop.repo.write({"scripts/deploy.sh": None})
    assert actions(shop.run()) == ["stale"]
    assert shop.read("audit-log.md").count("not committed") == 1


@pytest.fixture
def branches(shop):
    """`main` lacks the payments, `spike` the script."""
    shop.repo.git("checkout", "-qb", "spike")
    shop.remove_script()
    shop.repo.git("checkout", "-q", "main")
    shop.repo.commit("Drop payments", {"shop/pay.py": None})
    assert actions(shop.run(scheduled=True)) == ["stale"]
    return lambda name: shop.repo.git("checkout", "-q", name)


@pytest.mark.parametrize(("scheduled", "logged"), [(True, 1), (False, 2)])
def test_short_visits_to_another_branch_do_not_fill_the_log(shop, branches, scheduled, logged):
    for name in ("spike", "main") * 3:
        branches(name)
        shop.run(scheduled=scheduled, minutes=60)
    assert shop.actions() == ["stale"] * logged


def test_a_branch_that_stays_is_believed(shop, branches):
    branches("spike")
    shop.run(scheduled=True)
    changes = shop.run(scheduled=True, minutes=120).changes
    assert [(c["action"], c["text"], c["branch"]) for c in changes] == [
        ("stale", "scripts/deploy.sh", "spike"),
        ("resolved", "shop/pay.py", "spike"),
    ]


def test_a_new_branch_every_day_does_not_silence_a_daily_schedule(shop):
    shop.run(scheduled=True)
    for day, step in enumerate([shop.remove_script, None, shop.restore_script, None]):
        shop.repo.git("checkout", "-qb", f"day-{day}")
        if step:
            step()
        shop.run(scheduled=True, minutes=24 * 60)
    assert shop.actions() == ["stale", "resolved"]


def test_a_tracked_note_deleted_on_another_branch_is_resolved_once_that_has_lasted(shop):
    shop.repo.commit("Note", {"CLAUDE.md": "Run `scripts/deploy.sh`.\n", "AGENTS.md": "Be kind.\n"})
    shop.remove_script()
    shop.run(settings={"memory": ()})
    shop.repo.git("checkout", "-qb", "tidy")
    shop.repo.commit("Drop the note", {"CLAUDE.md": None})
    assert actions(shop.run(settings={"memory": ()})) == []
    assert actions(shop.run(settings={"memory": ()}, minutes=120)) == ["resolved"]


def test_wrong_usage_in_a_scheduled_run_is_logged(shop, command):
    shop.run()
    shop.repo.commit("Configure", {".verify-memory.toml": "ignore_clams = []\n"})
    assert "ignore_clams" in command("now", "--quiet", code=2)
    assert "ignore_clams" in command("status", code=1)
    assert shop.actions() == ["failed"]


def test_a_ref_is_checked_whatever_is_checked_out(shop, branches):
    branches("spike")
    outcome = shop.run(scheduled=True, minutes=500, settings={"ref": "main"})
    assert [c["text"] for c in outcome.document["claims"] if c["verdict"] == "stale"] == [
        "shop/pay.py"
    ]
    assert outcome.changes == []


def test_fetch_is_opt_in_and_a_failed_one_still_checks(shop, tmp_path):
    clone = tmp_path.resolve() / "clone"
    shop.repo.git("clone", "-q", str(shop.repo.root), str(clone))
    shop.remove_script()
    tracking = {"repo": clone, "ref": "origin/main", "offline": False}
    assert shop.run(settings=tracking).exit_code == 0
    assert shop.run(settings=tracking | {"fetch": True, "offline": True}).exit_code == 0
    assert shop.run(settings=tracking | {"fetch": True}).exit_code == 1
    shop.repo.git("-C", str(clone), "remote", "set-url", "origin", str(tmp_path / "gone"))
    outcome = shop.run(settings=tracking | {"fetch": True})
    assert (outcome.exit_code, outcome.document["claims"][0]["verdict"]) == (3, "stale")


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_a_run_during_a_merge_or_rebase_is_put_off(shop, command, operation):
    shop.repo.git("checkout", "-qb", "spike")
    shop.repo.commit("One way", {"README": "one\n", "scripts/deploy.sh": None})
    shop.repo.git("checkout", "-q", "main")
    shop.repo.commit("Another way", {"README": "another\n"})
    shop.run()
    with pytest.raises(subprocess.CalledProcessError):
        shop.repo.git(operation, "spike")
    scheduled, manual = shop.run(scheduled=True, minutes=500), shop.run()
    assert (scheduled.exit_code, scheduled.put_off) == (0, [str(shop.repo.root)])
    assert "not recorded" in manual.notices[0]
    assert manual.document["claims"][0]["verdict"] == "stale"
    assert shop.actions() == []
    assert f"a {operation} was under way" in command("status")


def test_quiet_prints_only_what_is_new_even_after_a_manual_run(shop, command):
    assert command("now", "--quiet") == ""
    shop.remove_script()
    command("now", code=1)
    assert "scripts/deploy.sh" in command("now", "--quiet", code=1)
    assert command("now", "--quiet", code=1) == ""
    shop.restore_script()
    assert "resolved" in command("now", "--quiet")


def test_the_outbox_keeps_news_until_each_channel_has_it(shop):
    def take(channel, works=True):
        with outbox.pending([shop.folder], channel) as news:
            if works:
                news.delivered()
            return [change["action"] for change in news.changes]

    shop.remove_script()
    shop.run()
    assert take("mail", works=False) == take("chat") == ["stale"]
    assert (take("mail"), take("mail"), take("chat")) == (["stale"], [], [])
    for step in (shop.restore_script, shop.remove_script):
        step()
        shop.run()
    assert (take("mail"), take("added later")) == ([], ["stale"])
