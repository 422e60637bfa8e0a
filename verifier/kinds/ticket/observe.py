"""Tickets that a note calls open, against local history and GitHub."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from verifier.kinds.ticket.fields import TicketFields
from verifier.lazy_regex import lazy
from verifier.memory.limits import MAX_URLS_PER_RUN
from verifier.model import Claim
from verifier.repo.history.log import Revision
from verifier.resolve import earlier_runs
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    Observation,
    State,
    broken,
    uncertain,
)

Fields = TicketFields
_NOT_VISIBLE = "not-visible"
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
        merge = _local_merge(claim, home, context)
        if isinstance(place, Observation):
            answer = place
        elif place in failures:
            answer = failures[place]
        else:
            seen = earlier_runs.observed(context, place.key)
            reused = None if place in wanted else earlier_runs.moment(seen["asked"])
            answer = replace(_judge(claim, place, seen, merge), checked_at=reused)
        if merge and answer.state is State.UNCERTAIN and answer.reason != "foreign":
            answer = _by_history(claim, home, merge, context) or answer
        answers.append(answer)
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
    address = _address(fields, home)
    if context.settings.offline:
        return earlier_runs.OFFLINE
    if not _SLUG.fullmatch(address.slug):
        return uncertain("no-remote", "names no repository on GitHub")
    if not _is_served(address.host, context.settings.github_api_url):
        return uncertain("other-tracker", f"is on {address.host}, which is not checked")
    return address


def _address(fields: TicketFields, home: tuple[str, str]) -> _Address:
    host = fields.host.removeprefix("www.") or home[0] or "github.com"
    return _Address(host, fields.slug.lower() or home[1], fields.number)


def _local_merge(
    claim: Claim[TicketFields], home: tuple[str, str], context: Context
) -> Revision | None:
    fields = claim.fields
    is_ours = not fields.upstream and (not fields.slug or _address(fields, home)[:2] == home)
    if context.repository and fields.number and fields.type != "issue" and is_ours:
        return context.repository.merged_pull_request(int(fields.number))
    return None


def _by_history(
    claim: Claim[TicketFields], home: tuple[str, str], merge: Revision, context: Context
) -> Observation | None:
    """Where GitHub does not answer. A subject that ends in `(#7)` may as well cite an issue."""
    seen = earlier_runs.observed(context, _address(claim.fields, home).key)
    asked, commit = earlier_runs.moment(seen.get("asked")), merge.commit
    was_open_since = seen.get("state") == "open" and asked and commit and asked > commit.date
    if seen.get("type") == "issue" or was_open_since:
        return None
    is_pull = "pull" in (claim.fields.type, seen.get("type")) or merge.subject.startswith(
        "Merge pull"
    )
    message = "was merged" if is_pull else "was merged, if it is a pull request"
    return broken("merged", message, merge, firm=claim.fields.said_open and is_pull)


def _is_served(host: str, api_url: str) -> bool:
    """An Enterprise server knows only its own repositories; any other API stands for github.com."""
    api = urlsplit(api_url)
    api_host = api.hostname or ""
    is_enterprise = api.path.rstrip("/").endswith("/api/v3") or api_host.endswith(".ghe.com")
    return host == api_host.removeprefix("api.") or (host == "github.com" and not is_enterprise)


def _cached(address: _Address, context: Context) -> bool:
    seen = earlier_runs.observed(context, address.key)
    if seen.get("state") == _NOT_VISIBLE and seen["with_token"] != _has_token(context):
        return False
    return earlier_runs.is_recent(earlier_runs.moment(seen.get("asked")), context)


def _has_token(context: Context) -> bool:
    return bool(os.environ.get(context.settings.github_token_env))


def _ask(addresses: list[_Address], context: Context) -> dict[_Address, Observation]:
    """Stores what GitHub says, and returns why it said nothing of the others."""
    from verifier.web.github import look_up

    def turn(address: _Address) -> tuple[bool, tuple[str, str]]:
        """The quota is small, so those that GitHub did not show last time wait for the rest."""
        was_hidden = earlier_runs.observed(context, address.key).get("state") == _NOT_VISIBLE
        return was_hidden, earlier_runs.turn(context, address.key)

    addresses.sort(key=turn)
    failures = dict.fromkeys(addresses[MAX_URLS_PER_RUN:], earlier_runs.TOO_MANY)
    pairs = [(address.slug, address.number) for address in addresses[:MAX_URLS_PER_RUN]]
    tickets, pauses = look_up(pairs, context.settings, earlier_runs.pauses(context))
    earlier_runs.remember_pauses(context, pauses)
    for address, ticket in zip(addresses, tickets, strict=False):
        if ticket.state == _NOT_VISIBLE:
            context.recall.observations[address.key] = {
                "asked": context.now.isoformat(),
                "state": ticket.state,
                "message": ticket.message,
                "with_token": _has_token(context),
            }
        elif ticket.message:
            failures[address] = uncertain(ticket.state, ticket.message)
        else:
            context.recall.observations[address.key] = {
                "asked": context.now.isoformat(),
                "state": ticket.state,
                "type": "pull" if ticket.is_pull else "issue",
                "closed_at": ticket.closed_at,
            }
    return failures


def _judge(
    claim: Claim[TicketFields], address: _Address, seen: dict[str, Any], merge: Revision | None
) -> Observation:
    where = f"{address.slug}#{address.number}"
    if seen["state"] == _NOT_VISIBLE:
        return uncertain(_NOT_VISIBLE, seen["message"])
    if not claim.fields.slug and claim.fields.type not in (None, seen["type"]):
        kind = "a pull request" if seen["type"] == "pull" else "an issue"
        return uncertain("foreign", f"may be another ticket: {where} is {kind}")
    if seen["state"] == "open":
        return Observation(State.PRESENT, "open", "is open", place=where)
    end = merge if seen["state"] == "merged" else None
    when = f" on {seen['closed_at']}" if seen["closed_at"] and not end else ""
    message = f"was {seen['state']}{when}"
    return broken(seen["state"], message, end, firm=claim.fields.said_open, looked=(where,))
