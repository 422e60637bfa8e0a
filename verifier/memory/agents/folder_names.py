"""The name that Claude Code gives a project's folder, and the paths that give a name."""

from __future__ import annotations

import os
import re
import struct
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

_LIMIT = 200  # characters, after which a hash of the path follows
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def folder_name(path: str) -> str:
    dashed = _dashed(path)
    return dashed if len(dashed) <= _LIMIT else f"{dashed[:_LIMIT]}-{_hash(_as_read(path))}"


def is_name_of(name: str, path: str) -> bool:
    expected = folder_name(path)
    return name == expected or (is_windows(name) and name.lower() == expected.lower())


def may_be_name_of(name: str, path: str) -> bool:
    """Also true of a long name with another hash, as earlier versions made them."""
    return is_name_of(name, path) or (
        len(name) > _LIMIT and name[:_LIMIT] == folder_name(path)[:_LIMIT]
    )


def may_lie_below(name: str, path: str) -> bool:
    return name.lower().startswith(f"{_dashed(path)}-"[:_LIMIT].lower())


def is_windows(name: str) -> bool:
    return name[1:3] == "--" and name[0] != "-"


def folders_named(name: str, written: str, local: Path) -> Iterator[Path]:
    """Folders from `local` down whose path gives this name. Only fitting branches are entered."""
    if is_name_of(name, written):
        yield local
    elif may_lie_below(name, written):
        # Past the cut every branch fits, so the search ends at a repository or a link.
        if len(_dashed(written)) > _LIMIT and (
            local.is_symlink() or os.path.exists(local / ".git")
        ):
            return
        try:
            entries = sorted(os.listdir(local))
        except OSError:
            return
        for entry in entries:
            below = f"{written}/{entry}"
            fits = may_lie_below(name + "-", below)
            if fits and os.path.isdir(local / entry):
                yield from folders_named(name, below, local / entry)


def _as_read(path: str) -> str:
    """Accents are composed on macOS only, whose home folders may be mapped to here."""
    on_macos = sys.platform == "darwin" or path.startswith("/Users/")
    return unicodedata.normalize("NFC", path) if on_macos else path


def _dashed(path: str) -> str:
    # JavaScript counts a character beyond U+FFFF as two.
    return re.sub("[^A-Za-z0-9]", "-", re.sub("[\U00010000-\U0010ffff]", "--", _as_read(path)))


def _hash(path: str) -> str:
    value = 0
    for (unit,) in struct.iter_unpack("<H", path.encode("utf-16-le", "surrogatepass")):
        value = (value * 31 + unit) % 2**32
    value, digits = min(value, 2**32 - value), ""  # the magnitude of a signed 32-bit number
    while value:
        value, digit = divmod(value, len(_DIGITS))
        digits = _DIGITS[digit] + digits
    return digits or "0"
