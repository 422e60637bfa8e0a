"""Every option, defined once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

DEFAULT_LIFESPAN_DAYS = {
    "project": 45,
    "reference": 180,
    "feedback": 730,
    "user": 1095,
    "handoff": 7,
}


@dataclass(frozen=True, slots=True)
class ProjectSettings:
    """One `[[projects]]` entry of the user's configuration."""

    repo: Path
    memory: tuple[Path, ...] = ()
    ref: str | None = None
    fetch: bool = False
    every: str | None = None
    cron: str | None = None


@dataclass(frozen=True, slots=True)
class Settings:
    # Chosen on the command line.
    repo: Path | None = None
    memory: tuple[Path, ...] = ()
    all: bool = False
    ref: str | None = None
    fetch: bool = False
    config_file: Path | None = None

    state_dir: Path | None = None  # `config.load` fills in the platform's default
    cache_dir: Path | None = None  # likewise; None means that nothing is cached
    fail_on: str = "stale"
    lock_wait_seconds: float = 120
    projects: tuple[ProjectSettings, ...] = ()
    path_map: tuple[tuple[str, Path], ...] = ()  # (path as notes write it, where it is now)
    host_checks: bool = True

    # A repository's own configuration may add to these four, and to nothing else.
    extra_notes: tuple[str, ...] = ()  # globs inside the repository
    ignore_notes: tuple[str, ...] = ()  # globs on a note's file
    ignore_claims: tuple[str, ...] = ()  # globs on a claim's text
    ignore_problems: tuple[str, ...] = ()  # problem codes

    lifespan_days: Mapping[str, int] = field(default_factory=DEFAULT_LIFESPAN_DAYS.copy)
    noise_markers: tuple[str, ...] = ()  # added to the built-in ones

    offline: bool = False
    allow_hosts: tuple[str, ...] = ()
    # host -> header name -> the environment variable that holds its value
    host_headers: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    url_timeout_seconds: float = 10
    url_deadline_seconds: float = 120
    url_interval_seconds: float = 0.5
    url_cache_hours: float = 24
    ca_bundle: Path | None = None
    github_api_url: str = "https://api.github.com"
    github_token_env: str = "GITHUB_TOKEN"

    every: str | None = None
    cron: str | None = None
    watch: bool = False
    uncommitted_grace_minutes: float = 120
    notify_urls: tuple[str, ...] = ()
    heartbeat_url: str | None = None
