"""Name resolution, proxies and certificates: how a request leaves this machine."""

from __future__ import annotations

import asyncio
import os
import socket
import ssl
import threading
import urllib.request
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import httpx

from verifier.model import UsageError
from verifier.web import guard

T = TypeVar("T")


def resolve(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def proxy_for(scheme: str, host: str, port: int) -> str | None:
    proxies = urllib.request.getproxies()
    proxy = proxies.get(scheme) or proxies.get("all")
    # A proxy's loopback is not ours.
    if not proxy or guard.is_loopback(host) or urllib.request.proxy_bypass(f"{host}:{port}"):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def certificates(ca_bundle: Path | None) -> ssl.SSLContext:
    """The system's authorities and the usual public ones, plus the company's."""
    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()  # reads SSL_CERT_FILE and SSL_CERT_DIR
    for variable in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        if not ca_bundle and os.path.exists(os.environ.get(variable, "")):
            ca_bundle = Path(os.environ[variable])
    try:
        if ca_bundle and ca_bundle.is_dir():
            context.load_verify_locations(capath=ca_bundle)
        elif ca_bundle:
            context.load_verify_locations(cafile=ca_bundle)
    except OSError as error:
        raise UsageError(f"cannot read the CA bundle {ca_bundle}: {error.strerror}") from error
    return context


def open_transport(proxy: str | None, context: ssl.SSLContext) -> httpx.AsyncBaseTransport:
    """A bare transport, as a client would replay cookies and log whole URLs.

    Nothing is kept alive: requests go to addresses, so a pooled connection would be reused for
    another name on that address without a look at its certificate.
    """
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    if proxy and proxy.startswith("https:"):
        through = httpx.Proxy(proxy, ssl_context=context)
        return httpx.AsyncHTTPTransport(verify=context, limits=limits, proxy=through)
    return httpx.AsyncHTTPTransport(verify=context, limits=limits, proxy=proxy)


async def connect(address: str, port: int, name: str, tls: ssl.SSLContext | None) -> None:
    """Opens a connection and closes it. No request is sent."""
    _, writer = await asyncio.open_connection(
        address, port, ssl=tls, server_hostname=name if tls else None
    )
    writer.transport.abort()


async def in_background(call: Callable[[], T]) -> T:
    """Runs on a daemon thread, so that a hanging resolver cannot outlast the deadline."""
    future: Future[T] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(future)


def run(work: Coroutine[Any, Any, T]) -> T:
    """Also works when the caller of the Python API has an event loop of its own."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, work).result()
    return asyncio.run(work)
