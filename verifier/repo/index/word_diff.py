"""The words of a text, and those that each version of a file lost.

Also runs as a process on the output of `git cat-file`, so it imports no library.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator

from verifier.repo.secrets import SHORTEST, digest, holds_token, secret_words

# What a version is, in a sequence that runs from newer to older.
NEWEST, EARLIER, DELETED = "newest", "earlier", "deleted"
BATCH_FORMAT = "%(objectsize) %(rest)"

_DASH = ord("-")  # `in` is several times quicker for a byte than for a string of one
_SEPARATORS = bytes(b if bytes([b]).isalnum() or b in b"_-" else 32 for b in range(256))
_BLOCK = 1024  # bytes compared at a time
_FEW_LINES = 12
_HEXADECIMAL = b"0123456789abcdef-"  # such a word is no vendor's token, and there may be thousands


def words_of(content: bytes) -> set[bytes]:
    """ASCII identifiers; `--dry-run` yields itself, `dry-run`, `dry` and `run`."""
    words = set(content.translate(_SEPARATORS).split())
    unusual = [word for word in words if len(word) >= SHORTEST or _DASH in word]
    secrets = secret_words([word for word in unusual if len(word) >= SHORTEST])
    tokens = {w for w in secrets if _DASH in w and w.strip(_HEXADECIMAL) and holds_token(w)}
    parts: set[bytes] = set()
    for word in [word for word in unusual if _DASH in word and word not in tokens]:
        parts.add(word.strip(b"-"))
        parts.update(word.split(b"-"))
    parts -= words
    secrets += secret_words([part for part in parts if len(part) >= SHORTEST])
    words |= parts
    words.difference_update(secrets)
    words.update(map(digest, secrets))
    return words


def packed(words: Iterable[bytes]) -> bytes:
    return b" %b " % b" ".join(words)


def text_of(content: bytes | None) -> bytes:
    return content if content and b"\0" not in content[:4096] else b""


def lost_lines(old: bytes, new: bytes) -> set[bytes]:
    """The lines of `old` that stand nowhere in `new`. Only the part that differs is split."""
    room, head, tail = min(len(old), len(new)) - _BLOCK, 0, 0
    while head <= room and old.startswith(new[head : head + _BLOCK], head):
        head += _BLOCK
    while head + tail <= room and old.endswith(_block_before(new, tail), 0, len(old) - tail):
        tail += _BLOCK
    start = old.rfind(b"\n", 0, head) + 1
    rest = len(old) - at if (at := old.find(b"\n", len(old) - tail)) >= 0 else 0
    lost = set(old[start : len(old) - rest].split(b"\n"))
    lost.difference_update(new[start : len(new) - rest].split(b"\n"))
    if not (start or rest):
        return lost
    if len(lost) > _FEW_LINES:
        return lost.difference(new.split(b"\n"))
    framed = b"\n%b\n" % new
    return {line for line in lost if framed.find(b"\n%b\n" % line) < 0}


def _block_before(text: bytes, tail: int) -> bytes:
    return text[len(text) - tail - _BLOCK : len(text) - tail]


def removed_words(versions: Iterable[tuple[str, bytes | None]]) -> Iterator[bytes]:
    """Packed words, for each version that is not `NEWEST`."""
    newer = b""
    for role, content in versions:
        text = text_of(content)
        if role != NEWEST:
            lost = lost_lines(text, newer if role == EARLIER else b"")
            yield packed(words_of(b" ".join(lost))) if any(lost) else b""
        newer = text


def _piped_versions() -> Iterator[tuple[str, bytes]]:
    """Stops at the first object that git cannot read."""
    stream = sys.stdin.buffer
    while len(header := stream.readline().decode().split()) == 2 and header[1] != "missing":
        content = stream.read(int(header[0]))
        if not stream.read(1):
            return
        yield header[1], content


def main() -> None:
    # All at once: the reader is busy, and a full pipe would hold this process up.
    sys.stdout.buffer.write(b"".join([words + b"\n" for words in removed_words(_piped_versions())]))
