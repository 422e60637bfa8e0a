"""Paths outside the repository. They are looked at, never opened or listed."""

from __future__ import annotations

import os
import platform
import posixpath
import re
from typing import Any

from verifier.lazy_regex import lazy
from verifier.masking import mask
from verifier.memory.pathmap import relocated
from verifier.model import Claim
from verifier.resolve import earlier_runs
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    Observation,
    State,
    broken,
    uncertain,
)

SWITCHED_OFF = uncertain("no-host-checks", "was not checked: host checks are off")
OTHER_MACHINE = uncertain("other-machine", "seems to be on another machine")

_HOME = lazy(r"^(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=/|$)")
_PATTERN = lazy(r"[*?{}<>$%\0]|\.\.\.")
# Merely looking at a share or an automounted folder would contact another machine.
_NETWORK = lazy(r"^(?://|/(?:net|afs|Network)/)")
_VOLATILE = lazy(
    r"^/(?:proc|sys|dev|run|var/run)/|^(?:/private|/var)?/tmp/[^/]*$|\.(?:pid|sock|lock|tmp|log)$"
    r"|/\.?caches?/",
    re.IGNORECASE,
)
_ELSEWHERE = lazy(
    r"\b(?:on|in|inside|within) (?:(?:the|our|a|each|every) )?(?:[\w-]+ )?(?:servers?|prod"
    r"|production|staging|containers?|image|VM|VPS|droplet|pods?|runners?|CI|cluster|remote|NAS"
    r"|Pi|EC2|instance|device|docker)\b|\b(?:ssh|scp|kubectl|docker exec) \S|服务器|容器",
    re.IGNORECASE,
)
_SAID_INSTALLED = lazy(r"(?<!be )(?<!not )(?<!gets )\binstalled (?:at|in|to|under)\b")


def observe_path(claim: Claim, context: Context) -> Observation:
    path = claim.target.replace("\\", "/")
    # ".." must not climb out of the mapped folder.
    mapped = str(relocated(posixpath.normpath(path), context.settings.path_map) or "")
    if not mapped and not context.settings.host_checks:
        return SWITCHED_OFF
    if _PATTERN.search(_HOME.sub("", path)):
        return uncertain("pattern", "is a pattern outside the repository")
    local = mapped or _HOME.sub(lambda _: os.path.expanduser("~"), path)
    if not mapped and (is_on_network(local) or is_about_another_machine(claim)):
        return OTHER_MACHINE
    if not os.path.isabs(local):
        return uncertain("outside", "lies outside the repository")
    return _look(claim, os.path.normpath(local), context)


def is_on_network(path: str) -> bool:
    return bool(_NETWORK.match(posixpath.normpath(path)))


def is_about_another_machine(claim: Claim) -> bool:
    return bool(_ELSEWHERE.search(claim.sentence))


def last_seen(key: str, context: Context) -> dict[str, Any]:
    """What an earlier run saw on this machine. Several may share one state folder."""
    seen = earlier_runs.observed(context, key)
    return seen if seen.get("machine") == _machine() else {}


def remember(key: str, path: str, context: Context) -> None:
    mount = os.path.dirname(os.path.realpath(path))
    while not os.path.ismount(mount) and mount != os.path.dirname(mount):
        mount = os.path.dirname(mount)
    context.recall.observations[key] = {
        "machine": _machine(),
        "path": mask(path),
        "mount": mask(mount),
        "seen": f"{context.now:%Y-%m-%d}",
    }


def gone(seen: dict[str, Any]) -> Observation:
    if not os.path.ismount(seen["mount"]):
        return uncertain("unmounted", f"was on {seen['mount']}, which is not mounted")
    message = f"is gone from this machine; it was at {seen['path']} on {seen['seen']}"
    return broken("gone", message, looked=(seen["path"],))


def _machine() -> str:
    return platform.node().partition(".")[0].lower()


def _look(claim: Claim, path: str, context: Context) -> Observation:
    key = f"host:{mask(path)}"
    try:
        os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except (OSError, ValueError):
        return uncertain("unreadable", "is in a place that we cannot look into")
    else:
        remember(key, path, context)
        return Observation(State.PRESENT, "on-host", "exists on this machine", place=path)
    if _VOLATILE.search(path.replace("\\", "/")):
        return uncertain("volatile", "is absent, but such files come and go")
    if seen := last_seen(key, context):
        return gone(seen)
    if _SAID_INSTALLED.search(claim.sentence) and not _is_in_absent_home(path):
        message = "is said to be installed, but was never seen on this machine"
        return Observation(State.DIFFERENT, "never-seen", message, looked=(path,))
    message = "is not on this machine, and may be on another"
    return Observation(State.UNCERTAIN, "never-seen", message, looked=(path,))


def _is_in_absent_home(path: str) -> bool:
    home = re.match(r"(?:[A-Za-z]:)?[/\\](?:Users|home)[/\\][^/\\]+", path)
    return home is not None and not os.path.isdir(home[0])
