"""Reads what is said to be missing from a few words."""

from __future__ import annotations

from verifier.kinds.absence.fields import Subject
from verifier.lazy_regex import lazy
from verifier.reading.nouns import IN_ENGLISH, singular, words_in

_FILLER = set(
    "a an the any this that these our its it we there yet still currently current now new "
    "real actual proper formal dedicated separate automated automatic basic simple full "
    "initial explicit such "
    "project repo repository codebase app application feature functionality support system logic "
    "implementation is are was and with to of at all own more comprehensive note but so".split()
)
_CODE = lazy(r"`([^`\n]+)`")
_BARE_FILE = lazy(r"(?<![\w/.])\.?[\w/-]+(?:\.[\w-]+)*\.[a-z]{2,5}\b(?<!\.js)|\b[\w-]+/(?![\w/])")
_WORD = lazy(r"[^\W_][\w'-]*")
_EASTERN = lazy("|".join(word for word in IN_ENGLISH if word >= "\u3000"))
_SCRIPT_CHANGE = lazy(r"(?<=[A-Za-z])(?=[^\x00-\u024f])|(?<=[^\x00-\u024f])(?=[A-Za-z])")


def subject_of(phrase: str) -> Subject:
    named = _CODE.search(phrase) or _BARE_FILE.search(phrase)
    name = named[named.re.groups] if named else ""
    rest = _CODE.sub(" ", phrase.replace(named[0], " ")) if named else phrase
    rest = _SCRIPT_CHANGE.sub(" ", _EASTERN.sub(r" \g<0> ", rest))
    words: list[str] = []
    for word in _WORD.findall(rest):
        words += words_in(word) if word.isascii() and "2" not in word else [singular(word)]
    return Subject(name.removesuffix("()"), tuple(w for w in words if w not in _FILLER))
