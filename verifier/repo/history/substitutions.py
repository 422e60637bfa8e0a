"""Which word a commit wrote in the place of another, in lines that are otherwise the same."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verifier.lazy_regex import lazy

_WORD = lazy(rb"\w+")
_MAX_LINES = 12  # of one file
_LONGEST_LINE = 400
_TELLING_WORDS = 3  # beside the name; `"x",` or `case x:` may be any entry of a list


class Substitution(NamedTuple):
    name: str
    is_repeated: bool  # on different lines, or in several files
    is_telling: bool  # the lines alone show it, however the two are spelt


def substitute_for(name: str, versions: Iterable[tuple[bytes, bytes]]) -> Substitution | None:
    """`versions` are files before and after. None where the lines disagree, as after a split."""
    settings: dict[bytes, set[bytes]] = {}
    count: Counter[bytes] = Counter()
    for before, after in versions:
        for setting, word in _substitutions(name.encode(), before, after):
            count[word] += 1
            settings.setdefault(word, set()).add(setting)
    ranked = Counter({word: len(each) for word, each in settings.items()}).most_common(2)
    if not ranked or (len(ranked) > 1 and ranked[0][1] < 3 * ranked[1][1]):
        return None
    word = ranked[0][0]
    around = {each for setting in settings[word] for each in _WORD.findall(setting)}
    telling = len(settings[word]) > 1 and len(around) >= _TELLING_WORDS
    return Substitution(word.decode(), count[word] > 1, telling)


def _substitutions(name: bytes, before: bytes, after: bytes) -> Iterator[tuple[bytes, bytes]]:
    """What stands around the name on a line, with each word that is new to the file and now
    stands there."""
    old, new = ({*map(bytes.strip, text.split(b"\n"))} for text in (before, after))
    lost = sorted(line for line in old - new if name in line and len(line) < _LONGEST_LINE)
    gained = new - old
    letter = rb"[\w:-]" if b":" in name else rb"[\w-]" if b"-" in name else rb"\w"
    whole = re.compile(rb"(?<!%b)%b(?!%b)" % (letter, re.escape(name), letter))
    for line in lost[:_MAX_LINES]:
        pieces = whole.split(line)
        if len(pieces) == 1:
            continue
        for other in gained:
            if other.startswith(pieces[0]) and other.endswith(pieces[-1]):
                found = re.match(rb"[A-Za-z_-]%b*" % letter, other[len(pieces[0]) :])
                if found and found[0].join(pieces) == other and not _holds(before, found[0]):
                    yield b" ".join(pieces), found[0]


def _holds(text: bytes, word: bytes) -> bool:
    return word in text and bool(re.search(rb"(?<!\w)%b(?!\w)" % re.escape(word), text))
