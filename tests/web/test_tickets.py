import json
import time

import pytest

from verifier.kinds.ticket import find as tickets
from verifier.model import Stance
from verifier.repo.repository import Repository


def issue(state, **fields):
    return 200, {}, json.dumps({"state": state, **fields}).encode()


@pytest.fixture
def check(memory, server, repo):
    repo.commit("Add retries (#12)", {"a.py": ""})
    repo.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    memory.configure(github_api_url=server.url)
    with Repository(repo.root) as memory.repository:
        yield lambda text, **options: memory.check(tickets, text, **options)


def test_open_closed_and_merged(check, server):
    server.routes |= {
        "/repos/acme/shop/issues/1": issue("open"),
        "/repos/acme/shop/issues/2": issue("closed", closed_at="2026-03-04T10:00:00Z"),
        "/repos/acme/lib/issues/3": issue(
            "closed", pull_request={"merged_at": "2026-05-06T10:00:00Z"}
        ),
    }
    answers = check(
        "Issue #1 is open. Issue #2 is open. https://github.com/acme/lib/pull/3 is pending. "
        "Blocked on issue #2. Issue #4 is open. PR #2 is open."
    )
    assert [(answer.verdict, answer.message) for answer in answers[:4]] == [
        ("fresh", "is open"),
        ("stale", "was closed on 2026-03-04"),
        ("stale", "was merged on 2026-05-06"),
        ("suspect", "was closed on 2026-03-04"),
    ]
    assert [answer.reason for answer in answers[4:]] == ["not-visible", "foreign"]
    assert len(server.requests) == 4


def test_githubs_answer_wins_over_a_commit_subject(check, memory, server):
    server.routes["/repos/acme/shop/issues/12"] = issue("open")
    assert check("acme/shop#12 is open")[0].verdict == "fresh"
    memory.configure(offline=True)
    assert check("acme/shop#12 is open")[0].reason == "offline"


def test_a_subject_stands_in_where_github_shows_nothing(check, memory, server):
    pull, either = check("PR #12 is open. acme/shop#12 is open.")
    assert (pull.verdict, either.verdict) == ("stale", "suspect")
    server.routes["/repos/acme/shop/issues/12"] = issue(
        "closed", pull_request={"merged_at": "2026-05-06T10:00:00Z"}
    )
    memory.wait(days=2)
    [answer] = check("acme/shop#12 is open")
    assert (answer.verdict, answer.broke_at.subject) == ("stale", "Add retries (#12)")


def test_a_404_is_remembered_and_then_asked_last(check, memory, server, monkeypatch):
    server.routes["/repos/acme/shop/issues/2"] = issue("open")
    for _ in range(2):
        assert check("Issue #1 is open")[0].reason == "not-visible"
    assert len(server.requests) == 1
    memory.wait(hours=1)
    check("Issue #2 is open")
    memory.wait(days=2)
    check("Issues #1, #2 are open")
    assert [request.path[-1] for request in server.requests] == list("1221")
    monkeypatch.setenv("GITHUB_TOKEN", "letmein")
    server.routes["/repos/acme/shop/issues/1"] = issue("open")
    assert check("Issue #1 is open")[0].verdict == "fresh"


def test_410_is_a_deleted_issue_unless_issues_are_switched_off(check, server):
    server.routes |= {
        "/repos/acme/shop/issues/1": (410, {}, b'{"message": "This issue was deleted"}'),
        "/repos/acme/shop/issues/2": (410, {}, b'{"message": "Issues are disabled"}'),
    }
    deleted, off = check("Issues #1, #2 are open")
    assert (deleted.verdict, deleted.message, off.verdict) == ("stale", "was deleted", "unknown")


def test_local_history_shows_a_merge_offline(check, memory, server):
    memory.configure(offline=True)
    merged, other, foreign = check(
        "PR #12 pending. PR #13 pending. acme/lib#12 is open.", stance=Stance.PLAN
    )
    assert (merged.verdict, merged.broke_at.subject) == ("stale", "Add retries (#12)")
    assert other.reason == foreign.reason == "offline"
    assert check("PR #12 pending", stance=Stance.HISTORY)[0].verdict == "suspect"
    assert check("PR #12 pending", stance=Stance.EXAMPLE)[0].verdict == "ignored"
    assert not server.requests


@pytest.mark.parametrize(
    "text",
    [
        "SHOP-4 is open",
        "https://git.acme.io/a/b/issues/4 is open",
        "Upstream PR #12 is open",
        "Our fix in left-pad PR #12 is open",
        "a/..#4 is open",
    ],
)
def test_other_trackers_are_not_asked(check, server, text):
    assert check(text)[0].verdict == "unknown"
    assert not server.requests


def test_an_enterprise_server_is_asked_only_about_its_own(check, memory, server):
    memory.configure(github_api_url=f"{server.url}/api/v3")
    server.routes["/api/v3/repos/a/b/issues/4"] = issue("open")
    answers = check("Issue #4 is open. https://127.0.0.1/a/b/issues/4 is open.")
    assert [answer.reason for answer in answers] == ["other-tracker", "open"]


def test_an_answer_is_reused_for_a_day(check, memory, server):
    server.routes["/repos/acme/shop/issues/1"] = issue("open")
    check("Issue #1 is open")
    server.routes["/repos/acme/shop/issues/1"] = issue("closed")
    assert check("Issue #1 is open")[0].checked_at == memory.now
    memory.wait(hours=25)
    assert check("Issue #1 is open")[0].verdict == "stale"


def test_the_token_follows_a_rename_but_stays_on_its_origin(check, server, serve, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "letmein")
    other = serve()
    server.routes |= {
        "/repos/acme/shop/issues/1": (301, {"Location": "/repositories/7/issues/1"}),
        "/repositories/7/issues/1": issue("open"),
        "/repos/acme/shop/issues/2": (301, {"Location": f"{other.url}/issues/2"}),
    }
    assert [answer.verdict for answer in check("Issues #1, #2 are open")] == ["fresh", "unknown"]
    assert {request.headers["authorization"] for request in server.requests} == {"Bearer letmein"}
    assert not other.requests


@pytest.mark.parametrize(
    ("status", "headers", "reason"),
    [
        (
            403,
            {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": str(int(time.time()) + 3000)},
            "rate-limited",
        ),
        (403, {"Retry-After": "600"}, "rate-limited"),
        (429, {}, "rate-limited"),
        (401, {}, "bad-token"),
    ],
)
def test_nothing_more_is_asked_once_refused(check, server, status, headers, reason):
    server.routes |= {f"/repos/acme/shop/issues/{n}": (status, headers) for n in (1, 2)}
    assert [answer.reason for answer in check("Issues #1, #2 are open")] == [reason] * 2
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "body", [b"<html>", b"[]", b'{"state": 1}', b'{"state": "open", "pull_request": 1}']
)
def test_a_bad_reply_is_unknown(check, server, body):
    server.routes["/repos/acme/shop/issues/1"] = (200, {}, body)
    assert check("Issue #1 is open")[0].reason == "bad-reply"
