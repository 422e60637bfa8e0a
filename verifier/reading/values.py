"""The value that a checked claim states, as other wordings would give it."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.model import Claim, Kind, Result

_LITERAL = lazy(
    r"(?<![\w.])v?(\d+(?:[_,]\d{3})*(?:\.\d+)*)|(?<![\w)])[`\"']([\w./-]+)[`\"']"
    r"|\b((?i:true|false|on|off|enabled|disabled))\b"
)
_FIGURE = lazy(r"\d+(?:\.\d+)?")


def stated_value(claim: Claim) -> str:
    """The literal that follows the name of a value or a version; empty if there is none."""
    if claim.kind is Kind.VALUE and (figure := _FIGURE.match(claim.text)):
        return figure[0]  # a quantity or a port, which the name may follow
    name = claim.target.rpartition(".")[2]
    start = claim.sentence.find(name, max(0, claim.sentence.find(claim.text)))
    match = _LITERAL.search(claim.sentence, start + len(name)) if start >= 0 else None
    return match[match.lastindex or 0] if match else ""


def successor_value(result: Result) -> str | None:
    """What takes the place of `stated_value`: of a quantity, the figure without its unit."""
    new = result.evidence.suggestion
    figure = _FIGURE.match(new) if new and _FIGURE.match(result.claim.text) else None
    return figure[0] if figure else new and new.strip("\"'")
