from verifier.settings import Settings
from verifier.web.heartbeat import ping


def test_a_good_run_pings_and_a_failed_one_stays_silent(server):
    server.routes["/ping/k3y"] = 200
    settings = Settings(heartbeat_url=f"http://ann:pw@127.0.0.1:{server.port}/ping/k3y")
    assert ping(settings, ok=False) is None
    assert ping(Settings(), ok=True) is None
    assert not server.requests
    assert ping(settings, ok=True) is None
    assert server.asked == ["GET /ping/k3y"]
    assert server.requests[0].headers["authorization"] == "Basic YW5uOnB3"


def test_errors_are_returned_without_the_url(server, serve):
    closed = serve()
    closed.stop()
    errors = [
        ping(Settings(heartbeat_url=f"{base}/k3y"), ok=True)
        for base in (server.url, closed.url, "http://[", "monitor")
    ]
    assert errors == [
        "the heartbeat URL answered 404",
        "the heartbeat URL does not accept connections",
        *["the heartbeat URL is not a valid address"] * 2,
    ]
