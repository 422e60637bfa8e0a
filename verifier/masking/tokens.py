"""Credentials that their own form gives away."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.lazy_regex import lazy
from verifier.masking import shapes
from verifier.masking.shapes import Span

_VENDOR_TOKENS = {
    "GitHub": r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}",
    "GitLab": r"glpat-[\w-]{16,}",
    "Slack": r"xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}",
    "OpenAI, Anthropic": r"sk-(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{20,}",
    "Stripe": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{16,}",
    "AWS": r"A[KS]IA[A-Z0-9]{16}\b",
    "Google": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{20,}",
    "npm, PyPI, Hugging Face": r"(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{30,}",
    "Grafana, SendGrid": r"glsa_\w{20,}|SG\.[\w-]{20,30}\.[\w-]{30,}",
    "Groq, Supabase, xAI, Vault": r"(?:gsk_|sbp_|sb_secret_|xai-|hvs\.)[\w-]{24,}",
    "Telegram": r"(?:bot)?\d{8,12}:AA[\w-]{30,}",
    "JWT": r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*",
}
VENDOR_TOKEN = "|".join(_VENDOR_TOKENS.values())
_TOKEN = lazy(rf"(?<![A-Za-z0-9_-])(?:{VENDOR_TOKEN})", re.ASCII)
_TOKEN_LENGTH = lazy(r"[\w.:-]{16}", re.ASCII)
_PRIVATE_KEY = lazy(r"PRIVATE KEY-----(?:\s|\\n)*+((?:[A-Za-z0-9+/=]{16,}+(?:\s|\\n)*+)++)")
_BEARER = lazy(r"\b(?:[Bb]earer|Basic|[Aa]uthorization: *[Tt]oken) +([\w.~+/=-]{12,})", re.ASCII)
_WORD = lazy(r"[\w/\\+.~%@-]{12,}+(?:={1,2}(?![\w/]))?", re.ASCII)
_PART = lazy(r"[\w+-]{12,}+=*", re.ASCII)
_BASE64 = lazy(r"[A-Za-z0-9][\w/+-]{19,}+=*", re.ASCII)
_DIGIT_OR_HUMP = lazy(r"\d|[a-z][A-Z]")
_FILE = lazy(r"\.[a-z][a-z0-9]{0,6}\.?$")
_FOLDERS = lazy(r"^\d+/|(?:^|[/\\])(?:~|\.{1,2}|[a-z._-]{3,})[/\\]")
_SAID_COMMIT = lazy(r"(?i)\b(?:commit|sha|rev|revision|in|at|of)\W{1,3}$")


def find(text: str) -> Iterator[Span]:
    # Every message passes through here, so each pattern waits behind a cheaper test.
    if _TOKEN_LENGTH.search(text):
        yield from (match.span() for match in _TOKEN.finditer(text))
    if "PRIVATE KEY" in text:
        for match in _PRIVATE_KEY.finditer(text):
            yield match.start(1), match.start(1) + len(match[1].rstrip())
    if "earer" in text or "uthorization" in text:
        yield from (m.span(1) for m in _BEARER.finditer(text) if shapes.is_opaque(m[1]))


def random_words(text: str) -> Iterator[Span]:
    """File names and commit ids stay readable, however random they look."""
    for word in _WORD.finditer(text):
        if not _DIGIT_OR_HUMP.search(word[0]) or _FILE.search(word[0].partition("@")[0]):
            continue
        in_path = bool(_FOLDERS.search(word[0]))
        for part in _PART.finditer(text, *word.span()):
            if not has_random_run(part[0]) or _is_long_commit_id(text, part):
                continue
            # Build and temporary folders have short or one-case names.
            if not in_path or (len(part[0]) >= 16 and _has_both_cases(part[0])):
                yield part.span()
        if not in_path and _BASE64.fullmatch(word[0]) and _is_random_when_joined(word[0]):
            yield word.span()


def has_random_run(text: str) -> bool:
    runs = re.findall(r"[A-Za-z0-9]{12,}", text)
    return any(shapes.is_random(run) and not shapes.is_commit_id(run) for run in runs)


def _has_both_cases(text: str) -> bool:
    return text not in (text.lower(), text.upper())


def _is_random_when_joined(word: str) -> bool:
    """Base64 has a sign now and then, a name or a path between all its words."""
    runs = re.findall(r"[A-Za-z0-9]+", word)
    changes_case = len(re.findall(r"[a-z][A-Z]", word)) >= 3
    return changes_case and len(runs) * 6 <= len(word) and shapes.is_random("".join(runs))


def _is_long_commit_id(text: str, part: re.Match[str]) -> bool:
    """Of a repository that uses SHA-256."""
    return len(part[0]) == 64 and bool(
        _SAID_COMMIT.search(text, max(0, part.start() - 12), part.start())
    )
