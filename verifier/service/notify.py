"""Tells each notification address what is new, through Apprise."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.audit import outbox
from verifier.audit.entries import Change
from verifier.audit.errors import RecordError
from verifier.identity import stable_id
from verifier.report import changes
from verifier.settings import Settings

if TYPE_CHECKING:
    from apprise import Apprise

_MOST_LISTED = 30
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
                    _send(sender, news.changes)
                news.delivered()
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


def _send(sender: Apprise, news: Sequence[Change]) -> None:
    from apprise import NotifyFormat, NotifyType

    tally = Counter(change["action"] for change in news)
    body = changes.render(news[:_MOST_LISTED]).translate(_NO_MENTIONS)
    if len(news) > _MOST_LISTED:
        body += f"\n{len(news) - _MOST_LISTED:,} more are in `verify-memory log`."
    worrying = _WORRYING & tally.keys()
    sent = sender.notify(
        title="verify-memory: " + ", ".join(f"{n:,} {action}" for action, n in tally.items()),
        body=body,
        body_format=NotifyFormat.TEXT,
        notify_type=NotifyType.WARNING if worrying else NotifyType.SUCCESS,
    )
    if not sent:
        raise _NotSentError("the notification was not delivered")
