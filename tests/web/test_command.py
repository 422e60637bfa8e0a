"""The checks beyond the repository, through the real command."""

import json
import os

from support import cli

from verifier.cli.main import main

KEY = "q7Lm2Zx9Rt4Vb8Nc1Kd5"


def run(repo, *args, **options):
    done = cli("now", "--format", "json", *args, cwd=repo.root, **options)
    assert done.returncode in (0, 1), done.stderr
    return done, json.loads(done.stdout)["claims"]


def test_a_private_host_is_asked_once_allowed_and_success_is_remembered(repo, server):
    server.routes["/intro"] = 200
    repo.commit(
        "Start", {"CLAUDE.md": f"- Docs: {server.url}/intro\n- Runbook: {server.url}/outages\n"}
    )
    _, claims = run(repo)
    assert [claim["reason"] for claim in claims] == ["private-host"] * 2
    assert not server.requests
    for _ in range(2):
        done, claims = run(repo, "--allow-host", "127.0.0.1")
        assert [claim["verdict"] for claim in claims] == ["fresh", "stale"]
        assert done.returncode == 1
    assert server.asked.count("HEAD /intro") == 1


def test_only_the_user_can_list_more_urls(repo, server, tmp_path):
    server.routes["/api/orders"] = 200
    repo.commit("Start", {"CLAUDE.md": f"Orders are at {server.url}/api/orders\n"})
    listing = 'request_urls = ["127.0.0.1/api/*"]\n'
    [claim] = run(repo, "--allow-host", "127.0.0.1")[1]
    assert (claim["reason"], "its host answers" in claim["message"]) == ("not-a-page", True)
    repo.write({".verify-memory.toml": listing})
    refused = cli("now", "--allow-host", "127.0.0.1", cwd=repo.root)
    assert refused.returncode == 2
    assert "request_urls" in refused.stderr
    assert not server.requests
    config = (repo.root / ".verify-memory.toml").rename(tmp_path / "config.toml")
    assert run(repo, "--allow-host", "127.0.0.1", "--config", config)[1][0]["verdict"] == "fresh"


def test_passing_the_url_limit_is_an_error_until_all_are_checked(repo, server, monkeypatch, capsys):
    server.routes |= {"/docs/a": 200, "/docs/b": 200}
    repo.commit("Start", {"CLAUDE.md": f"{server.url}/docs/a and {server.url}/docs/b\n"})
    monkeypatch.setattr("verifier.kinds.url.observe.MAX_URLS_PER_RUN", 1)
    monkeypatch.chdir(repo.root)
    assert main(["now", "--allow-host", "127.0.0.1"]) == 3
    assert "were not checked" in "".join(capsys.readouterr())
    assert main(["now", "--allow-host", "127.0.0.1"]) == 0
    assert sorted(server.asked) == ["HEAD /docs/a", "HEAD /docs/b"]


def test_offline_asks_nothing_and_loads_no_http_library(repo, server):
    repo.commit("Start", {"CLAUDE.md": f"Docs: {server.url}/a. Issue #4 is open.\n"})
    env = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    done, claims = run(repo, "--offline", "--allow-host", "127.0.0.1", env=env)
    assert [(claim["kind"], claim["verdict"]) for claim in claims] == [
        ("url", "unknown"),
        ("ticket", "unknown"),
    ]
    assert "verifier.web.guard" in done.stderr
    assert "httpx" not in done.stderr
    assert not server.requests


def test_no_secret_reaches_the_output_the_state_or_the_cache(repo, server, home):
    server.routes["/docs/file"] = (301, {"Location": f"/signed?signature={KEY}"})
    lines = [
        f"- Board: http://ann:{KEY}@127.0.0.1:{server.port}/board",
        f"- Feed: `{server.url}/feed?token={KEY}` and {server.url}/docs/file",
        f"- Alerts: [chat]({server.url}/hooks/{KEY})",
    ]
    repo.commit("Start", {"CLAUDE.md": "\n".join(lines)})
    done, claims = run(repo, "--allow-host", "127.0.0.1")
    assert [claim["reason"] for claim in claims] == ["carries-secret"] * 4
    assert server.asked == ["HEAD /docs/file"]
    stored = [path for path in home.rglob("*") if path.is_file()]
    assert stored
    assert [path.name for path in stored if KEY.encode() in path.read_bytes()] == []
    assert KEY not in done.stdout + done.stderr


def test_what_was_seen_and_is_gone(repo, home):
    script = home / "bin" / "deploy.sh"
    script.parent.mkdir()
    script.touch()
    note = "Deploy with `~/bin/deploy.sh`.\n\nSee [[release]].\n\nWe are migrating by 2020-08-01.\n"
    repo.commit("Start", {"CLAUDE.md": note, ".claude/memory/release.md": "Tag it.\n"})
    assert [claim["verdict"] for claim in run(repo, "--offline")[1]] == [
        "fresh",
        "fresh",
        "suspect",
    ]
    script.unlink()
    (repo.root / ".claude/memory/release.md").unlink()
    assert [claim["verdict"] for claim in run(repo, "--offline")[1]] == [
        "stale",
        "stale",
        "suspect",
    ]
