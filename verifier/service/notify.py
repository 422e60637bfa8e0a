"""Tells each notification address what is new, through Apprise."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.audit import outbox
from verifier.audit.errors import RecordError
from verifier.identity import stable_id
from verifier.report import changes
from verifier.settings import Settings

if TYPE_CHECKING:
    from apprise import Apprise

_LISTED = (30, 10, 3, 1)  # changes in a message, and in each further try after a refusal
_CUT_SHORT = "an earlier message was interrupted and may be missing; see `verify-memory log`"
_WORRYING = {"stale", "failed", "set-aside"}
# Keeps "@everyone" in a note or a commit subject from paging a whole channel.
_NO_MENTIONS = str.maketrans({"@": "@\u200b", "<": "<\u200b"})


class _NotSentError(Exception):
    """Reads on from the address's number. An address holds a token, so none is ever quoted."""


def notify(settings: Settings, folders: Sequence[Path]) -> list[str]:
    """Says what went wrong. What an address did not get is sent to it after the next run."""
    failures = []
    for number, url in enumerate(settings.notify_urls, 1):
        channel = f"notify-{stable_id(url)}"
        try:
            sender = _sender(url)  # even without news, so that a bad address shows at once
            with outbox.pending(folders, channel, settings.lock_wait_seconds) as news:
                if news.changes:
                    with news.sending():
                        _send(sender, news)
                else:
                    news.nothing_to_send()
                if news.was_cut_short:
                    failures.append(f"notify_urls entry {number}: {_CUT_SHORT}")
        except (_NotSentError, RecordError) as error:
            failures.append(f"notify_urls entry {number}: {error}; the next run tries again")
    return failures


def _sender(url: str) -> Apprise:
    try:
        import apprise
    except ImportError:
        raise _NotSentError("Apprise is missing; install verify-memory's extra `notify`") from None

    sender = apprise.Apprise()
    if not sender.add(url):
        raise _NotSentError("Apprise does not understand this address")
    return sender


def _send(sender: Apprise, news: outbox.Outbox) -> None:
    """Apprise does not tell a refusal from an outage, so shorter messages find out which it is.

    The bare tally is the last resort of a second run: it gets past a filter on what notes say.
    """
    from apprise import NotifyFormat, NotifyType

    tally = Counter(change["action"] for change in news.changes)
    title = "verify-memory: " + ", ".join(f"{n:,} {action}" for action, n in tally.items())
    kind = NotifyType.WARNING if _WORRYING & tally.keys() else NotifyType.SUCCESS
    most = next((n for n in range(_LISTED[0], 0, -1) if _fits(sender, title, _body(news, n))), 0)
    counts = [min(count, most) for count in _LISTED] + [0] * news.was_refused
    patience = min(service.socket_read_timeout for service in sender)
    for body in dict.fromkeys(_body(news, count) for count in counts):
        started = time.monotonic()
        if sender.notify(title=title, body=body, body_format=NotifyFormat.TEXT, notify_type=kind):
            return
        if time.monotonic() - started >= patience:
            break  # silence is no refusal, and that message may have arrived
    raise _NotSentError("the notification was not delivered")


def _body(news: outbox.Outbox, count: int) -> str:
    """Lists the newest changes, so that an old one that is refused cannot keep them out."""
    newest = sorted(news.changes, key=lambda change: change["at"], reverse=True)[:count]
    listed = [change for change in news.changes if change in newest]
    lines = [changes.render(listed).translate(_NO_MENTIONS)] if listed else []
    if left_out := len(news.changes) - len(listed):
        lines.append(f"{left_out:,}{' more' * bool(listed)} in `verify-memory log`.")
    if news.may_lack_one:
        lines.append(f"Also, {_CUT_SHORT}.")
    return "\n".join(lines)


def _fits(sender: Apprise, title: str, body: str) -> bool:
    """Some services count bytes, and some count the title."""
    size = len(f"{title}\r\n{body}".encode(errors="replace"))
    return all(
        service.overflow_mode == "split" or size <= service.body_maxlen for service in sender
    )
