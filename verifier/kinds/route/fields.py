from __future__ import annotations

import msgspec

from verifier.model import Claim


class RouteFields(msgspec.Struct, frozen=True):
    path: str  # as written
    methods: tuple[str, ...]  # empty when the note names none
    bases: tuple[str, ...] = ()  # prefixes that a heading or an introduction gives


RouteClaim = Claim[RouteFields]
