"""What a finder reports. Position, stance and scope are added afterwards."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from verifier.model import Kind


@dataclass(frozen=True, slots=True)
class Mention:
    kind: Kind
    start: int  # into the passage's text; a mention never crosses a line end
    end: int
    target: str
    detail: Mapping[str, str] = field(default_factory=dict)
