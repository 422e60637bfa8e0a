from __future__ import annotations

from dataclasses import dataclass

from verifier.model import Claim


@dataclass(frozen=True, slots=True)
class RouteFields:
    path: str  # as written
    methods: tuple[str, ...]  # empty when the note names none
    bases: tuple[str, ...] = ()  # prefixes that a heading or an introduction gives


RouteClaim = Claim[RouteFields]
