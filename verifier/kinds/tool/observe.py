"""Programs that a note says are installed. They are looked for, never run."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from verifier.kinds.tool.fields import ToolFields
from verifier.lazy_regex import lazy
from verifier.model import Claim
from verifier.resolve import earlier_runs, host
from verifier.resolve.context import Context
from verifier.resolve.observation import (
    Observation,
    State,
    uncertain,
)

Fields = ToolFields
_SYSTEM_FOLDERS = ("/usr/local/bin", "/usr/local/sbin", "/usr/bin", "/usr/sbin", "/bin", "/sbin")
# A scheduler's PATH lacks what a login shell adds.
_USUAL_FOLDERS = (
    *_SYSTEM_FOLDERS,
    "/opt/*/bin",
    "/snap/bin",
    "/usr/local/go/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/nix/var/nix/profiles/default/bin",
    "/run/current-system/sw/bin",
    "~/bin",
    "~/go/bin",
    "~/.*/bin",  # .local, .cargo, .bun, .deno, .volta, .nix-profile
    "~/.*/shims",  # .pyenv, .rbenv, .asdf
    "~/.dotnet/tools",
    "~/.local/share/mise/shims",
    "~/.local/share/pnpm",
    "~/.nvm/versions/node/*/bin",
    "~/.sdkman/candidates/*/current/bin",
    "~/*conda*/bin",
    "~/miniforge*/bin",
    "~/scoop/shims",
)
_PROJECT_FOLDERS = (".venv/bin", ".venv/Scripts", "venv/bin", "node_modules/.bin", "bin")
_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "Gemfile", "Cargo.toml")
_AS_LIBRARY = lazy(r"\b(?:pip3?|npm|pnpm|yarn|bundler|composer|poetry)\b(?!.* -g\b)")
_SEARCH_PATH = "host:search-path"
_REMEMBERED_FOLDERS = 100


def observe(claims: Sequence[Claim[ToolFields]], context: Context) -> list[Observation]:
    folders = _folders(context) if claims and context.settings.host_checks else []
    return [_observe(claim, folders, context) for claim in claims]


def _observe(claim: Claim[ToolFields], folders: list[str], context: Context) -> Observation:
    if not context.settings.host_checks:
        return host.SWITCHED_OFF
    if host.is_about_another_machine(claim):
        return host.OTHER_MACHINE
    key = f"tool:{claim.target.lower()}"
    seen = host.last_seen(key, context)
    last_folder = [os.path.dirname(seen["path"])] if seen else []
    if path := _find(claim.target, [*folders, *last_folder, *_named_folders(claim)]):
        host.remember(key, path, context)
        return Observation(State.PRESENT, "installed", f"is installed at {path}", place=path)
    # With its whole folder gone, it may have been upgraded into one that only a shell knows.
    if _is_path_short() and not (seen and os.path.isdir(last_folder[0])):
        return uncertain("short-path", "was not found, but this run's PATH is short")
    if seen:
        return host.gone(seen)
    if not claim.fields.exact or _may_be_library(claim, context):
        message = "is not a program on this machine, but may be a package or go by another name"
        return uncertain("never-seen", message)
    message = "is said to be installed, but was never seen on this machine"
    return Observation(State.DIFFERENT, "never-seen", message, looked=("PATH", "the usual folders"))


def _search_path() -> list[str]:
    return [folder for folder in os.get_exec_path() if os.path.isabs(folder)]


def _is_path_short() -> bool:
    return set(_search_path()) <= {*_SYSTEM_FOLDERS, "/snap/bin", "/usr/games", "/usr/local/games"}


def _folders(context: Context) -> list[str]:
    """PATH as it is and as earlier runs had it, then where installers put programs."""
    earlier = earlier_runs.observed(context, _SEARCH_PATH).get("folders", [])
    known = list(dict.fromkeys([*_search_path(), *earlier]))
    context.recall.observations[_SEARCH_PATH] = {"folders": known[:_REMEMBERED_FOLDERS]}
    home = glob.escape(os.path.expanduser("~"))
    for pattern in _USUAL_FOLDERS:
        known += sorted(glob.glob(pattern.replace("~", home)))
    if root := context.project.root:
        known += [str(root / folder) for folder in _PROJECT_FOLDERS]
    return known


def _named_folders(claim: Claim[ToolFields]) -> Iterator[str]:
    """From "installed at ~/tools/jq" and "installed in /srv/bin"."""
    for place in re.findall(
        r"installed (?:at|in|to|under) `?(~?/\w[\w./+-]*|~/[\w./+-]+)", claim.sentence
    ):
        path = os.path.expanduser(place.rstrip("."))
        if not host.is_on_network(path):
            yield from (os.path.dirname(path), path, os.path.join(path, "bin"))


def _find(name: str, folders: list[str]) -> str | None:
    endings = os.environ.get("PATHEXT", ".EXE").split(";") if os.name == "nt" else [""]
    for folder in folders:
        for spelling in dict.fromkeys([name, name.lower()]):
            for ending in endings:
                path = os.path.join(folder, spelling + ending)
                if os.path.isfile(path) and os.access(path, os.X_OK):
                    return path
    return None


def _may_be_library(claim: Claim[ToolFields], context: Context) -> bool:
    if _AS_LIBRARY.search(claim.sentence):
        return True
    repository = context.repository
    name = re.compile(rb"(?<![\w-])%s(?![\w-])" % re.escape(claim.target.encode()), re.IGNORECASE)
    for manifest in _MANIFESTS:
        with suppress(OSError):
            if repository and name.search(repository.read(manifest)):
                return True
    return False
