"""The user's configuration file, and the untrusted one that a repository may hold."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from verifier.model import FileSource, RepositoryError, UsageError
from verifier.settings import DEFAULT_LIFESPAN_DAYS, Settings

__all__ = ["REPOSITORY_FILE", "default_file", "for_repository", "load"]

APP = "verify-memory"
REPOSITORY_FILE = ".verify-memory.toml"
MAX_CONFIG_BYTES = 1024 * 1024

_ADDED_TO = ("allow_hosts", "path_map")  # the command line adds to the file's, and comes first


def default_file() -> Path:
    import platformdirs

    return platformdirs.user_config_path(APP, appauthor=False) / "config.toml"


def load(config_file: Path | None, overrides: Mapping[str, object]) -> Settings:
    """Defaults, then the file, then `overrides`, in which None means "not given"."""
    import platformdirs

    path = _absolute(config_file) if config_file else default_file()
    values = _read_user_file(path) if config_file or os.path.exists(path) else {}
    given: dict[str, Any] = {name: value for name, value in overrides.items() if value is not None}
    if "every" in given or "cron" in given:
        values.update(every=None, cron=None)
    for name, value in given.items():
        value = _with_absolute_paths(name, value)
        values[name] = (*value, *values.get(name, ())) if name in _ADDED_TO else value
    values["lifespan_days"] = {**DEFAULT_LIFESPAN_DAYS, **values.get("lifespan_days", {})}
    values["config_file"] = path if config_file else None
    values.setdefault("state_dir", platformdirs.user_state_path(APP, appauthor=False))
    values.setdefault("cache_dir", platformdirs.user_cache_path(APP, appauthor=False))
    return Settings(**values)


def for_repository(settings: Settings, files: FileSource) -> Settings:
    """Adds the repository's own lists. They cannot widen what is contacted, written or read."""
    if REPOSITORY_FILE not in files.paths:
        return settings
    from verifier.config.reading import read_repository_values

    try:
        data = files.read(REPOSITORY_FILE)
    except (OSError, RepositoryError) as error:
        raise UsageError(f"{REPOSITORY_FILE}: cannot be read: {error}") from error
    _refuse_large(data, REPOSITORY_FILE)
    added = read_repository_values(data, REPOSITORY_FILE)
    joined: dict[str, Any] = {name: getattr(settings, name) + more for name, more in added.items()}
    return replace(settings, **joined)


def _read_user_file(path: Path) -> dict[str, Any]:
    from verifier.config.reading import read_user_values

    if os.path.exists(path) and not os.path.isfile(path) and str(path) != os.devnull:
        raise UsageError(f"{path}: the configuration must be a regular file")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: cannot read the configuration: {error.strerror}") from error
    _refuse_large(data, str(path))
    return read_user_values(data, path)


def _refuse_large(data: bytes, name: str) -> None:
    if len(data) > MAX_CONFIG_BYTES:
        raise UsageError(f"{name}: is larger than the limit of {MAX_CONFIG_BYTES >> 20} MiB")


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def _with_absolute_paths(name: str, value: Any) -> Any:
    if name in ("repo", "state_dir", "cache_dir", "ca_bundle"):
        return _absolute(value)
    if name == "memory":
        return tuple(map(_absolute, value))
    if name == "path_map":
        return tuple((written, _absolute(local)) for written, local in value)
    return tuple(value) if isinstance(value, list) else value
