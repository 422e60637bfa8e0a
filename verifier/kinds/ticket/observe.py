"""Tickets that a note calls open, against local history and GitHub."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from verifier.kinds.ticket.fields import TicketFields
from verifier.lazy_regex import lazy
from verifier.memory.limits import MAX_URLS_PER_RUN
from verifier.model import Claim
from verifier.resolve import earlier_runs
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    Observation,
    State,
    broken,
    uncertain,
)

Fields = TicketFields
_REMOTE = lazy(
    r"(?:[\w+]+://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?[:/](?P<slug>[\w.-]+/[\w.-]+?)(?:\.git)?/?"
)
_SLUG = lazy(r"\w[\w-]*/(?!\.+$)[\w.-]+", re.ASCII)


class _Address(NamedTuple):
    host: str
    slug: str
    number: str

    @property
    def key(self) -> str:
        return f"ticket:{self.host}/{self.slug}#{self.number}"


def observe(claims: Sequence[Claim[TicketFields]], context: Context) -> list[Observation]:
    remote = context.repository.remote_url if context.repository and claims else None
    home = _home(remote or "")
    places = [_locate(claim, home, context) for claim in claims]
    wanted = dict.fromkeys(
        place for place in places if isinstance(place, _Address) and not _cached(place, context)
    )
    failures = _ask(list(wanted), context) if wanted else {}
    answers = []
    for claim, place in zip(claims, places, strict=True):
        if isinstance(place, Observation):
            answers.append(place)
        elif place in failures:
            answers.append(failures[place])
        else:
            seen = earlier_runs.observed(context, place.key)
            reused = None if place in wanted else earlier_runs.moment(seen["asked"])
            answers.append(replace(_judge(claim, place, seen), checked_at=reused))
    return answers


def _home(remote_url: str) -> tuple[str, str]:
    """The host and `owner/name` of the repository's own remote."""
    match = _REMOTE.fullmatch(remote_url.strip().lower())
    if not match:
        return "", ""
    # ssh.github.com, and aliases such as github.com-work that choose an SSH key
    is_github = re.fullmatch(r"(?:ssh\.|www\.)?github\.com(?:-[\w-]+)?", match["host"])
    return "github.com" if is_github else match["host"], match["slug"]


def _locate(
    claim: Claim[TicketFields], home: tuple[str, str], context: Context
) -> _Address | Observation:
    """Where to ask, or the answer if there is no need or no way to."""
    fields = claim.fields
    if not fields.number:
        return uncertain("other-tracker", "is in a tracker that is not checked")
    if fields.upstream:
        return uncertain("foreign", "may belong to another repository")
    host = fields.host.removeprefix("www.") or home[0] or "github.com"
    address = _Address(host, fields.slug.lower() or home[1], fields.number)
    may_be_our_pull = fields.type != "issue" and (not fields.slug or address[:2] == home)
    repository = context.repository if may_be_our_pull else None
    if repository and (merge := repository.merged_pull_request(int(address.number))):
        return broken("merged", "was merged", merge, firm=fields.said_open)
    if context.settings.offline:
        return earlier_runs.OFFLINE
    if not _SLUG.fullmatch(address.slug):
        return uncertain("no-remote", "names no repository on GitHub")
    if not _is_served(host, context.settings.github_api_url):
        return uncertain("other-tracker", f"is on {host}, which is not checked")
    return address


def _is_served(host: str, api_url: str) -> bool:
    """An Enterprise server knows only its own repositories; any other API stands for github.com."""
    api = urlsplit(api_url)
    api_host = api.hostname or ""
    is_enterprise = api.path.rstrip("/").endswith("/api/v3") or api_host.endswith(".ghe.com")
    return host == api_host.removeprefix("api.") or (host == "github.com" and not is_enterprise)


def _cached(address: _Address, context: Context) -> bool:
    asked = earlier_runs.observed(context, address.key).get("asked")
    return earlier_runs.is_recent(earlier_runs.moment(asked), context)


def _ask(addresses: list[_Address], context: Context) -> dict[_Address, Observation]:
    """Stores the states that GitHub gives, and returns why the others are unknown."""
    from verifier.web.github import look_up

    addresses.sort(
        key=lambda address: str(earlier_runs.observed(context, address.key).get("asked", ""))
    )
    too_many = uncertain("too-many-urls", "was not looked up: too many tickets")
    failures = dict.fromkeys(addresses[MAX_URLS_PER_RUN:], too_many)
    pairs = [(address.slug, address.number) for address in addresses[:MAX_URLS_PER_RUN]]
    tickets, pauses = look_up(pairs, context.settings, earlier_runs.pauses(context))
    earlier_runs.remember_pauses(context, pauses)
    for address, ticket in zip(addresses, tickets, strict=False):
        if ticket.message:
            failures[address] = uncertain(ticket.state, ticket.message)
        else:
            context.recall.observations[address.key] = {
                "asked": context.now.isoformat(),
                "state": ticket.state,
                "type": "pull" if ticket.is_pull else "issue",
                "closed_at": ticket.closed_at,
            }
    return failures


def _judge(claim: Claim[TicketFields], address: _Address, seen: dict[str, Any]) -> Observation:
    where = f"{address.slug}#{address.number}"
    if not claim.fields.slug and claim.fields.type not in (None, seen["type"]):
        kind = "a pull request" if seen["type"] == "pull" else "an issue"
        return uncertain("foreign", f"may be another ticket: {where} is {kind}")
    if seen["state"] == "open":
        return Observation(State.PRESENT, "open", "is open", place=where)
    when = f" on {seen['closed_at']}" if seen["closed_at"] else ""
    return broken(
        seen["state"], f"was {seen['state']}{when}", firm=claim.fields.said_open, looked=(where,)
    )
