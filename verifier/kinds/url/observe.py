"""URLs: which are requested, and what an answer proves."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from verifier.identity import stable_id
from verifier.kinds.url.fields import Said, UrlFields, Use
from verifier.lazy_regex import lazy
from verifier.masking import mask
from verifier.memory.limits import MAX_URLS_PER_RUN
from verifier.model import Claim
from verifier.resolve import earlier_runs
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    Observation,
    State,
    broken,
    placeholder,
    uncertain,
)
from verifier.web import guard
from verifier.web.pages import Shape, shape_of

if TYPE_CHECKING:
    from verifier.web.probe import Answer

Fields = UrlFields
_FAILED_RUNS = 3
_FAILED_FOR = timedelta(days=1)
_OUTAGES = ("timeout", "no-connection", "no-such-host", "bad-reply")
_HOST_ANSWERS = "host-answers"
_NOT_ASKED = ("deadline", "rate-limited")

_HIDES_PRIVATE_PAGES = lazy(
    r"^(?:www\.|gist\.)?github\.com$|\.githubusercontent\.com$|^(?:git|gitlab|gitea|ghe)\."
    r"|^github\.(?!blog)|^(?:docs|drive)\.google\.com$|^hub\.docker\.com$|(?:^|\.)(?:bitbucket\.org"
    r"|codeberg\.org|gitee\.com|huggingface\.co|atlassian\.net|notion\.(?:so|site)|linear\.app"
    r"|figma\.com|trello\.com|sharepoint\.com|dev\.azure\.com|npmjs\.com|sentry\.io|slack\.com)$"
    r"|^vercel\.com$"
)
_NAMES_PACKAGES = lazy(
    r"^(?:golang\.org/x|gopkg\.in|go\.\w+\.\w+|gorm\.io|google\.golang\.org|cloud\.google\.com/go"
    r"|(?:[\w.-]+\.)?(?:k8s|kubernetes|gcr|ghcr|docker|quay|azurecr)\.io|schemas?\.[\w.-]+"
    r"|www\.w3\.org/\d{4}|(?:registry|repo|pkg|proxy)[\w.-]*)/|\.git$"
)
_API = lazy(
    r"^(?:[\w-]+[.-])?(?:api|rpc|gateway|ingest)[.-]|\.googleapis\.com/"
    r"|/(?:api|v\d[\w.]*|graphql|rpc|rest|oauth2?|mcp|ws)(?:/|$)"
)
_PAGE = lazy(
    r"^(?:docs?|developers?|wiki)\.|/(?:docs?|wiki|blog)/|\.(?:html?|pdf|md)$"
    r"|/(?:healthz?|readyz|livez|metrics)/?$"
)


def observe(claims: Sequence[Claim[UrlFields]], context: Context) -> list[Observation]:
    settled = [_without_contact(claim, context) for claim in claims]
    # One sentence that says it acts outweighs any number that do not.
    acting = {_url(claim) for claim in claims if claim.fields.said is Said.ACTS}
    pages = {_url(claim) for claim in claims if claim.fields.said is Said.PAGE}
    open_claims = {_url(c): c for c, done in zip(claims, settled, strict=True) if not done}
    withheld = {url: _why_withheld(url, acting, pages, context) for url in open_claims}
    due = {url: c for url, c in open_claims.items() if not _is_fresh(url, withheld[url], context)}
    answers = _ask(due, withheld, acting, context) if due else {}

    def observed(claim: Claim[UrlFields]) -> Observation:
        url = _url(claim)
        seen = earlier_runs.observed(context, _key(url))
        if url in due and url not in answers:
            return earlier_runs.TOO_MANY
        if why := withheld[url]:
            return _of_host(why, answers.get(url), seen)
        if url in due:
            return _read_answer(claim, answers[url], seen)
        return _alive(claim, seen, is_reused=True)

    return [done or observed(claim) for claim, done in zip(claims, settled, strict=True)]


def _url(claim: Claim[UrlFields]) -> str:
    """What is requested: no fragment, and a likely scheme where the note gives none."""
    url = claim.target.partition("#")[0]
    if _has_scheme(claim):
        return url
    host, _, port = url.partition("/")[0].partition(":")
    is_plain = not port.endswith("443") if port else guard.is_address(host)
    return f"{'http' if is_plain else 'https'}://{url}"


def _has_scheme(claim: Claim[UrlFields]) -> bool:
    return claim.target.partition("/")[0].endswith(":")


def _key(url: str) -> str:
    # Hashed, in case a URL holds a secret that masking does not know.
    return f"url:{stable_id(url)}"


def _without_contact(claim: Claim[UrlFields], context: Context) -> Observation | None:
    if claim.fields.use == Use.LABEL:
        return placeholder("link-label", "is the label of a link, not its address")
    if claim.fields.use == Use.BROKEN:
        return placeholder("history", "is already said to be broken")
    url = _url(claim)
    if guard.is_template(url):
        return placeholder("placeholder", "holds a placeholder")
    if context.settings.offline:
        return earlier_runs.OFFLINE
    if refusal := guard.refusal(url, context.settings.allow_hosts):
        return (placeholder if refusal.reason == "example-host" else uncertain)(*refusal)
    return None


def _why_withheld(
    url: str, acting: set[str], pages: set[str], context: Context
) -> guard.Refusal | None:
    """Only a page or a health check is requested, and what the user has listed."""
    if guard.is_listed(url, context.settings.request_urls):
        return None
    shape = shape_of(url)
    if shape is Shape.ACTION or url in acting:
        return guard.ACTS
    is_page = shape is Shape.PAGE or (shape is Shape.PLAIN and url in pages)
    return None if is_page else guard.NOT_A_PAGE


def _is_fresh(url: str, withheld: guard.Refusal | None, context: Context) -> bool:
    seen = earlier_runs.observed(context, _key(url))
    success = seen.get("reached" if withheld else "answered")
    is_latest = seen.get("asked") == success
    return is_latest and earlier_runs.is_recent(earlier_runs.moment(success), context)


def _ask(
    due: dict[str, Claim[UrlFields]],
    withheld: dict[str, guard.Refusal | None],
    acting: set[str],
    context: Context,
) -> dict[str, Answer]:
    from verifier.web.probe import Question, probe

    urls = sorted(due, key=lambda url: earlier_runs.turn(context, _key(url)))[:MAX_URLS_PER_RUN]
    questions = [Question(url, not _has_scheme(due[url]), bool(withheld[url])) for url in urls]
    found, pauses = probe(questions, context.settings, earlier_runs.pauses(context), acting)
    earlier_runs.remember_pauses(context, pauses)
    answers = dict(zip(urls, found, strict=True))
    answering = {
        urlsplit(url).hostname
        for url, answer in answers.items()
        if 0 < (answer.status or 0) < 500 or answer.reason == _HOST_ANSWERS
    }
    for url, answer in answers.items():
        if answer.reason not in _NOT_ASKED:
            others_answer = len(answering) > (urlsplit(url).hostname in answering)
            _record(url, answer, others_answer, context)
    return answers


def _is_outage(answer: Answer) -> bool:
    return answer.reason in _OUTAGES or 500 <= (answer.status or 0) < 600


def _record(url: str, answer: Answer, others_answer: bool, context: Context) -> None:
    now = context.now.isoformat()
    before = earlier_runs.observed(context, _key(url))
    seen: dict[str, Any] = {"asked": now}
    if 200 <= (answer.status or 0) < 300 and not _lands_on_front_page(url, answer):
        seen["answered"] = now
        if answer.moved_to and answer.moved_to.rstrip("/") != url.rstrip("/"):
            seen["moved_to"] = mask(answer.moved_to)
    elif _is_outage(answer):
        seen = before | seen
        if others_answer:  # else the fault may be our own connection
            seen.setdefault("failing_since", now)
            seen["failed_last"] = now
            seen["failed_runs"] = seen.get("failed_runs", 0) + 1
    elif "answered" in before:
        seen["answered"] = before["answered"]
    if answer.reason == _HOST_ANSWERS:
        seen["reached"] = now
    context.recall.observations[_key(url)] = seen


def _of_host(why: guard.Refusal, answer: Answer | None, seen: dict[str, Any]) -> Observation:
    """No `answer` means that an earlier one still holds."""
    if answer is None or answer.reason == _HOST_ANSWERS:
        message = f"{why.message}; its host answers. List it in request_urls to check it"
        when = None if answer else earlier_runs.moment(seen["reached"])
        return replace(uncertain(why.reason, message), checked_at=when)
    if _is_outage(answer):
        return _unreachable(answer, seen)
    if answer.reason == "proxy":
        return uncertain(why.reason, f"{why.message}; behind a proxy, its host is not checked")
    return uncertain(answer.reason, answer.message)


def _read_answer(claim: Claim[UrlFields], answer: Answer, seen: dict[str, Any]) -> Observation:
    status = answer.status
    if _is_outage(answer):
        return _unreachable(answer, seen)
    if status is None:
        return uncertain(answer.reason, answer.message)
    if status in (404, 410):
        return _missing(claim, status, seen)
    if _lands_on_front_page(_url(claim), answer):
        message = "now redirects to the site's front page"
        if answer.moved_to == answer.final:
            return broken("front-page", message, firm=False)
        return uncertain("front-page", message)
    if 200 <= status < 300:
        return _alive(claim, seen, is_reused=False)
    if status == 429:
        return uncertain("rate-limited", "answers 429: too many requests")
    if status in (401, 403, 407, 999):
        return uncertain("login", f"answers {status}: a login wall or a bot filter")
    return uncertain("inconclusive", f"answers {status}, which proves nothing")


def _lands_on_front_page(url: str, answer: Answer) -> bool:
    """Many sites send a deleted page home instead of answering 404."""
    asked, final = urlsplit(url), urlsplit(answer.final)
    is_deep = asked.path.strip("/").count("/") >= 1 and "/index." not in asked.path
    is_front = final.hostname == asked.hostname and final.path in ("", "/") and not final.query
    return is_deep and is_front and 200 <= (answer.status or 0) < 300


def _alive(claim: Claim[UrlFields], seen: dict[str, Any], *, is_reused: bool) -> Observation:
    when = earlier_runs.moment(seen.get("answered")) if is_reused else None
    if not (moved_to := seen.get("moved_to")):
        return Observation(State.PRESENT, "answers", "answers", checked_at=when)
    suggestion = mask(moved_to + "".join(claim.target.partition("#")[1:]))
    message = f"answers, but has moved for good to {suggestion}"
    return Observation(State.PRESENT, "redirected", message, suggestion=suggestion, checked_at=when)


def _unreachable(answer: Answer, seen: dict[str, Any]) -> Observation:
    message = answer.message or f"answers {answer.status}"
    first, last = (earlier_runs.moment(seen.get(name)) for name in ("failing_since", "failed_last"))
    if first and last and last - first >= _FAILED_FOR and seen["failed_runs"] >= _FAILED_RUNS:
        message += f", and has failed since {first:%Y-%m-%d} while other hosts answered"
        return broken("unreachable", message, firm=False)
    return uncertain(answer.reason or "server-error", message)


def _missing(claim: Claim[UrlFields], status: int, seen: dict[str, Any]) -> Observation:
    if answered := earlier_runs.moment(seen.get("answered")):
        message = f"answers {status}; it last worked on {answered:%Y-%m-%d}"
    elif excuse := _why_404_proves_nothing(claim):
        return uncertain("inconclusive", f"answers {status}, but {excuse}")
    else:
        message = f"answers {status}"
    return broken("not-found", message)


def _why_404_proves_nothing(claim: Claim[UrlFields]) -> str | None:
    parts = urlsplit(_url(claim))
    address, use = f"{parts.hostname}{parts.path}", claim.fields.use
    if _HIDES_PRIVATE_PAGES.search(parts.hostname or ""):
        return "so do private pages on that host"
    if use == Use.UNCLEAR:
        return "it is unclear where the address ends"
    if use == Use.PAGE or (_PAGE.search(address) and use != Use.IDENTIFIER):
        return None
    if use == Use.IDENTIFIER or (use != Use.LINK and _NAMES_PACKAGES.search(address)):
        return "it may be an import path or identifier, not a page"
    if use == Use.API or _API.search(address) or (use != Use.LINK and parts.path in ("", "/")):
        return "so may an API's base or an endpoint that takes no GET"
    return None
