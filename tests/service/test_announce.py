import subprocess
import sys
import threading

import pytest
from support import COMMAND, cli

from verifier import config
from verifier.run import run
from verifier.service.announce import announce


def scheduled_run(shop, **options):
    settings = config.load(None, {"repo": shop.root, "url_checks": False, **options})
    return announce(settings, run(settings, scheduled=True))


def test_tells_once_when_a_finding_appears_and_once_when_it_resolves(shop, listener):
    urls = (f"json://{listener.address}/news",)
    scheduled_run(shop, notify_urls=urls)
    assert not listener.heard
    shop.break_note("Group them, @everyone")
    assert scheduled_run(shop, notify_urls=urls) == []
    scheduled_run(shop, notify_urls=urls)
    shop.commit("Mend the note", {"CLAUDE.md": "Deploy with `ops/deploy.sh`.\n"})
    scheduled_run(shop, notify_urls=urls)

    appeared, resolved = listener.heard["/news"]
    assert (appeared["title"], appeared["type"]) == ("verify-memory: 1 stale", "warning")
    assert "scripts/deploy.sh  moved to ops/deploy.sh" in appeared["message"]
    assert "@everyone" not in appeared["message"]
    assert (resolved["title"], resolved["type"]) == ("verify-memory: 1 resolved", "success")


def test_only_the_address_that_failed_is_tried_again(shop, listener):
    urls = (f"json://{listener.address}/up", f"json://{listener.address}/token-123")
    listener.down.add("/token-123")
    shop.break_note()
    [failure] = scheduled_run(shop, notify_urls=urls)
    assert "entry 2" in failure and "token-123" not in failure
    listener.down.clear()
    assert scheduled_run(shop, notify_urls=urls) == []
    assert len(listener.heard["/up"]) == 1
    assert listener.heard["/token-123"] == listener.heard["/up"]


def test_news_waits_for_apprise_to_be_installed(shop, listener, monkeypatch):
    urls = (f"json://{listener.address}/news",)
    shop.break_note()
    with monkeypatch.context() as without:
        without.setitem(sys.modules, "apprise", None)
        [failure] = scheduled_run(shop, notify_urls=urls)
    assert "extra `notify`" in failure
    scheduled_run(shop, notify_urls=urls)
    assert len(listener.heard["/news"]) == 1


def test_a_misspelt_address_is_reported_before_there_is_news(shop):
    [failure] = scheduled_run(shop, notify_urls=("slak://token-123",))
    assert "does not understand" in failure and "token-123" not in failure


def test_a_manual_run_tells_nobody_and_uses_nothing_up(shop, listener, configure):
    configure(
        f'notify_urls = ["json://{listener.address}/news"]\n'
        f'heartbeat_url = "http://{listener.address}/beat"\n'
    )
    shop.break_note()
    shop.now()
    assert not listener.heard
    assert cli("now", "--quiet", "--no-url-checks", cwd=shop.root).returncode == 1
    assert {path: len(bodies) for path, bodies in listener.heard.items()} == {
        "/news": 1,
        "/beat": 1,
    }


def test_a_failed_run_sends_no_heartbeat(shop, listener):
    (shop.root / "CLAUDE.md").write_text("word " * 5_000_000)
    scheduled_run(shop, heartbeat_url=f"http://{listener.address}/beat")
    assert not listener.heard


def test_a_heartbeat_that_fails_is_reported(shop, listener):
    listener.down.add("/beat")
    failures = scheduled_run(shop, heartbeat_url=f"http://{listener.address}/beat")
    assert failures == ["the heartbeat URL answered 500"]


WITHOUT_SOCKETS = """
import os, sys
from verifier.cli.main import main
sys.addaudithook(lambda event, _: event.startswith("socket.") and os._exit(99))
sys.exit(main(sys.argv[1:]))
"""


def test_offline_opens_no_socket_and_keeps_the_news_for_later(shop, listener, configure):
    configure(
        f'notify_urls = ["json://{listener.address}/news"]\n'
        f'heartbeat_url = "http://{listener.address}/beat"\n'
        'allow_hosts = ["127.0.0.1"]\n'
    )
    shop.commit("Link", {"AGENTS.md": f"The guide is at http://{listener.address}/docs/guide.\n"})
    shop.break_note()
    command = [sys.executable, "-c", WITHOUT_SOCKETS, "now", "--quiet", "--offline"]
    done = subprocess.run(command, cwd=shop.root, capture_output=True, text=True)
    assert done.returncode == 1 and "--no-url-checks" in done.stderr
    assert not listener.heard
    cli("now", "--quiet", "--no-url-checks", cwd=shop.root)
    assert listener.heard.keys() == {"/news", "/beat"}


def break_many(shop, count):
    scripts = {f"scripts/nightly/étape_{n}.sh": f"echo {n}\n" for n in range(count)}
    note = "".join(f"- Run `{name}`.\n" for name in scripts)
    shop.commit("Add the steps", scripts | {"AGENTS.md": note})
    shop.commit("Drop the steps, which the pipeline has taken over", dict.fromkeys(scripts))


@pytest.mark.parametrize("is_declared", [True, False])
def test_a_message_is_no_longer_than_the_service_takes(shop, listener, monkeypatch, is_declared):
    if is_declared:
        monkeypatch.setattr("apprise.plugins.custom_json.NotifyJSON.body_maxlen", 2000)
    sizes = []

    def judge(body):
        sizes.append(len((body["title"] + body["message"]).encode()))
        return 400 if sizes[-1] > 2000 else 200

    listener.judge = judge
    break_many(shop, 40)
    assert scheduled_run(shop, notify_urls=(f"json://{listener.address}/news",)) == []
    [body] = listener.heard["/news"]
    listed = body["message"].count("étape_")
    assert listed >= 10 and f"{40 - listed} more in `verify-memory log`" in body["message"]
    assert len(sizes) == (1 if is_declared else 2)


def test_a_message_that_is_refused_for_good_does_not_block_the_next(shop, listener):
    urls = (f"json://{listener.address}/news",)
    listener.judge = lambda body: 400 if "deploy" in body["message"] else 200
    shop.break_note()
    assert scheduled_run(shop, notify_urls=urls)
    assert scheduled_run(shop, notify_urls=urls) == []
    break_many(shop, 1)
    assert scheduled_run(shop, notify_urls=urls) == []
    tally, following = listener.heard["/news"]
    assert tally["message"] == "1 in `verify-memory log`."
    assert "étape_0.sh" in following["message"]


def test_a_kill_while_notifying_repeats_nothing(shop, listener, configure):
    urls = (f"json://{listener.address}/news",)
    configure(f'notify_urls = ["{urls[0]}"]')
    shop.break_note()
    listener.judge = lambda body: (process.kill(), process.wait(), 200)[-1]
    command = [*COMMAND, "now", "--quiet", "--no-url-checks"]
    process = subprocess.Popen(command, cwd=shop.root, stdout=subprocess.DEVNULL)
    assert process.wait(60) != 1
    listener.judge = lambda body: 200
    [warning] = scheduled_run(shop, notify_urls=urls)
    assert "may be missing" in warning and len(listener.heard["/news"]) == 1
    assert scheduled_run(shop, notify_urls=urls) == []

    break_many(shop, 1)
    scheduled_run(shop, notify_urls=urls)
    _, following = listener.heard["/news"]
    assert "deploy" not in following["message"] and "may be missing" in following["message"]


def test_a_service_that_is_slow_to_answer_gets_one_message(shop, listener):
    asked, released = [], threading.Event()
    listener.judge = lambda body: (asked.append(body), released.wait(30), 200)[-1]
    break_many(shop, 12)
    failures = scheduled_run(shop, notify_urls=(f"json://{listener.address}/news?rto=0.5",))
    released.set()
    assert failures and len(asked) == 1


def test_a_timer_tells_of_a_mistake_in_the_repositorys_configuration(shop, listener, configure):
    configure(f'notify_urls = ["json://{listener.address}/news"]')
    shop.now()
    shop.commit("Configure", {".verify-memory.toml": "ignore_notes =\n"})
    assert cli("now", "--quiet", "--no-url-checks", cwd=shop.root).returncode == 2
    [body] = listener.heard["/news"]
    assert "not valid TOML" in body["message"]
