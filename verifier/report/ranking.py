"""The order in which `review` and the HTML report present causes."""

from __future__ import annotations

from collections.abc import Mapping

from verifier.report.causes import Cause, causes_of
from verifier.report.document import Document


def surest_first(document: Document) -> list[Cause]:
    """Those with a stale claim lead. Confidence counts in tenths, so that a trifle does not
    outweigh how many findings a cause has."""
    claims = {claim["id"]: confidence(claim) or 0 for claim in document["claims"]}
    problems = (problem for note in document["notes"] for problem in note["problems"])
    scores = {each["id"]: each["grounds"]["score"] for each in problems if "grounds" in each}

    def rank(cause: Cause) -> tuple[bool, float]:
        own = [claims[id] for id in cause["findings"] if id in claims]
        surest = max(own or (scores[id] for id in cause["findings"]))
        return not cause["stale"], -round(surest, 1)

    return sorted(causes_of(document), key=rank)


def confidence(entry: Mapping[str, object]) -> float | None:
    value = entry.get("confidence")
    return value if isinstance(value, float) else None
