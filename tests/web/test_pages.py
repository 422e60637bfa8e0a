"""Only pages and health checks are requested. Of other addresses, only the host is tried."""

import ssl

import pytest
import trustme

from verifier.kinds.url import find as urls
from verifier.web.guard import is_listed
from verifier.web.pages import Shape, shape_of

REQUESTED = [
    "@/docs/install",
    "@/docs/api/orders",
    "@/api/docs",
    "@/blog/how-to-reset-a-password",
    "@/files/deploy.pdf",
    "@/healthz",
    "@/docs/webhooks",
    "Verify it with `curl @/health`.",
    "@/api/v1/health",
    "The site runs on @/",
    "The deploy dashboard is @/d/latency?orgId=1",
    "See @/team/onboarding for more.",
    "[Onboarding](@/team/onboarding)",
    "## References\n\n- @/team/onboarding",
    "| Service | Dashboard |\n|---|---|\n| shop | @/shop |",
    "详见 @/team/onboarding",
]
ACTING = [
    "See @/api/seed",
    "See @/db/recreate",
    "[The post](@/posts/unpublish)",
    "See @/cache/bust",
    "See @/setup.html",
    "Just load @/ and it re-creates the demo data.",
    "See @/deploy.php",
    "See @/admin/clearCache",
    "See @/docs/7/delete",
    "See @/docs/../logout",
    "See @/docs/%72ebuild",
    "See @/wiki/Home?action=purge",
    "See @/relay/0?turn=on",
    "See @/webhook/shop",
    "See @/job/shop/build",
    "`curl -X DELETE @/docs/7`",
    "```sh\ncurl -X DELETE \\\n  @/docs/7\n```",
    "Opening @/docs/all empties the bin.",
    "The page @/status wipes the counters.",
    "See @/demo. It drops all tables.",
    "To clear the cache, open @/about",
    "The one-time page is @/guide/7",
    "The heartbeat is @/status",
    "## Dangerous pages\n\n- @/guide/7",
    "See @/docs/7.\n\nCareful with @/docs/7.",
]
UNCLEAR = [
    "It is at @/frobnicate",
    "Details: @/orders/7/ship",
    "[Lights](@/lights/off)",
    "See @/api/orders",
    "See @/api/docs/7",
    "GET @/v2/orders",
    "See @/index.php",
    "```sh\n# see the docs\ncurl @/frobnicate\n```",
    "See @/admin/everything",
    "See @/docs/a?do=7",
    "See @/share/Zq4x7Kp29vLm4",
    "See @/login/abc",
    "The page for sending reminders is @/reminders",
]


@pytest.fixture
def check(memory, server):
    memory.configure(allow_hosts=("127.0.0.1",))
    return lambda text, base=server.url: memory.check(urls, text.replace("@", base))[0]


@pytest.mark.parametrize("text", REQUESTED)
def test_requested(check, server, text):
    check(text)
    assert server.requests


@pytest.mark.parametrize("text", ACTING + UNCLEAR)
def test_only_the_host_is_tried(check, server, text):
    answer = check(text)
    reason = "acts-when-fetched" if text in ACTING else "not-a-page"
    assert (answer.verdict, answer.reason) == ("unknown", reason)
    assert "was not requested; its host answers" in answer.message
    assert not server.requests


@pytest.mark.parametrize(
    ("url", "shape"),
    [
        ("https://docs.acme.io/cli/deploy", Shape.PAGE),
        ("https://docs.acme.io/logout", Shape.ACTION),
        ("https://github.com/acme/deploy/issues/7", Shape.PAGE),
        ("https://api.github.com/repos/acme/shop", Shape.OTHER),
        ("https://hooks.acme.io/", Shape.ACTION),
        ("https://nightly.acme.workers.dev/", Shape.ACTION),
    ],
)
def test_hosts_that_tell(url, shape):
    assert shape_of(url) is shape


@pytest.mark.parametrize("target", ["/api/seed", "/api/orders", "/logout", "/tidy"])
def test_a_redirect_is_held_to_the_same_rule(check, server, target):
    server.routes["/docs/a"] = (302, {"Location": target})
    answer = check("See @/docs/a.\n\nOpening @/tidy deletes the drafts.")
    assert answer.message.startswith("redirects to an address that")
    assert server.asked == ["HEAD /docs/a"]


def test_a_host_that_stays_away_becomes_suspect(check, memory, server, serve, names):
    names["jobs.internal"] = ["127.0.0.1"]
    memory.configure(allow_hosts=("127.0.0.1", "jobs.internal"))
    jobs = serve()
    text = f"http://jobs.internal:{jobs.port}/api/seed and @/api/orders"
    assert check(text).checked_at is None
    jobs.stop()
    assert check(text).checked_at == memory.now
    verdicts = []
    for _ in range(3):
        memory.wait(hours=25)
        verdicts.append(check(text).verdict)
    assert verdicts == ["unknown", "unknown", "suspect"]


def test_a_host_must_show_its_certificate(check, memory, serve, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = serve(tls)
    text = f"https://127.0.0.1:{server.port}/api/seed"
    assert check(text).reason == "certificate"
    memory.configure(ca_bundle=tmp_path / "ca.pem")
    assert "its host answers" in check(text).message
    assert not server.requests


def test_a_host_that_resolves_to_a_private_address_is_not_tried(memory, internet, names):
    names["jobs.acme.io"] = ["127.0.0.1"]
    assert memory.check(urls, "https://jobs.acme.io/api/seed")[0].reason == "private-host"
    assert not internet.connections


@pytest.mark.parametrize(
    ("pattern", "url", "listed"),
    [
        ("acme.io/api/*", "https://acme.io/api/a?b=1", True),
        ("https://acme.io/a?b=[1]", "https://acme.io/a?b=[1]", True),
        ("https://acme.io/a", "http://acme.io/a", False),
        ("*.acme.io/*", "https://other.io/x.acme.io/a", False),
        ("acme.io/api/*", "https://acme.io/api/%2e%2e/seed", False),
        ("acme.io", "https://acme.io/seed", False),
    ],
)
def test_what_a_pattern_lists(pattern, url, listed):
    assert is_listed(url, [pattern]) is listed
