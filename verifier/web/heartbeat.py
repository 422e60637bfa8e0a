"""Tells a monitor that a scheduled run completed, so that a dead schedule gets noticed."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import replace
from functools import partial
from urllib.parse import SplitResult, unquote, urlsplit

from verifier.model import UsageError
from verifier.settings import Settings


def ping(settings: Settings, ok: bool) -> str | None:
    """Requests the heartbeat URL after a good run, and says what went wrong, if anything.

    A failed run sends nothing: silence is the one failure signal that every monitor understands.
    The URL is a secret, so no message quotes it.
    """
    if not ok or not settings.heartbeat_url:
        return None
    from verifier.web import network
    from verifier.web.session import NoReplyError

    try:
        status = network.run(_request(settings.heartbeat_url, settings))
    except NoReplyError as error:
        return f"the heartbeat URL {error.message}"
    except ValueError:
        return "the heartbeat URL is not a valid address"
    except UsageError as error:
        return f"no heartbeat was sent: {error}"
    return None if 200 <= status < 300 else f"the heartbeat URL answered {status}"


async def _request(url: str, settings: Settings) -> int:
    from verifier.web.redirects import follow
    from verifier.web.session import Session

    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        raise ValueError("not a web address")
    headers = {}
    if parts.username:
        login = unquote(f"{parts.username}:{parts.password or ''}")
        headers["Authorization"] = f"Basic {b64encode(login.encode()).decode()}"
    session = Session(replace(settings, url_deadline_seconds=settings.url_timeout_seconds + 1))

    def stays(target: SplitResult) -> bool:
        return target.hostname == parts.hostname and target.scheme in (parts.scheme, "https")

    try:
        # The user chose this host, so it may be private; a redirect may not leave it.
        ask = partial(session.request, "GET", headers=headers, private_ok=True)
        return (await follow(url, ask, stays))[-1].reply.status
    finally:
        await session.close()
