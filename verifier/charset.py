"""Bytes as text, for notes and configuration. chardet names the encoding."""

from __future__ import annotations

import codecs
from contextlib import suppress
from typing import NamedTuple

UTF8 = "utf-8"
BOM = "\ufeff"

_SHORTEST_TELLING_LINE = 8  # bytes; a shorter line of UTF-16 may pass for UTF-8
_CHANCE_SHARE = 0.05  # of a legacy file's non-ASCII bytes may lie in lines that pass for UTF-8


class UnreadableError(ValueError):
    """The message reads on from the file's name."""


class Saved(NamedTuple):
    exact: str  # with its byte-order mark and line ends
    codec: str

    @property
    def text(self) -> str:
        return self.exact.lstrip(BOM).replace("\r\n", "\n").replace("\r", "\n")

    @property
    def is_guessed(self) -> bool:
        return not self.codec.startswith("utf")


def read(data: bytes) -> Saved:
    if _is_utf8(data):  # nearly always, and chardet takes 0.1 s to load
        return Saved(data.decode(), UTF8)
    import chardet

    codec = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data),
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    if codec in ("utf-16", "utf-32"):  # these would hide the mark, and with it the byte order
        codec += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    if codec is None:
        raise UnreadableError(
            f"is binary, or text in more than one encoding (see line {_first_odd_line(data)}); "
            "save it as UTF-8"
        )
    if not _holds_utf8_too(data, codec):
        with suppress(UnicodeDecodeError):
            return Saved(data.decode(codec), codec)
    if data.count(b"\0") == 1:
        cause = "holds a NUL byte"
    elif b"\0" in data:
        cause = "holds NUL bytes, as when PowerShell appends UTF-16 with >>"
    else:
        cause = "is not UTF-8"
    raise UnreadableError(
        f"is damaged or mixes encodings: line {_first_odd_line(data)} {cause}; "
        "save all of it as UTF-8"
    )


def _is_utf8(data: bytes) -> bool:
    try:
        return "\0" not in data.decode()
    except UnicodeDecodeError:
        return False


def _first_odd_line(data: bytes) -> int:
    return next(n for n, line in enumerate(data.splitlines(), 1) if not _is_utf8(line))


def _holds_utf8_too(data: bytes, codec: str) -> bool:
    """chardet names one encoding even for a file that two programs wrote."""
    sound = [line for line in data.split(b"\n") if _is_utf8(line.removeprefix(b"\0"))]
    if codec.startswith(("utf-16", "utf-32")):
        head = data.partition(b"\n")[0]
        starts_narrow = len(head) > 2 and head.isascii() and head in sound
        return starts_narrow or any(len(line) >= _SHORTEST_TELLING_LINE for line in sound)
    in_sequences, total = _beyond_ascii(data.decode(errors="ignore").encode()), _beyond_ascii(data)
    is_cut = in_sequences > total * 0.8
    return is_cut or sum(map(_beyond_ascii, sound)) > total * _CHANCE_SHARE


def _beyond_ascii(data: bytes) -> int:
    return len(data) - len(data.decode("ascii", "ignore"))
