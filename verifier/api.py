"""The Python API."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from verifier import config
from verifier.model import UsageError
from verifier.report.document import PublicDocument as Document
from verifier.report.document import public
from verifier.run import run

__all__ = ["Document", "UsageError", "verify"]

_Path: TypeAlias = str | PathLike[str]


def verify(
    repo: _Path | None = None,
    *,
    memory: _Path | Iterable[_Path] = (),
    all: bool = False,
    ref: str | None = None,
    since: str | None = None,
    offline: bool | None = None,
    allow_hosts: Iterable[str] = (),
    path_map: Mapping[str, _Path] | None = None,
    host_checks: bool | None = None,
    config_file: _Path | None = None,
    state_dir: _Path | None = None,
    record: bool = False,
) -> Document:
    """Check notes, and return what `verify-memory now --format json` prints.

    The arguments are that command's options; None leaves the choice to the configuration file.
    Dismissals apply, but the audit log is written only with `record`. Raises `UsageError` where
    the command exits with 2. What could not be checked is listed under `errors`.
    """
    overrides = {
        "repo": repo,
        "memory": [memory] if isinstance(memory, str | PathLike) else list(memory),
        "all": all,
        "ref": ref,
        "offline": offline,
        "allow_hosts": [allow_hosts] if isinstance(allow_hosts, str) else list(allow_hosts),
        "path_map": list((path_map or {}).items()),
        "host_checks": host_checks,
        "state_dir": state_dir,
    }
    settings = config.load(Path(config_file) if config_file else None, overrides)
    return public(run(settings, record=record, since=since).document)
