"""References that belong to another time or place, and are right as they stand."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.model import Claim

_RELEASE = r"[`*]*(?:v\d+(?:\.[\dx]+)*|\d+\.x|(?:version|release|tag|commit) `?[\w.-]*\d)"
_OTHER_REVISION = lazy(
    rf"(?i)\b(?:as of|at|in|on|before|until|up to|still(?: on| runs)?) (?:the )?"
    rf"{_RELEASE}(?![/\w]*/)"
    r"|\bgit (?:show|blame|log|checkout|restore|diff)\b[^`\n]*(?: -- |\w:\w)"
)
_OTHER_PROJECT = lazy(
    r"(?i)^\W*(?:over )?in (?:the|our) (?!same |whole |main |current |root )"
    r"[`*]*[\w-]+[`*]* (?:project|app|fork)\b"
)
# A frame of a Python or Node stack trace, or a compiler's complaint.
_QUOTED_OUTPUT = lazy(
    r"""^\s*(?:File "[^"]+", line \d|at .*:\d+:\d+\)?$|\S+:\d+(?::\d+)?: (?:error|warning))"""
)


def pinned_to(claim: Claim, note_text: str) -> str | None:
    """What the reference may describe instead of today's code. A hint is enough."""
    line = note_text.split("\n", claim.line)[claim.line - 1]
    if _QUOTED_OUTPUT.match(line):
        return "what a program once printed"
    if _OTHER_REVISION.search(claim.sentence):
        return "another revision"
    return "another project" if _OTHER_PROJECT.match(claim.sentence) else None
