import socket

import httpx
import pytest
from web_support import Memory, Server

from verifier.web import network


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """The only DNS that these tests know. No socket may leave loopback."""
    table = {}
    strays = []
    connect = socket.socket.connect

    def resolve(host):
        if host not in table:
            raise socket.gaierror(host)
        return table[host]

    def connect_to_loopback(self, address):
        if address[0] != "127.0.0.1":
            strays.append(address)
            raise OSError("not loopback")
        return connect(self, address)

    monkeypatch.setattr(network, "resolve", resolve)
    monkeypatch.setattr(socket.socket, "connect", connect_to_loopback)
    yield table
    assert not strays


@pytest.fixture
def serve():
    servers = []

    def start(tls=None):
        servers.append(Server(tls))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def memory(tmp_path):
    return Memory(tmp_path.resolve() / "memory")


class Internet:
    """A transport without sockets, on which every name is public unless `names` says otherwise."""

    def __init__(self):
        self.routes = {}
        self.requests = []
        self.connections = []

    async def connect(self, address, port, name, tls):
        self.connections.append(name)

    def answer(self, request):
        self.requests.append(request)
        url = f"{request.url.scheme}://{request.headers['host']}{request.url.raw_path.decode()}"
        route = self.routes.get(url, 404)
        if isinstance(route, Exception):
            raise route
        status, headers = (route, {}) if isinstance(route, int) else route
        return httpx.Response(status, headers=headers, stream=httpx.ByteStream(b""))


@pytest.fixture
def internet(monkeypatch, names):
    fake = Internet()
    monkeypatch.setattr(network, "resolve", lambda host: names.get(host, ["93.184.216.34"]))
    monkeypatch.setattr(network, "open_transport", lambda *_: httpx.MockTransport(fake.answer))
    monkeypatch.setattr(network, "connect", fake.connect)
    return fake
