import sys

from support import cli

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
