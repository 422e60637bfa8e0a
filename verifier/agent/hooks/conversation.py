"""What the hooks remember within one conversation, in the user's cache folder.

Two copies of a hook may run at once, one from the plugin and one from the settings. A mark is an
empty folder, since only one process can create it.
"""

from __future__ import annotations

import binascii
import json
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_NOTES = "notes.json"
_SAME_EVENT_SECONDS = 10
_KEPT_SECONDS = 30 * 86_400


class KnownNotes:
    """A project's notes when a hook last looked, so that most events need no second look."""

    def __init__(self, root: str, times: dict[str, int], words: list[str]) -> None:
        self.root, self.times, self.words = root, times, words

    def covers(self, path: str) -> bool:
        inside = f"{path}{os.sep}".startswith(os.path.join(self.root, ""))
        return inside and self.times == times_of(self.times)


def times_of(paths: Iterable[str]) -> dict[str, int]:
    return {path: os.stat(path).st_mtime_ns for path in paths if os.path.exists(path)}


class Conversation:
    """Without an id, or without a folder to write to, it remembers nothing."""

    def __init__(self, session: str, agent: str) -> None:
        self._all = os.path.normpath(os.path.join(_cache_folder(), "conversations"))
        self._folder = os.path.join(self._all, _name(session)) if session else None
        self._agent = agent  # a subagent has a context of its own

    def has(self, mark: str) -> bool:
        return self._folder is not None and os.path.exists(self._path(self._folder, mark))

    def claim(self, mark: str) -> bool:
        """Sets the mark. False if it was set already."""
        if self._folder is None:
            return True
        try:
            self._make(self._folder)
            os.mkdir(self._path(self._folder, mark))
        except OSError:
            return not self.has(mark)
        return True

    def forget(self) -> None:
        """For a context that starts afresh. What the other copy has just marked stays."""
        if self._folder:
            _remove_older(self._folder, _SAME_EVENT_SECONDS)

    def sweep(self) -> None:
        _remove_older(self._all, _KEPT_SECONDS)

    def known_notes(self) -> KnownNotes | None:
        if self._folder is None:
            return None
        try:
            with open(os.path.join(self._folder, _NOTES), "rb") as file:
                return KnownNotes(**json.load(file))
        except (OSError, ValueError, TypeError):  # also while another hook is writing it
            return None

    def remember(self, notes: KnownNotes) -> None:
        import contextlib  # only the second process gets here

        if self._folder:
            with contextlib.suppress(OSError):
                self._make(self._folder)
                with open(os.path.join(self._folder, _NOTES), "w", encoding="ascii") as file:
                    json.dump(vars(notes), file)

    def _make(self, folder: str) -> None:
        for each in (os.path.dirname(self._all), folder):
            os.makedirs(each, 0o700, exist_ok=True)

    def _path(self, folder: str, mark: str) -> str:
        return os.path.join(folder, _name(f"{self._agent}\0{mark}"))


def _cache_folder() -> str:
    """As platformdirs has it, whose import would add a quarter to the time of a silent hook."""
    if sys.platform == "win32":
        return os.path.expandvars("%LOCALAPPDATA%/verify-memory/Cache")
    usual = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    return os.path.expanduser(f"{os.environ.get('XDG_CACHE_HOME') or usual}/verify-memory")


def _name(text: str) -> str:
    """64 bits of checksums: importing `hashlib` would take longer than the rest of this module."""
    data = text.encode("utf-8", "backslashreplace")
    return f"{binascii.crc32(data):08x}{binascii.crc32(data[::-1]):08x}"


def _remove_older(folder: str, seconds: float) -> None:
    import contextlib
    import shutil

    with contextlib.suppress(OSError):
        for entry in list(os.scandir(folder)):
            if time.time() - entry.stat().st_mtime > seconds:
                shutil.rmtree(entry.path, ignore_errors=True)
