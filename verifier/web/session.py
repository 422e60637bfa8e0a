"""Single requests: vetted, paced per host, and bounded in time."""

from __future__ import annotations

import asyncio
import ssl
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from time import monotonic
from urllib.parse import urlsplit

import httpx

from verifier.settings import Settings
from verifier.version import __version__
from verifier.web import guard, network

_HOSTS_AT_ONCE = 64
_LONGEST_WAIT = 30  # seconds; a longer Retry-After is left to a later run
_LONGEST_PAUSE = 86_400
_CONNECTION_ATTEMPTS = 2  # then a host's other URLs share the failure
_ADDRESSES_TRIED = 4
_HEADERS = {
    "User-Agent": f"verify-memory/{__version__} (link check)",
    "Accept": "*/*",
    "Accept-Encoding": "identity",
}


class NoReplyError(Exception):
    """Its message is always ours: a library's may quote a header or a URL."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        self.message = message


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]  # names in lower case
    body: bytes = b""


@dataclass(slots=True)
class _Host:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    next_request: float = 0
    paused_until: float = 0
    addresses: list[str] | None = None
    failures: dict[int, list[NoReplyError]] = field(default_factory=dict)  # in a row, by port


class Session:
    """Lives in one event loop. `pauses` are the seconds for which hosts want to be left alone."""

    def __init__(self, settings: Settings, pauses: Mapping[str, float] | None = None) -> None:
        self._settings = settings
        self._deadline = monotonic() + settings.url_deadline_seconds
        self._hosts: defaultdict[str, _Host] = defaultdict(_Host)
        self._slots = asyncio.Semaphore(_HOSTS_AT_ONCE)
        self._transports: dict[tuple[str | None, bool], httpx.AsyncBaseTransport] = {}
        for name, seconds in (pauses or {}).items():
            self.pause(name, seconds)

    @property
    def pauses(self) -> dict[str, float]:
        now = monotonic()
        return {n: h.paused_until - now for n, h in self._hosts.items() if h.paused_until > now}

    def pause(self, name: str, seconds: float) -> None:
        host = self._hosts[name]
        host.paused_until = max(host.paused_until, monotonic() + min(seconds, _LONGEST_PAUSE))

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    async def request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        *,
        private_ok: bool,
        body_limit: int = 0,
    ) -> Reply:
        """One request, repeated once if the host asks for a short wait. Follows no redirect."""
        target, name, port = _parsed(url)
        try:
            request = httpx.Request(method, target, headers={**_HEADERS, **headers})
        except ValueError:
            raise NoReplyError("missing-header", "needs a header that cannot be sent") from None
        async with self._turn(name):
            for _ in range(2):
                reply = await self._paced(request, name, port, private_ok, body_limit)
                wait = _retry_after(reply)
                if wait is None:
                    break
                self.pause(name, wait)
                if not self._can_wait(self._hosts[name]):
                    break
            return reply

    async def reach(self, url: str, *, private_ok: bool) -> None:
        """Connects to the URL's host and sends no request: even `/` may run someone's function."""
        target, name, port = _parsed(url)
        if network.proxy_for(target.scheme, name, port):
            raise NoReplyError("proxy", "is behind a proxy")
        seconds = self._settings.url_timeout_seconds
        async with self._turn(name), self._slots:
            tls = self._certificates if target.scheme == "https" else None
            for address in _routes(await self._vetted(name, target, private_ok, is_proxied=False)):
                try:
                    async with asyncio.timeout(seconds):
                        return await network.connect(address, port, target.raw_host.decode(), tls)
                except ssl.SSLCertVerificationError:
                    raise NoReplyError("certificate", "has an untrusted certificate") from None
                except OSError:
                    continue
        raise NoReplyError("no-connection", "does not accept connections")

    @asynccontextmanager
    async def _turn(self, name: str) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._deadline - monotonic()), self._hosts[name].turn:
                yield
        except TimeoutError:
            raise NoReplyError("deadline", "was not reached before the run's deadline") from None

    def _can_wait(self, host: _Host) -> bool:
        return host.paused_until < min(monotonic() + _LONGEST_WAIT, self._deadline)

    async def _paced(
        self, request: httpx.Request, name: str, port: int, private_ok: bool, body_limit: int
    ) -> Reply:
        host = self._hosts[name]
        if host.paused_until > monotonic() and not self._can_wait(host):
            raise NoReplyError("rate-limited", f"was not requested: {name} asked for a pause")
        failures = host.failures.setdefault(port, [])
        if len(failures) >= _CONNECTION_ATTEMPTS:
            raise NoReplyError(failures[-1].reason, failures[-1].message)
        await asyncio.sleep(max(host.next_request, host.paused_until) - monotonic())
        async with self._slots:
            proxy = network.proxy_for(request.url.scheme, name, port)
            addresses = await self._vetted(name, request.url, private_ok, bool(proxy))
            try:
                reply = await self._send(request, addresses, proxy, body_limit)
            except NoReplyError as error:
                if error.reason in ("no-connection", "certificate"):
                    failures.append(error)
                raise
            finally:
                host.next_request = monotonic() + self._settings.url_interval_seconds
        failures.clear()
        return reply

    async def _vetted(
        self, name: str, url: httpx.URL, private_ok: bool, is_proxied: bool
    ) -> list[str]:
        host = self._hosts[name]
        if guard.is_address(name):
            host.addresses = [name]
        elif host.addresses is None:
            encoded = url.raw_host.decode("ascii")
            try:
                async with asyncio.timeout(self._settings.url_timeout_seconds):
                    host.addresses = await network.in_background(lambda: network.resolve(encoded))
            except (OSError, UnicodeError):
                host.addresses = []
        if not private_ok and not all(map(guard.is_public, host.addresses)):
            raise NoReplyError(*guard.private_host(name))
        # Behind a proxy, often only the proxy can resolve outside names.
        if not host.addresses and not is_proxied:
            raise NoReplyError("no-such-host", "has a host name that does not resolve")
        return host.addresses

    async def _send(
        self, request: httpx.Request, addresses: list[str], proxy: str | None, body_limit: int
    ) -> Reply:
        transport = self._transport(proxy, request.url.scheme == "https")
        seconds = self._settings.url_timeout_seconds
        attempts = [request] if proxy else [_pinned(request, each) for each in _routes(addresses)]
        for attempt in attempts:
            attempt.extensions["timeout"] = {"connect": seconds * 0.8}
            try:
                # httpx times each read alone, which a trickling reply would outlast.
                async with asyncio.timeout(seconds):
                    return await _exchange(transport, attempt, body_limit)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                if _is_certificate_error(error):
                    raise NoReplyError("certificate", "has an untrusted certificate") from None
                if proxy:
                    raise NoReplyError("proxy", "could not be reached through the proxy") from None
            except (TimeoutError, httpx.TimeoutException):
                raise NoReplyError("timeout", f"did not answer within {seconds:g} s") from None
            except (httpx.HTTPError, OSError, ValueError):
                raise NoReplyError("bad-reply", "gave no valid answer") from None
        raise NoReplyError("no-connection", "does not accept connections")

    @cached_property
    def _certificates(self) -> ssl.SSLContext:
        return network.certificates(self._settings.ca_bundle)

    def _transport(self, proxy: str | None, is_tls: bool) -> httpx.AsyncBaseTransport:
        if (proxy, is_tls) not in self._transports:
            # Loading the authorities takes longer than a plain request.
            context = (
                self._certificates if is_tls or proxy else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            )
            try:
                self._transports[proxy, is_tls] = network.open_transport(proxy, context)
            except (ImportError, ValueError, httpx.InvalidURL):
                raise NoReplyError("proxy", "needs a proxy whose setting cannot be used") from None
        return self._transports[proxy, is_tls]


def _parsed(url: str) -> tuple[httpx.URL, str, int]:
    try:
        return httpx.URL(url).copy_with(fragment=None), *guard.host_and_port(urlsplit(url))
    except (httpx.InvalidURL, ValueError):
        raise NoReplyError("invalid-url", "is not a valid address") from None


def _routes(addresses: list[str]) -> list[str]:
    """IPv4 first: a broken IPv6 route is common, and costs a whole time-out."""
    return sorted(addresses, key=lambda address: ":" in address)[:_ADDRESSES_TRIED]


def _pinned(request: httpx.Request, address: str) -> httpx.Request:
    """Connects to the address that was vetted, whatever the name resolves to next."""
    return httpx.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        extensions={"sni_hostname": request.url.raw_host.decode("ascii")},
    )


async def _exchange(
    transport: httpx.AsyncBaseTransport, request: httpx.Request, body_limit: int
) -> Reply:
    response = await transport.handle_async_request(request)
    body = bytearray()
    try:
        if body_limit:
            async for chunk in response.aiter_raw():
                body += chunk
                if len(body) > body_limit:
                    break
    finally:
        await response.aclose()
    return Reply(response.status_code, dict(response.headers), bytes(body))


def _is_certificate_error(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None


def _retry_after(reply: Reply) -> float | None:
    value = reply.headers.get("retry-after", "").strip()
    if reply.status not in (403, 429, 503) or not value:
        return None
    if value.isdecimal():
        return float(value)
    try:
        moment = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return max(0, (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
