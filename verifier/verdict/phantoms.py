"""References that never held. Most are libraries' names or examples; a few are worth a look."""

from __future__ import annotations

from verifier.model import Claim, Stance
from verifier.resolve.observation import Expected, Observation, State
from verifier.verdict.observed import ObservedNote

_NEARBY_LINES = 2


def is_phantom(claim: Claim, seen: Observation, note: ObservedNote) -> bool:
    """It has a lookalike, or those around it do hold."""
    if claim.excused or claim.stance not in (Stance.CURRENT, Stance.DOUBTFUL, Stance.EXAMPLE):
        return False
    expected = claim.stance is Stance.CURRENT and _is_expected(claim, seen, note)
    return expected or seen.suggestion is not None


def _is_expected(claim: Claim, seen: Observation, note: ObservedNote) -> bool:
    """Whether its place or its company says that it should be in this repository."""
    near = note.around(claim.line, _NEARBY_LINES)
    peers = [each for other, each, _ in near if other is not claim and other.kind is claim.kind]
    holding = [peer for peer in peers if peer.is_conclusive]
    in_company = len(holding) > max(1, sum(peer.state is State.ABSENT for peer in peers))
    defined = any(peer.is_broken or ":" in (peer.place or "") for peer in holding)
    return {
        Expected.NEVER: False,
        Expected.AMONG_DEFINITIONS: in_company and defined,
        Expected.IN_COMPANY: in_company,
        Expected.BESIDE_ANY: bool(holding),
        Expected.ALWAYS: True,
    }[seen.expected]
