"""Asks whether URLs answer: HEAD, then GET, through vetted redirects, reading no body."""

from __future__ import annotations

import asyncio
import os
import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urljoin, urlsplit

from verifier.settings import Settings
from verifier.web import guard, network
from verifier.web.session import NoReplyError, Reply, Session

_MAX_REDIRECTS = 10
_THROTTLED_REPLIES = 5  # without Retry-After; then the host is left alone
_THROTTLED_PAUSE = 600  # seconds
_PERMANENT = (301, 308)
_REDIRECTS = (*_PERMANENT, 302, 303, 307)
_LOGIN = re.compile(
    r"^(?:login|signin|sso|auth|accounts|idp)\.|\.(?:okta|auth0|cloudflareaccess|onelogin)\.com/"
    r"|/(?:log[-_]?[io]n|sign[-_]?in|servicelogin|sso|saml2?|oauth2?|oidc|auth|authorize|authwall"
    r"|sessions?/new)(?:[/.;]|$)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Answer:
    """Either the last reply's `status`, or the `reason` why there is none."""

    status: int | None = None
    reason: str = ""
    message: str = ""
    moved_to: str | None = None  # where permanent redirects alone lead
    final: str = ""  # the URL that gave the status


def probe(
    urls: Sequence[str], settings: Settings, pauses: Mapping[str, float], guessed: Container[str]
) -> tuple[list[Answer], dict[str, float]]:
    """An answer for each URL, and the seconds for which hosts still want to be left alone.

    The URLs have passed the guard. `guessed` are those whose scheme the note does not give.
    """

    async def ask_all() -> tuple[list[Answer], dict[str, float]]:
        prober = _Prober(settings, Session(settings, pauses))
        try:
            answers = await asyncio.gather(*(prober.ask(url, url in guessed) for url in urls))
            return answers, prober.session.pauses
        finally:
            await prober.session.close()

    return network.run(ask_all())


class _Prober:
    def __init__(self, settings: Settings, session: Session) -> None:
        self.session = session
        self._settings = settings
        self._throttled: Counter[str] = Counter()
        self._queues: dict[str, asyncio.Lock] = {}

    async def ask(self, url: str, is_guessed: bool) -> Answer:
        # One URL after another, so that a deadline leaves whole answers and not only first hops.
        host = guard.host_and_port(urlsplit(url))[0]
        async with self._queues.setdefault(host, asyncio.Lock()):
            answer = await self._follow(url)
            # Dashboards on a private network often have no TLS.
            may_be_plain = is_guessed and guard.is_allowed(host, 80, self._settings.allow_hosts)
            if may_be_plain and answer.reason == "no-connection" and url.startswith("https:"):
                return await self._follow(url.replace("https:", "http:", 1))
            return answer

    async def _follow(self, url: str) -> Answer:
        visited: list[str] = []
        moved_to, is_permanent = None, True
        while url not in visited and len(visited) <= _MAX_REDIRECTS:
            try:
                if refusal := guard.refusal(url, self._settings.allow_hosts):
                    raise NoReplyError(*refusal)
                reply = await self._head_then_get(url)
            except NoReplyError as error:
                lead = "redirects to an address that " if visited else ""
                return Answer(reason=error.reason, message=lead + error.message)
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                return Answer(reply.status, moved_to=moved_to, final=url)
            visited.append(url)
            try:
                url = urljoin(url, reply.headers["location"]).partition("#")[0]
                if _is_login(url) and not _is_login(visited[0]):
                    return Answer(reason="login", message="redirects to a login page")
            except ValueError:
                return Answer(reason="invalid-url", message="redirects to an invalid address")
            is_permanent = is_permanent and reply.status in _PERMANENT
            moved_to = url if is_permanent else moved_to
        return Answer(reason="redirect-loop", message="redirects without end")

    async def _head_then_get(self, url: str) -> Reply:
        host, port = guard.host_and_port(urlsplit(url))
        allowed = guard.is_allowed(host, port, self._settings.allow_hosts)
        # A note must not be able to send a header over the open internet unencrypted.
        headers = self._headers(host, port) if allowed or urlsplit(url).scheme == "https" else {}
        try:
            reply = await self.session.request("HEAD", url, headers, private_ok=allowed)
        except NoReplyError as error:
            if error.reason not in ("timeout", "bad-reply"):
                raise
        else:
            if reply.status == 429 or "retry-after" in reply.headers:
                self._throttled[host] += 1
                if self._throttled[host] >= _THROTTLED_REPLIES:
                    self.session.pause(host, _THROTTLED_PAUSE)
            if reply.status < 400 or reply.status == 429 or host in self.session.pauses:
                return reply
        return await self.session.request("GET", url, headers, private_ok=allowed)

    def _headers(self, host: str, port: int) -> dict[str, str]:
        headers = {}
        for pattern, variables in self._settings.host_headers.items():
            if guard.is_allowed(host, port, [pattern]):
                for name, variable in variables.items():
                    value = os.environ.get(variable, "").strip()
                    if not value or not value.isascii() or not value.isprintable():
                        message = f"needs a header from ${variable}, which is unset or invalid"
                        raise NoReplyError("missing-header", message)
                    headers[name] = value
        return headers


def _is_login(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_LOGIN.search(f"{parts.hostname}{parts.path}"))
