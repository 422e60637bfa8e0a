"""Keeps credentials that lie in a repository out of its caches."""

from __future__ import annotations

import hashlib
import re
from functools import cache

from verifier.masking import mask
from verifier.masking.tokens import VENDOR_TOKEN

SHORTEST = 8  # bytes of a word that may be a password
# A shorter word than a token counts only as a mix of capitals, small letters and digits.
_LONG_OR_MIXED = rb"(?=[^ ]{15}|(?=[^ ]*[A-Z])(?=[^ ]*[a-z])[^\W_]++(?: |\Z))"
_SUSPECT_SUBJECT = r"[\w+/-]{20}|[=:]\S|(?i:pass|pwd|secret|token|key)"


@cache
def _token() -> re.Pattern[bytes]:
    return re.compile(VENDOR_TOKEN.encode())


@cache
def _secret_word() -> re.Pattern[bytes]:
    """A vendor's token, or a word with digits in two places, as random ones have."""
    random, token = rb"(?=[^ \d]*+\d++[^ \d]++\d)", rb"(?=[^ ]{15})(?=-*+(?:%b))"
    return re.compile(
        rb" ((?:%b|%b)[^ ]+)" % (random + _LONG_OR_MIXED, token % VENDOR_TOKEN.encode())
    )


def holds_token(content: bytes) -> bool:
    return _token().search(content) is not None


def without_secrets(text: bytes) -> bytes:
    """Without tokens, and without what stands before the host in an address."""
    return re.sub(rb"://[^/@\s]*@", b"://", _token().sub(b"", text))


def secret_words(long_words: list[bytes]) -> list[bytes]:
    return _secret_word().findall(b" " + b" ".join(long_words)) if long_words else []


def digest(word: bytes) -> bytes:
    return b"#" + hashlib.sha256(word).hexdigest()[:14].encode()


def as_indexed(word: str) -> bytes:
    """A word that may be a secret is indexed by its digest, and so can still be looked up."""
    encoded = word.encode(errors="replace")
    return digest(encoded) if len(encoded) >= SHORTEST and secret_words([encoded]) else encoded


def masked_subjects(subjects: list[str]) -> list[str]:
    suspect = re.compile(_SUSPECT_SUBJECT).search  # masking them all would be slow
    return [mask(subject) if suspect(subject) else subject for subject in subjects]
