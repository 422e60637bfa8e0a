"""Tickets that a note calls open, against local history and GitHub."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from verifier.lazy_regex import lazy
from verifier.memory.limits import MAX_URLS_PER_RUN
from verifier.model import Claim, Evidence, Stance, Verdict
from verifier.resolve import earlier_runs as outside
from verifier.resolve.context import Context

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


def check(claims: Sequence[Claim], context: Context) -> list[Evidence]:
    remote = context.repository.remote_url if context.repository and claims else None
    home = _home(remote or "")
    places = [_locate(claim, home, context) for claim in claims]
    wanted = dict.fromkeys(
        place for place in places if isinstance(place, _Address) and not _cached(place, context)
    )
    failures = _ask(list(wanted), context) if wanted else {}
    answers = []
    for claim, place in zip(claims, places, strict=True):
        if isinstance(place, Evidence):
            answers.append(place)
        elif place in failures:
            answers.append(failures[place])
        else:
            seen = outside.observed(context, place.key)
            reused = None if place in wanted else outside.moment(seen["asked"])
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


def _locate(claim: Claim, home: tuple[str, str], context: Context) -> _Address | Evidence:
    """Where to ask, or the answer if there is no need or no way to."""
    if recounted := outside.as_recounted(claim, context):
        return recounted
    detail = claim.detail
    if "number" not in detail:
        return Evidence(Verdict.UNKNOWN, "other-tracker", "is in a tracker that is not checked")
    if not detail["slug"] and ("elsewhere" in detail or claim.stance is Stance.FOREIGN):
        return Evidence(Verdict.UNKNOWN, "foreign", "may belong to another repository")
    host = detail["host"].removeprefix("www.") or home[0] or "github.com"
    address = _Address(host, detail["slug"].lower() or home[1], detail["number"])
    may_be_our_pull = detail.get("type") != "issue" and (not detail["slug"] or address[:2] == home)
    repository = context.repository if may_be_our_pull else None
    if repository and (commit := repository.merged_pull_request(int(address.number))):
        return Evidence(_alarm(claim), "merged", "was merged", broke_at=commit)
    if context.settings.offline:
        return outside.OFFLINE
    if not _SLUG.fullmatch(address.slug):
        return Evidence(Verdict.UNKNOWN, "no-remote", "names no repository on GitHub")
    if not _is_served(host, context.settings.github_api_url):
        return Evidence(Verdict.UNKNOWN, "other-tracker", f"is on {host}, which is not checked")
    return address


def _is_served(host: str, api_url: str) -> bool:
    """An Enterprise server knows only its own repositories; any other API stands for github.com."""
    api = urlsplit(api_url)
    api_host = api.hostname or ""
    is_enterprise = api.path.rstrip("/").endswith("/api/v3") or api_host.endswith(".ghe.com")
    return host == api_host.removeprefix("api.") or (host == "github.com" and not is_enterprise)


def _cached(address: _Address, context: Context) -> bool:
    asked = outside.observed(context, address.key).get("asked")
    return outside.is_recent(outside.moment(asked), context)


def _ask(addresses: list[_Address], context: Context) -> dict[_Address, Evidence]:
    """Stores the states that GitHub gives, and returns why the others are unknown."""
    from verifier.web.github import look_up

    addresses.sort(key=lambda address: str(outside.observed(context, address.key).get("asked", "")))
    too_many = Evidence(Verdict.UNKNOWN, "too-many-urls", "was not looked up: too many tickets")
    failures = dict.fromkeys(addresses[MAX_URLS_PER_RUN:], too_many)
    pairs = [(address.slug, address.number) for address in addresses[:MAX_URLS_PER_RUN]]
    tickets, pauses = look_up(pairs, context.settings, outside.pauses(context))
    outside.remember_pauses(context, pauses)
    for address, ticket in zip(addresses, tickets, strict=False):
        if ticket.message:
            failures[address] = Evidence(Verdict.UNKNOWN, ticket.state, ticket.message)
        else:
            context.recall.observations[address.key] = {
                "asked": context.now.isoformat(),
                "state": ticket.state,
                "type": "pull" if ticket.is_pull else "issue",
                "closed_at": ticket.closed_at,
            }
    return failures


def _judge(claim: Claim, address: _Address, seen: dict[str, Any]) -> Evidence:
    where = f"{address.slug}#{address.number}"
    if not claim.detail["slug"] and claim.detail.get("type", seen["type"]) != seen["type"]:
        kind = "a pull request" if seen["type"] == "pull" else "an issue"
        return Evidence(Verdict.UNKNOWN, "foreign", f"may be another ticket: {where} is {kind}")
    if seen["state"] == "open":
        return Evidence(Verdict.FRESH, "open", "is open", found_at=where)
    when = f" on {seen['closed_at']}" if seen["closed_at"] else ""
    return Evidence(_alarm(claim), seen["state"], f"was {seen['state']}{when}", looked=(where,))


def _alarm(claim: Claim) -> Verdict:
    is_sure = claim.detail["open"] == "said" and claim.stance is not Stance.HISTORY
    return Verdict.STALE if is_sure else Verdict.SUSPECT
