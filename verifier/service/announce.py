"""What follows a scheduled run: its next time for `status`, notifications and the heartbeat."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verifier.audit.errors import RecordError
from verifier.run.recorded import folders_in_scope, state_dir
from verifier.service import roster

if TYPE_CHECKING:
    from verifier.run import Outcome
    from verifier.settings import Settings

_HELD_BACK = (
    "this run is offline, so notify_urls were not told. To check no URLs but still be notified,"
    " use --no-url-checks (url_checks = false) instead"
)


def announce(settings: Settings, outcome: Outcome) -> list[str]:
    """Returns a line for each thing that went wrong. None of them fails the run."""
    failures = []
    try:
        projects = [folder.name for folder in outcome.folders]
        roster.timer_ran(state_dir(settings), projects, all=settings.all)
    except RecordError as error:
        failures.append(f"the next run was not noted: {error}")
    return failures + tell(settings, outcome)


def tell(settings: Settings, outcome: Outcome) -> list[str]:
    """The part of `announce` that leaves the machine."""
    if settings.offline:
        return [_HELD_BACK] if settings.notify_urls and outcome.changes else []
    failures = []
    if settings.notify_urls:
        from verifier.service.notify import notify

        failures += notify(settings, outcome.folders)
    if settings.heartbeat_url:
        from verifier.web.heartbeat import ping

        if failure := ping(settings, not outcome.document["errors"]):
            failures.append(failure)
    return failures


def tell_of_wrong_usage(settings: Settings) -> list[str]:
    """A mistake in a repository's configuration ends the run once its record has the failure."""
    if settings.offline or not settings.notify_urls:
        return []
    from verifier.service.notify import notify

    return notify(settings, folders_in_scope(settings))
