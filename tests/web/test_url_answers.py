"""What a server's answer proves, against real servers on loopback."""

import asyncio
import ssl
import time
from itertools import pairwise

import pytest
import trustme

from verifier.kinds.url import find as urls
from verifier.kinds.url import observe as url
from verifier.model import Stance, UsageError


@pytest.fixture
def check(memory, names):
    names.update({"a.internal": ["127.0.0.1"], "b.internal": ["127.0.0.1"]})
    memory.configure(
        allow_hosts=("127.0.0.1", "*.internal"), request_urls=("127.0.0.1/*", "*.internal/*")
    )
    return lambda text, **options: memory.check(urls, text, **options)


def verdicts(answers):
    return [answer.verdict for answer in answers]


@pytest.mark.parametrize(
    ("status", "verdict", "methods"),
    [
        (200, "fresh", ["HEAD"]),
        (404, "stale", ["HEAD", "GET"]),
        (410, "stale", ["HEAD", "GET"]),
        (429, "unknown", ["HEAD"]),
        *((status, "unknown", ["HEAD", "GET"]) for status in (401, 403, 405, 500, 503, 999)),
    ],
)
def test_status(check, server, status, verdict, methods):
    server.routes["/page"] = status
    assert verdicts(check(f"See {server.url}/page")) == [verdict]
    assert [request.method for request in server.requests] == methods


@pytest.mark.parametrize("head", [404, 405, None])
def test_get_decides_when_head_fails_and_its_body_is_not_awaited(check, server, head):
    endless = (200, {"Content-Length": str(10**12)})
    server.routes["/page"] = lambda request: head if request.command == "HEAD" else endless
    assert verdicts(check(f"{server.url}/page")) == ["fresh"]


@pytest.mark.parametrize(
    "text",
    ["{}/api/v1", "Base URL: {}/shop", "POST {}/events", "`curl {}/events -d x=1`", "`{}`"],
)
def test_404_of_an_api_is_stale_only_if_it_once_answered(check, memory, server, text):
    text = text.format(server.url)
    assert verdicts(check(text)) == ["unknown"]
    server.routes[server.requests[0].path] = 200
    assert verdicts(check(text)) == ["fresh"]
    server.routes.clear()
    memory.wait(days=2)
    assert verdicts(check(text)) == verdicts(check(text)) == ["stale"]


def test_success_is_cached_for_a_day_and_failure_never(check, memory, server):
    server.routes["/up"] = 200
    text = f"{server.url}/up#a {server.url}/up#b {server.url}/down"
    first = memory.now
    check(text)
    memory.wait(hours=23)
    assert check(text)[0].checked_at == first
    assert (server.asked.count("HEAD /up"), server.asked.count("HEAD /down")) == (1, 2)
    memory.wait(hours=2)
    assert check(text)[0].checked_at is None
    assert server.asked.count("HEAD /up") == 2


def test_stance_limits_the_verdict_and_the_requests(check, server):
    for stance in (Stance.HISTORY, Stance.EXAMPLE, Stance.PLAN, Stance.PROHIBITION):
        assert verdicts(check(f"{server.url}/a", stance=stance)) == ["ignored"]
    assert verdicts(check(f"{server.url}/a", stance=Stance.FOREIGN)) == ["unknown"]
    assert verdicts(check(f"{server.url}/a returns 404")) == ["ignored"]
    assert not server.requests
    assert verdicts(check(f"{server.url}/a", stance=Stance.DOUBTFUL)) == ["suspect"]


def test_only_permanent_redirects_are_suggested(check, server):
    server.routes |= {
        "/old": (301, {"Location": "/new"}),
        "/new": (302, {"Location": "/today"}),
        "/today": 200,
    }
    old, new = check(f"{server.url}/old#part {server.url}/new")
    assert (old.verdict, old.suggestion) == ("fresh", f"{server.url}/new#part")
    assert (new.verdict, new.suggestion) == ("fresh", None)
    assert check(f"{server.url}/old#part")[0].suggestion == old.suggestion


@pytest.mark.parametrize(
    ("location", "verdict", "reason"),
    [
        ("/users/sign_in?next=/a", "unknown", "login"),
        ("/guide/a", "unknown", "redirect-loop"),
        ("http://[bad", "unknown", "invalid-url"),
        ("file:///etc/hosts", "unknown", "invalid-url"),
        ("/missing", "stale", "not-found"),
        ("/", "suspect", "front-page"),
    ],
)
def test_where_a_redirect_leads(check, server, location, verdict, reason):
    server.routes |= {"/guide/a": (301, {"Location": location}), "/": 200}
    [answer] = check(f"{server.url}/guide/a")
    assert (answer.verdict, answer.reason) == (verdict, reason)


def test_an_outage_becomes_suspect_after_three_runs_over_a_day(check, memory, server):
    server.routes |= {"/down": 503, "/up": 200}
    memory.configure(url_cache_hours=0)
    down, up = f"http://a.internal:{server.port}/down", f"http://b.internal:{server.port}/up"

    def after(hours, text):
        memory.wait(hours=hours)
        return check(text)[0].verdict

    assert [after(24, down) for _ in range(4)] == ["unknown"] * 4  # we may be the ones offline
    assert [after(1, f"{down} {up}") for _ in range(4)] == ["unknown"] * 4
    assert after(21, f"{down} {up}") == "suspect"
    assert after(1, down) == "suspect"
    server.routes["/down"] = 200
    assert after(1, down) == "fresh"
    server.routes["/down"] = 503
    assert [after(48, f"{down} {up}") for _ in range(3)] == ["unknown", "unknown", "suspect"]


def test_failures_to_connect_are_told_apart(check, serve):
    closed = serve()
    closed.stop()
    answers = check(f"{closed.url}/a http://nowhere.internal/a")
    assert [answer.reason for answer in answers] == ["no-connection", "no-such-host"]
    assert verdicts(answers) == ["unknown"] * 2


def test_one_host_is_paced_while_others_go_ahead(check, memory, serve):
    memory.configure(url_interval_seconds=0.2)
    servers = {"a.internal": serve(), "b.internal": serve()}
    check(" ".join(f"{h}:{s.port}/{page}" for h, s in servers.items() for page in "xy"))
    for server in servers.values():
        assert len(server.requests) == 4
        assert all(b.time - a.time >= 0.19 for a, b in pairwise(server.requests))
    a, b = (server.requests for server in servers.values())
    assert b[0].time < a[-1].time and a[0].time < b[-1].time


def test_a_short_retry_after_is_waited_for(check, server):
    replies = iter([(429, {"Retry-After": "1"}), 200])
    server.routes["/a"] = lambda _: next(replies)
    assert verdicts(check(f"{server.url}/a")) == ["fresh"]
    assert server.requests[1].time - server.requests[0].time >= 0.99


@pytest.mark.parametrize("wait", ["7200", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_holds_across_runs(check, memory, server, wait):
    server.routes |= dict.fromkeys(("/a", "/b"), (503, {"Retry-After": wait}))
    text = f"{server.url}/a {server.url}/b"
    assert verdicts(check(text)) == ["unknown"] * 2
    server.routes |= {"/a": 200, "/b": 200}
    memory.wait(hours=1)
    assert verdicts(check(text)) == ["unknown"] * 2
    assert len(server.requests) == 1
    memory.wait(hours=24)
    assert verdicts(check(text)) == ["fresh"] * 2


def trickle(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\n")
    for _ in range(100):
        request.wfile.write(b"X-Slow: 1\r\n")
        time.sleep(0.05)


def test_a_trickling_reply_times_out(check, memory, server):
    server.routes["/slow"] = trickle
    memory.configure(url_timeout_seconds=0.3)
    assert check(f"{server.url}/slow")[0].reason == "timeout"


def test_the_deadline_keeps_what_was_answered(check, memory, server):
    server.routes |= dict.fromkeys(
        ("/a", "/b", "/c"), lambda request: trickle(request) if server.requests[1:] else 200
    )
    memory.configure(url_deadline_seconds=1)
    answers = check(f"{server.url}/a {server.url}/b {server.url}/c")
    assert sorted(answer.reason for answer in answers) == ["answers", "deadline", "deadline"]


@pytest.mark.parametrize(("has_record", "runs"), [(True, 2), (False, 40)])
def test_urls_past_the_limit_get_their_turn(check, memory, server, monkeypatch, has_record, runs):
    monkeypatch.setattr(url, "MAX_URLS_PER_RUN", 2)
    text = " ".join(f"{server.url}/{page}" for page in "abc")
    waiting = {0, 1, 2}
    for _ in range(runs):
        reasons = [answer.reason for answer in check(text)]
        assert sorted(reasons) == ["not-found", "not-found", "too-many-urls"]
        waiting &= {reasons.index("too-many-urls")}
        if not waiting:
            break
        memory.wait(hours=1)
        if not has_record:
            memory.recall.observations.clear()
    assert not waiting


def test_a_header_goes_to_its_host_alone_and_no_cookie_goes_back(check, memory, serve, monkeypatch):
    a, b = serve(), serve()
    a.routes["/x"] = (302, {"Location": "/y", "Set-Cookie": "s=1"})
    a.routes["/y"] = (302, {"Location": f"http://b.internal:{b.port}/z"})
    b.routes["/z"] = 200
    memory.configure(host_headers={"a.internal": {"Authorization": "WIKI_AUTH"}})
    text = f"http://a.internal:{a.port}/x"
    assert check(text)[0].reason == "missing-header"
    monkeypatch.setenv("WIKI_AUTH", "Bearer letmein")
    assert verdicts(check(text)) == ["fresh"]
    assert [request.headers["authorization"] for request in a.requests] == ["Bearer letmein"] * 2
    assert "cookie" not in a.requests[1].headers
    assert "authorization" not in b.requests[0].headers


@pytest.mark.parametrize("how", ["setting", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_company_ca_is_trusted_for_the_right_name(
    check, memory, serve, tmp_path, monkeypatch, how
):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("a.internal").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = serve(tls)
    server.routes["/x"] = 200
    text = f"https://a.internal:{server.port}/x https://b.internal:{server.port}/x"
    assert [answer.reason for answer in check(text)] == ["certificate"] * 2
    if how == "setting":
        memory.configure(ca_bundle=tmp_path / "ca.pem")
    else:
        monkeypatch.setenv(how, str(tmp_path / "ca.pem"))
    assert [answer.reason for answer in check(text)] == ["answers", "certificate"]


def test_an_unreadable_ca_bundle_is_named(check, memory, server, tmp_path):
    memory.configure(ca_bundle=tmp_path / "absent.pem")
    with pytest.raises(UsageError, match=r"absent\.pem"):
        check(f"https://a.internal:{server.port}/x")


def test_proxy_variables(check, serve, monkeypatch):
    proxy, direct = serve(), serve()
    proxy.routes |= {"http://far.internal/a": 200, "far.internal:443": 403}
    direct.routes["/b"] = 200
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("https_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "a.internal")
    answers = check(
        f"http://far.internal/a https://far.internal/a a.internal:{direct.port}/b {direct.url}/b"
    )
    assert [answer.reason for answer in answers] == ["answers", "proxy", "answers", "answers"]
    assert proxy.asked == ["HEAD http://far.internal/a", "CONNECT far.internal:443"]


def test_it_works_inside_a_running_event_loop(check, server):
    async def caller():
        return check(f"{server.url}/a")

    assert verdicts(asyncio.run(caller())) == ["stale"]
