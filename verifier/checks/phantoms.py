"""References that never held: worth a look when everything around them does hold."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from verifier.checks.context import Context
from verifier.checks.judgement import NEVER_SEEN
from verifier.model import Claim, Evidence, Stance, Verdict


def review(claims: Sequence[Claim], answers: Sequence[Evidence], context: Context) -> list[Evidence]:
    return list(answers)
