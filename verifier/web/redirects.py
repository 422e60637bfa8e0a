"""Follows redirects, as far as the caller allows."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import NamedTuple
from urllib.parse import SplitResult, urljoin, urlsplit

from verifier.web.session import NoReplyError, Reply

PERMANENT = (301, 308)
_REDIRECTS = (*PERMANENT, 302, 303, 307)
_MOST_REDIRECTS = 10


class Hop(NamedTuple):
    url: str
    reply: Reply

    @property
    def redirects(self) -> bool:
        return self.reply.status in _REDIRECTS and "location" in self.reply.headers


async def follow(
    url: str, ask: Callable[[str], Awaitable[Reply]], may_follow: Callable[[SplitResult], bool]
) -> list[Hop]:
    """Every request made. The last one still redirects if `may_follow` refused its target."""
    hops: list[Hop] = []
    while len(hops) <= _MOST_REDIRECTS and all(hop.url != url for hop in hops):
        try:
            hops.append(Hop(url, await ask(url)))
        except NoReplyError as error:
            lead = "redirects to an address that " if hops else ""
            raise NoReplyError(error.reason, lead + error.message) from None
        if not hops[-1].redirects:
            return hops
        try:
            url = urljoin(url, hops[-1].reply.headers["location"]).partition("#")[0]
            if not may_follow(urlsplit(url)):
                return hops
        except ValueError:
            raise NoReplyError("invalid-url", "redirects to an invalid address") from None
    raise NoReplyError("redirect-loop", "redirects without end")
