"""Every option, defined once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

DEFAULT_LIFESPAN_DAYS = {
    "project": 45,
    "reference": 180,
    "feedback": 730,
    "user": 1095,
    "handoff": 7,
    "untyped": 180,
}


PROBLEM_CODES = (
    "automated-noise",
    "bad-encoding",
    "bad-frontmatter",
    "code-changed",
    "dead-rule",
    "duplicate",
    "index-holds-content",
    "index-too-long",
    "missing-note",
    "missing-why",
    "not-indexed",
    "notes-disagree",
    "orphaned",
    "past-lifespan",
    "relative-date",
    "repeats-stale",
    "secret",
    "shared-memory",
    "stranded-memory",
)


def option(help: str, example: str | None = None, **rules: object) -> dict[str, Any]:
    """Marks a field as a key of the configuration file, whose type is the field's.

    `example` is a TOML value for the sample, which otherwise shows the default. The rules are
    `choices`, `positive` and `in_repository` (a repository's own file may add to this list).
    """
    return {"help": help, "example": example, **rules}


@dataclass(frozen=True, slots=True)
class ProjectSettings:
    """One `[[projects]]` entry of the user's configuration."""

    repo: Path = field(metadata=option("The repository.", '"~/src/shop"'))
    memory: tuple[Path, ...] = field(
        default=(), metadata=option("Notes to check instead of those found.", '["~/notes/shop"]')
    )
    ref: str | None = field(
        default=None,
        metadata=option("Check this revision instead of the working tree.", '"origin/main"'),
    )
    fetch: bool = field(default=False, metadata=option("Fetch `ref` before each check."))
    every: str | None = field(
        default=None, metadata=option("This project's own interval for the daemon.", '"2h"')
    )
    cron: str | None = field(
        default=None, metadata=option("Or its own crontab schedule.", '"0 6 * * 1-5"')
    )


@dataclass(frozen=True, slots=True)
class Settings:
    # Chosen on the command line only.
    repo: Path | None = None
    memory: tuple[Path, ...] = ()
    all: bool = False
    ref: str | None = None
    fetch: bool = False
    config_file: Path | None = None

    # `config.load` fills in the platform's folders. No `cache_dir` means that nothing is cached.
    state_dir: Path | None = field(
        default=None,
        metadata=option(
            "Where the audit log, reports and record go. Never a place that an agent loads.",
            '"~/.local/state/verify-memory"',
        ),
    )
    cache_dir: Path | None = field(
        default=None,
        metadata=option(
            "Where caches go. They can be deleted at any time.", '"~/.cache/verify-memory"'
        ),
    )
    fail_on: str = field(
        default="stale",
        metadata=option(
            "The mildest verdict that makes the exit code 1.", choices=("stale", "suspect", "never")
        ),
    )
    lock_wait_seconds: float = field(
        default=120, metadata=option("How long a run waits for another one on the same project.")
    )
    projects: tuple[ProjectSettings, ...] = field(
        default=(),
        metadata=option(
            "A project for --all, besides those with auto memory or a record. Repeat for each."
        ),
    )
    # (path as notes write it, where it is now)
    path_map: tuple[tuple[str, Path], ...] = field(
        default=(),
        metadata=option(
            "Paths in notes and memory folder names that live elsewhere now, as with --map.",
            '{ "/home/me/shop" = "/repo" }',
        ),
    )
    host_checks: bool = field(
        default=True,
        metadata=option(
            "Check claims about this machine: installed tools, paths outside the repository."
        ),
    )

    extra_notes: tuple[str, ...] = field(
        default=(),
        metadata=option(
            "More Markdown notes inside the repository, as globs from its root.",
            '["docs/agent/**/*.md"]',
            in_repository=True,
        ),
    )
    ignore_notes: tuple[str, ...] = field(
        default=(),
        metadata=option(
            "Notes to leave out, as globs on their file.",
            '["memory/archive/", "scratch-*.md"]',
            in_repository=True,
        ),
    )
    ignore_claims: tuple[str, ...] = field(
        default=(),
        metadata=option(
            "Claims to ignore, as globs on their text.",
            '["build/*", "LEGACY_*"]',
            in_repository=True,
        ),
    )
    ignore_problems: tuple[str, ...] = field(
        default=(),
        metadata=option(
            "Problem codes to switch off.",
            '["missing-why"]',
            in_repository=True,
            choices=PROBLEM_CODES,
        ),
    )

    lifespan_days: Mapping[str, int] = field(
        default_factory=DEFAULT_LIFESPAN_DAYS.copy,
        metadata=option("Days until a note of each type is due for review; 0 means never."),
    )
    noise_markers: tuple[str, ...] = field(
        default=(),
        metadata=option(
            "Strings that mark script output in a note, besides the built-in ones.",
            '["[nightly-sync]"]',
        ),
    )

    offline: bool = field(
        default=False,
        metadata=option("Contact nothing: no URL, ticket, fetch, notification or heartbeat."),
    )
    url_checks: bool = field(
        default=True,
        metadata=option("Check URLs and tickets. With false, notifications still go out."),
    )
    allow_hosts: tuple[str, ...] = field(
        default=(),
        metadata=option(
            "Loopback and private hosts that may be contacted.", '["grafana.internal"]'
        ),
    )
    request_urls: tuple[str, ...] = field(
        default=(),
        metadata=option(
            "URLs that are safe to request though they do not read as pages; * is any text.",
            '["api.example.com/v1/catalog/*"]',
        ),
    )
    host_headers: Mapping[str, Mapping[str, str]] = field(
        default_factory=dict,
        metadata=option(
            "Headers for a host, each naming the environment variable that holds its value.",
            '{ "grafana.internal" = { Authorization = "GRAFANA_AUTH" } }',
        ),
    )
    url_timeout_seconds: float = field(
        default=10, metadata=option("The longest wait for one URL.", positive=True)
    )
    url_deadline_seconds: float = field(
        default=120, metadata=option("The longest wait for all URLs together.", positive=True)
    )
    url_interval_seconds: float = field(
        default=0.5, metadata=option("The pause between two requests to one host.")
    )
    url_cache_hours: float = field(
        default=24, metadata=option("How long a URL that answered is not asked again.")
    )
    ca_bundle: Path | None = field(
        default=None,
        metadata=option(
            "A file of certificates to trust, for a company CA.", '"/etc/ssl/company.pem"'
        ),
    )
    github_api_url: str = field(
        default="https://api.github.com",
        metadata=option("GitHub's API, for issues and pull requests."),
    )
    github_token_env: str = field(
        default="GITHUB_TOKEN",
        metadata=option("The environment variable that holds a GitHub token."),
    )

    every: str | None = field(default=None, metadata=option("The daemon's interval.", '"30m"'))
    cron: str | None = field(
        default=None, metadata=option("Or its schedule, as in a crontab.", '"0 6 * * 1-5"')
    )
    watch: bool = field(
        default=False,
        metadata=option("The daemon also checks after a commit, checkout or note edit."),
    )
    uncommitted_grace_minutes: float = field(
        default=120,
        metadata=option("How long an uncommitted break lasts before a scheduled run logs it."),
    )
    notify_urls: tuple[str, ...] = field(
        default=(),
        metadata=option(
            "Apprise URLs to tell when findings appear or resolve.",
            '["ntfys://ntfy.example.com/memory"]',
        ),
    )
    heartbeat_url: str | None = field(
        default=None,
        metadata=option(
            "Requested after each scheduled run.", '"https://monitor.example.com/ping/memory"'
        ),
    )
