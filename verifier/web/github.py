"""The state of issues and pull requests, from GitHub's REST API."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from verifier.settings import Settings
from verifier.web import network
from verifier.web.redirects import follow
from verifier.web.session import NoReplyError, Reply, Session

_BODY_LIMIT = 1024 * 1024
_SECONDARY_LIMIT_PAUSE = 60  # seconds: GitHub's advice when it names no time


@dataclass(frozen=True, slots=True)
class Ticket:
    """`state` is open, closed, merged or deleted; else it is the reason why we do not know."""

    state: str
    message: str = ""
    is_pull: bool = False
    closed_at: str = ""


def look_up(
    tickets: Sequence[tuple[str, str]], settings: Settings, pauses: Mapping[str, float]
) -> tuple[list[Ticket], dict[str, float]]:
    """Takes (owner/name, number) pairs, and asks for one after another, as GitHub requires."""

    async def ask_all() -> tuple[list[Ticket], dict[str, float]]:
        session = Session(settings, pauses)
        found: list[Ticket] = []
        try:
            for slug, number in tickets:
                if found and found[-1].state == "bad-token":  # repeating it gets the user banned
                    found.append(found[-1])
                else:
                    found.append(await _ask(session, settings, f"repos/{slug}/issues/{number}"))
        finally:
            await session.close()
        return found, session.pauses

    return network.run(ask_all())


async def _ask(session: Session, settings: Settings, path: str) -> Ticket:
    variable = settings.github_token_env
    headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
    if token := os.environ.get(variable, "").strip():
        if not token.isascii() or not token.isprintable():
            return Ticket("bad-token", f"was not looked up: ${variable} holds no valid token")
        headers["Authorization"] = f"Bearer {token}"
    try:
        reply = await _get(session, f"{settings.github_api_url.rstrip('/')}/{path}", headers)
    except NoReplyError as error:
        if error.reason in ("rate-limited", "deadline"):
            return Ticket(error.reason, error.message)
        return Ticket(error.reason, f"was not looked up: GitHub's API {error.message}")
    except ValueError:
        return Ticket("invalid-url", "was not looked up: GitHub's API has no valid address")
    if reply.status == 200:
        return _read(reply.body)
    if _is_throttled(reply):
        hint = "" if token else f"; a token in ${variable} raises it"
        return Ticket("rate-limited", f"was not looked up: GitHub's rate limit is used up{hint}")
    if reply.status == 401:
        return Ticket("bad-token", f"was not looked up: GitHub wants a valid token in ${variable}")
    if reply.status == 410 and b"disabled" in reply.body:
        return Ticket("not-visible", "is in a repository whose issues are switched off")
    if reply.status == 410:
        return Ticket("deleted")
    if reply.status == 404:
        return Ticket("not-visible", f"does not exist, or is private and needs ${variable}")
    return Ticket("no-answer", f"was not looked up: GitHub's API answered {reply.status}")


async def _get(session: Session, url: str, headers: Mapping[str, str]) -> Reply:
    """Follows a renamed repository, but never to another origin: the token goes along."""
    origin = urlsplit(url)

    async def ask(url: str) -> Reply:
        reply = await session.request("GET", url, headers, private_ok=True, body_limit=_BODY_LIMIT)
        reset = reply.headers.get("x-ratelimit-reset", "")
        if reply.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
            session.pause(origin.hostname or "", float(reset) - time.time())
        elif _is_throttled(reply) and "retry-after" not in reply.headers:
            session.pause(origin.hostname or "", _SECONDARY_LIMIT_PAUSE)
        return reply

    return (await follow(url, ask, lambda target: target[:2] == origin[:2]))[-1].reply


def _is_throttled(reply: Reply) -> bool:
    return reply.status == 429 or (
        reply.status == 403
        and (
            reply.headers.get("x-ratelimit-remaining") == "0"
            or "retry-after" in reply.headers
            or b"rate limit" in reply.body
        )
    )


def _read(body: bytes) -> Ticket:
    try:
        issue = json.loads(body)
        state, pull = issue["state"], issue.get("pull_request")
        merged_at = pull.get("merged_at") if pull else None
        closed_at = str(merged_at or issue.get("closed_at") or "")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        state = None
    if state not in ("open", "closed"):
        return Ticket("bad-reply", "was not looked up: GitHub's API gave no valid answer")
    return Ticket(
        "merged" if merged_at else state, is_pull=pull is not None, closed_at=closed_at[:10]
    )
