"""What is never requested. The resolver and transport are injected, so no socket is opened."""

import httpx
import pytest

from verifier.kinds.url import find as urls

KEY = "q7Lm2Zx9Rt4Vb8Nc1Kd5"
REFUSED = {
    "https://ann:hunter22@acme.io/a": "carries-secret",
    "https://ann@acme.io/a": "carries-secret",
    f"https://acme.io/a?token={KEY}": "carries-secret",
    f"https://acme.io/a?%74oken={KEY}": "carries-secret",
    f"https://hooks.slack.com/services/T1/B2/{KEY}": "carries-secret",
    "https://acme.io/users/{id}": "placeholder",
    "https://acme.io/users/:id": "placeholder",
    "https://$HOST/a": "placeholder",
    "https://acme.io:port/a": "placeholder",
    "https://acme.io/d/xxx": "placeholder",
    "https://acme.io/a/...": "placeholder",
    "https://your-app.acme.io/a": "placeholder",
    "https://api.example.com/a": "example-host",
    "ftp://acme.io/a": "other-scheme",
    "https://acme.io:99999/a": "invalid-url",
    "http://localhost:3000/a": "private-host",
    "http://wiki/a": "private-host",
    "grafana.internal/d/latency": "private-host",
    "http://10.1.2.3/a": "private-host",
    "http://169.254.7.7/a": "private-host",
    "http://[::1]/a": "private-host",
    "http://[::ffff:10.1.2.3]/a": "private-host",
}


@pytest.fixture
def check(memory, internet):
    memory.configure(request_urls=("acme.io/*", "*.acme.io/*", "*.internal/*", "localhost/*"))
    return lambda text: memory.check(urls, text)[0]


@pytest.mark.parametrize(("address", "reason"), REFUSED.items())
def test_refused_in_a_note(check, internet, memory, address, reason):
    answer = check(f"See `{address}`")
    assert answer.reason == reason
    assert answer.verdict in ("unknown", "ignored")
    assert not internet.requests and not internet.connections
    assert KEY not in repr((answer, memory.recall))


@pytest.mark.parametrize("address", [address for address in REFUSED if "://" in address])
def test_refused_as_a_redirect(check, internet, memory, address):
    internet.routes["https://acme.io/start"] = (301, {"Location": address})
    answer = check("https://acme.io/start")
    assert answer.verdict == "unknown"
    assert len(internet.requests) == 1
    assert KEY not in repr((answer, memory.recall))


@pytest.mark.parametrize(
    "addresses",
    [
        ["127.0.0.1"],
        ["93.184.216.34", "192.168.0.9"],
        ["100.64.0.1"],
        ["fd00::1"],
        ["64:ff9b::a00:1"],
    ],
)
def test_a_public_name_for_a_private_address(check, internet, memory, names, addresses):
    names["wiki.acme.io"] = addresses
    assert check("https://wiki.acme.io/a").reason == "private-host"
    assert not internet.requests
    memory.configure(allow_hosts=("WIKI.acme.io",))
    assert check("https://wiki.acme.io/a").verdict == "stale"


def test_allowing_one_port_allows_no_other(check, memory):
    memory.configure(allow_hosts=("localhost:3000",))
    assert check("http://localhost:3000/a").reason == "not-found"
    assert check("http://localhost:3001/a").reason == "private-host"


def test_the_request_goes_to_the_vetted_address(check, internet):
    check("https://acme.io/a")
    request = internet.requests[0]
    assert request.url.host == "93.184.216.34"
    assert request.headers["host"] == request.extensions["sni_hostname"] == "acme.io"


def test_a_header_never_crosses_the_internet_unencrypted(check, internet, memory, monkeypatch):
    monkeypatch.setenv("WIKI_AUTH", KEY)
    memory.configure(host_headers={"acme.io": {"X-Key": "WIKI_AUTH"}})
    internet.routes["https://acme.io/a"] = (302, {"Location": "http://acme.io/b"})
    check("https://acme.io/a")
    assert [request.headers.get("x-key") for request in internet.requests] == [KEY, None, None]


def test_a_bare_internal_address_may_lack_tls(check, internet, memory):
    memory.configure(allow_hosts=("grafana.internal",))
    internet.routes["https://grafana.internal/d/a"] = httpx.ConnectError("refused")
    internet.routes["http://grafana.internal/d/a"] = 200
    assert check("grafana.internal/d/a").verdict == "fresh"
    memory.wait(days=2)
    assert check("https://grafana.internal/d/a").reason == "no-connection"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("https://github.com/acme/private", "unknown"),
        ("`golang.org/x/acme/pkg`", "unknown"),
        ("import `acme.io/shop/cart`", "unknown"),
        ("`registry.acme.io/shop:1.2`", "unknown"),
        ("https://api.acme.io/orders", "unknown"),
        ("[acme.io/guide](https://acme.io/guide/)", "ignored"),
        ("GET https://api.acme.io/orders", "stale"),
        ("https://docs.acme.io/api/webhooks", "stale"),
        ("https://acme.io/blog/secure-your-app", "stale"),
        ("https://acme.io/wiki/Special:Search", "stale"),
        ("The dashboard is `acme.io/d/latency`", "stale"),
    ],
)
def test_what_a_404_proves(check, text, verdict):
    assert check(text).verdict == verdict
