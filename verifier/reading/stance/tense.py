"""Spots the English simple past, which no list of cue words could cover."""

from __future__ import annotations

from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.reading.stance.lexicon import Cue, Hit

# A subject, a verb in -ed or a common irregular one, then the start of an object.
_VERB = lazy(
    r"(?P<before>(?<![\w'-])[A-Za-z]{2,}+|\x01) "
    r"(?P<verb>[a-z]{2,}[a-df-z]ed|got|found|made|took|ran|wrote|gave|saw|told|lost|left)"
    r"(?= (?:\x01|(?:the|an?|that|its|their|all|two|three) ))"
)
# After these the word is a participle or an adjective: "is named", "the shared".
_NO_SUBJECT = frozenset(
    "is are be been being get gets not has have and or the an in of for with to on by as from via "
    "its their each every any all one when if once unless only also use uses using into".split()
)
_DESCRIBING = frozenset(
    "called named titled labelled labeled prefixed marked tagged typed based embedded nested "
    "shared generated exported dedicated required expected provided annotated declared".split()
)
_PLURAL_FOLLOWS = lazy(r" (?!as\b|this\b|its\b|unless\b|across\b|\w+times\b)[a-z]+s\b")
_DETERMINER = lazy(r"(?i)\b(?:an?|the|any|each|every) $")


def is_adjective(hit: Hit, text: str) -> bool:
    """ "Failed jobs are retried" and "after a failed upload" tell of no failure."""
    return hit.phrase == "failed" and bool(
        _PLURAL_FOLLOWS.match(text, hit.end)
        or _DETERMINER.search(text[max(0, hit.start - 8) : hit.start])
    )


def past_verbs(text: str) -> Iterator[Hit]:
    for match in _VERB.finditer(text):
        if match["before"].lower() not in _NO_SUBJECT and match["verb"] not in _DESCRIBING:
            yield Hit(*match.span("verb"), match["verb"], frozenset({Cue.PAST}))
