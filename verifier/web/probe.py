"""Asks whether URLs answer: HEAD, then GET, through vetted redirects. Or only their hosts."""

from __future__ import annotations

import asyncio
import os
import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import SplitResult, urlsplit

from verifier.settings import Settings
from verifier.web import guard, network
from verifier.web.pages import Shape, shape_of
from verifier.web.redirects import PERMANENT, follow
from verifier.web.session import NoReplyError, Reply, Session

_THROTTLED_REPLIES = 5  # without Retry-After; then the host is left alone
_THROTTLED_PAUSE = 600  # seconds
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


@dataclass(frozen=True, slots=True)
class Question:
    url: str  # it has passed the guard
    is_guessed: bool  # the note gives no scheme
    host_only: bool


def probe(
    questions: Sequence[Question],
    settings: Settings,
    pauses: Mapping[str, float],
    acting: Container[str],
) -> tuple[list[Answer], dict[str, float]]:
    """An answer for each, and the seconds for which hosts still want to be left alone.

    `acting` are the URLs that a note says act, which no redirect may lead to either.
    """

    async def ask_all() -> tuple[list[Answer], dict[str, float]]:
        prober = _Prober(settings, Session(settings, pauses), acting)
        try:
            answers = await asyncio.gather(*map(prober.ask, questions))
            return answers, prober.session.pauses
        finally:
            await prober.session.close()

    return network.run(ask_all())


class _Prober:
    def __init__(self, settings: Settings, session: Session, acting: Container[str]) -> None:
        self.session = session
        self._settings = settings
        self._acting = acting
        self._hosts: dict[tuple[str, str], Answer] = {}
        self._throttled: Counter[str] = Counter()
        self._queues: dict[str, asyncio.Lock] = {}

    async def ask(self, question: Question) -> Answer:
        url, check = question.url, self._reach if question.host_only else self._follow
        # One URL after another, so that a deadline leaves whole answers and not only first hops.
        host = guard.host_and_port(urlsplit(url))[0]
        async with self._queues.setdefault(host, asyncio.Lock()):
            answer = await check(url)
            # Dashboards on a private network often have no TLS.
            is_allowed = guard.is_allowed(host, 80, self._settings.allow_hosts)
            may_be_plain = question.is_guessed and is_allowed and url.startswith("https:")
            if may_be_plain and answer.reason == "no-connection":
                return await check(url.replace("https:", "http:", 1))
            return answer

    async def _reach(self, url: str) -> Answer:
        parts = urlsplit(url)
        origin = parts.scheme, parts.netloc
        if origin not in self._hosts:
            allowed = guard.is_allowed(*guard.host_and_port(parts), self._settings.allow_hosts)
            try:
                await self.session.reach(url, private_ok=allowed)
                self._hosts[origin] = Answer(reason="host-answers")
            except NoReplyError as error:
                self._hosts[origin] = Answer(reason=error.reason, message=error.message)
        return self._hosts[origin]

    async def _follow(self, url: str) -> Answer:
        async def ask(hop: str) -> Reply:
            if hop != url and (refusal := self._refusal_of_redirect(hop)):
                raise NoReplyError(*refusal)
            return await self._head_then_get(hop)

        from_login = _is_login(urlsplit(url))
        try:
            hops = await follow(url, ask, lambda target: from_login or not _is_login(target))
        except NoReplyError as error:
            return Answer(reason=error.reason, message=error.message)
        if hops[-1].redirects:
            return Answer(reason="login", message="redirects to a login page")
        moves = len(list(takewhile(lambda hop: hop.reply.status in PERMANENT, hops[:-1])))
        moved_to = hops[moves].url if moves else None
        return Answer(hops[-1].reply.status, moved_to=moved_to, final=hops[-1].url)

    def _refusal_of_redirect(self, url: str) -> guard.Refusal | None:
        """A plain address that a page leads to counts as that page."""
        if refusal := guard.refusal(url, self._settings.allow_hosts):
            return refusal
        if guard.is_listed(url, self._settings.request_urls):
            return None
        shape = Shape.ACTION if url in self._acting else shape_of(url)
        return {Shape.ACTION: guard.ACTS, Shape.OTHER: guard.NOT_A_PAGE}.get(shape)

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


def _is_login(parts: SplitResult) -> bool:
    return bool(_LOGIN.search(f"{parts.hostname}{parts.path}"))
