"""The JSON contract."""

from __future__ import annotations

from verifier.audit.files import to_json
from verifier.report.document import Document, public


def render(document: Document) -> str:
    return to_json(public(document)).decode() + "\n"
