"""Splits a file's bytes into stretches of one encoding each. Shared by notes and configuration."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

UTF8 = "utf-8"
WINDOWS = "cp1252"
_UTF16_LE = "utf-16-le"
_UTF16_BE = "utf-16-be"

_UTF32_MARKS = {codecs.BOM_UTF32_LE: "utf-32-le", codecs.BOM_UTF32_BE: "utf-32-be"}
_WIDE_START = re.compile(rb"\xff\xfe(?=.{0,200}\0)|(?:[\t-~]\0){2}|\n\0\Z", re.DOTALL)
_BIG_ENDIAN_START = re.compile(rb"\xfe\xff|(?:\0[\t-~]){2}")
_CONTROL = re.compile(rb"[\0-\x08\x0b-\x0c\x0e-\x1f]")
_UNDECODED = re.compile("[\ud800-\udfff]")


class Stretch(NamedTuple):
    """`text` encodes back to exactly the bytes from `start` on; bad bytes are lone surrogates."""

    start: int
    codec: str
    text: str

    def encode(self, text: str) -> bytes:
        return text.encode(self.codec, _errors(self.codec))


def stretches(data: bytes) -> list[Stretch]:
    """Byte-order marks fall between the stretches."""
    if codec := _UTF32_MARKS.get(data[:4]):
        try:
            return [_stretch(data, 4, len(data), codec)]
        except UnicodeDecodeError:
            pass
    if _BIG_ENDIAN_START.match(data):
        return [_wide(data, 0, len(data), _UTF16_BE)]
    found: list[Stretch] = []
    position = 0
    while position < len(data):
        start = _wide_start(data, position)
        found.extend(_narrow(data, position, start))
        position = _wide_end(data, start)
        if position > start:
            found.append(_wide(data, start, position, _UTF16_LE))
    return found


def readable(parts: list[Stretch]) -> str:
    """The text with "\\n" for every line end and U+FFFD for every byte that means nothing."""
    text = "".join(part.text for part in parts).replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else _UNDECODED.sub("\ufffd", text)


def _errors(codec: str) -> str:
    return "surrogateescape" if codec in (UTF8, WINDOWS) else "surrogatepass"


def _stretch(data: bytes, start: int, end: int, codec: str) -> Stretch:
    return Stretch(start, codec, data[start:end].decode(codec, _errors(codec)))


def _wide(data: bytes, start: int, end: int, codec: str) -> Stretch:
    while data.startswith("\ufeff".encode(codec), start, end):
        start += 2
    return _stretch(data, start, end - (end - start) % 2, codec)


def _narrow(data: bytes, start: int, end: int) -> Iterator[Stretch]:
    while data.startswith(codecs.BOM_UTF8, start, end):
        start += len(codecs.BOM_UTF8)
    if start == end:
        return
    if _is_utf8(data[start:end]):
        yield _stretch(data, start, end, UTF8)
        return
    # Two editors may have written the file, so each line is judged alone.
    for codec, lines in groupby(data[start:end].splitlines(keepends=True), _codec_of_line):
        stop = start + sum(map(len, lines))
        yield _stretch(data, start, stop, codec)
        start = stop


def _codec_of_line(line: bytes) -> str:
    text = line.decode(UTF8, "surrogateescape")
    bad = len(_UNDECODED.findall(text))
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    return WINDOWS if bad > good else UTF8


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode(UTF8)
    except UnicodeDecodeError:
        return False
    return True


def _is_plain_text(data: bytes) -> bool:
    return not _CONTROL.search(data) and _is_utf8(data)


def _wide_start(data: bytes, position: int) -> int:
    """Where UTF-16 begins: at the top, or wherever a Windows shell appended it."""
    if data.startswith(codecs.BOM_UTF16_LE, position):
        return position
    match = _WIDE_START.search(data, position) if data.find(0, position) >= 0 else None
    if match is None:
        return len(data)
    start = match.start()
    line = max(position, data.rfind(b"\n", position, start) + 1)
    # A line that opens with non-Latin letters shows its first zero byte only later.
    opens_wide = (start - line) % 2 == 0 and not _is_plain_text(data[line:start])
    return line if opens_wide and not match[0].startswith(codecs.BOM_UTF16_LE) else start


def _wide_end(data: bytes, start: int) -> int:
    """The first UTF-16 line end that ordinary text follows, or the end of the file."""
    position = start
    while (position := data.find(b"\n\0", position)) >= 0:
        if (position - start) % 2:
            position += 1
            continue
        position += 2
        zero = data.find(0, position)
        following = data[position:] if zero < 0 else data[position : max(position, zero - 1)]
        lines = following[: following.rfind(b"\n") + 1]
        if (b" " in lines or (lines and zero < 0)) and _is_plain_text(lines):
            return position
    return len(data)
