"""Which routes a path in a note fits, and which it might."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verifier.kinds.route.fields import RouteFields
from verifier.lazy_regex import lazy
from verifier.repo.routes.shapes import PARAMETER, REST, Route, is_literal, segments_of, shape_of
from verifier.repo.routes.table import is_specified

Shape = tuple[str, ...]
_USUAL_PREFIX = lazy(r"api|rest|v\d+|functions")
_VALUE = lazy(r"\d+|[\da-f]{8}-[\da-f-]+|[A-Z][A-Z_\d]+|[a-z]+[-_](?:\d+|id|uuid)")


class Routes:
    """One version of the table, searchable by a path's last segment."""

    def __init__(self, routes: list[Route]) -> None:
        self.all = routes
        self._by_end: dict[str, list[Route]] = defaultdict(list)
        for route in routes:
            self._by_end[route.shape[-1] if route.shape else ""].append(route)

    @cached_property
    def keys(self) -> set[tuple[str, Shape]]:
        return {route.key for route in self.all if not is_specified(route)}

    def ending_in(self, *ends: str) -> list[Route]:
        return [route for end in dict.fromkeys(ends) for route in self._by_end.get(end, ())]


class Fit(NamedTuple):
    route: Route
    base: Shape  # taken from a heading
    omitted: Shape  # the route's first segments, which the note leaves out
    extra: Shape  # the note's first segments, which the code does not show

    @property
    def is_exact(self) -> bool:
        return not (self.omitted or self.extra)

    @property
    def rank(self) -> tuple[bool, bool, bool]:
        return is_specified(self.route), not self.is_exact, not self.base


@dataclass(frozen=True)
class Wanted:
    """One method of a claim. Empty for any."""

    method: str
    fields: RouteFields
    note: str

    @cached_property
    def shape(self) -> Shape:
        """`/carts/42` stands for `/carts/:id`."""
        segments = segments_of(self.fields.path)
        return shape_of(tuple(PARAMETER if _VALUE.fullmatch(s) else s for s in segments))

    @cached_property
    def _readings(self) -> list[tuple[Shape, Shape]]:
        bases = [shape_of(segments_of(base)) for base in self.fields.bases]
        found = [(base, base + self.shape) for base in bases if self.shape[: len(base)] != base]
        return found + [((), self.shape)] * any(map(is_literal, self.shape))

    def _takes(self, route: Route) -> bool:
        return not self.method or route.method in ("", self.method)

    def fits(self, routes: Routes) -> list[Fit]:
        """The best ones, which are equally good."""
        found = [fit for base, shape in self._readings for fit in self._fits(base, shape, routes)]
        best = min((fit.rank for fit in found), default=None)
        return [fit for fit in found if fit.rank == best]

    def _fits(self, base: Shape, shape: Shape, routes: Routes) -> Iterator[Fit]:
        for route in filter(self._takes, routes.ending_in(shape[-1], "")):
            common = min(len(shape), len(route.shape))
            here, there = len(shape) - common, len(route.shape) - common
            fit = Fit(route, base, route.shape[:there], shape[:here])
            if shape[here:] == route.shape[there:] and self._is_credible(fit, shape[here:]):
                yield fit

    def _is_credible(self, fit: Fit, shared: Shape) -> bool:
        literals = sum(map(is_literal, shared))
        if fit.omitted and is_locale(fit.route.segments[: len(fit.omitted)]):
            return literals > 0
        if fit.omitted and not self.method:  # `/carts/:id` may be the page, not `/api/carts/:id`
            return literals > 1 and all(map(_USUAL_PREFIX.fullmatch, fit.omitted))
        if all(map(_USUAL_PREFIX.fullmatch, fit.omitted + fit.extra)):
            return fit.is_exact or (literals > 0 and (bool(self.method) or len(shared) > 1))
        if fit.omitted:
            return literals > 1 or self.names_prefix(fit.omitted)
        is_its_file = fit.extra[-1].replace("-", "") in re.sub("[-_]", "", fit.route.file.lower())
        return not fit.route.is_rooted and (literals > 1 or is_its_file)

    def names_prefix(self, prefix: Shape) -> bool:
        """The note gives it by itself somewhere: "all under `/api/v1`"."""
        return re.search(rf"/{re.escape('/'.join(prefix))}/?(?![\w/:{{-])", self.note) is not None

    def might_be_served_by(self, route: Route) -> bool:
        """With its parameters filled in, and any prefix on either side."""
        return self._takes(route) and any(_overlap(s, route) for _, s in self._readings)


def is_locale(prefix: Shape) -> bool:
    """Middleware usually fills it in, so the path without it still works."""
    return len(prefix) == 1 and prefix[0] in (":locale", ":lang", ":lng", ":language")


def _overlap(shape: Shape, route: Route) -> bool:
    served = route.shape
    if REST in served:
        start = served[: served.index(REST)]
        if route.is_rooted and not start:
            return shape == served  # a fallback for whatever is not found serves nothing
        places = range(len(shape) - len(start) + 1)
        return any(_agree(shape[at : at + len(start)], start) for at in places)
    common = min(len(shape), len(served))
    if route.is_rooted and not any(map(is_literal, served[len(served) - common :])):
        return len(shape) == len(served)
    return _agree(shape[len(shape) - common :], served[len(served) - common :])


def _agree(one: Shape, other: Shape) -> bool:
    pairs = list(zip(one, other, strict=True))
    anchored = any(a == b and is_literal(a) for a, b in pairs) or not any(map(is_literal, other))
    return anchored and all(a == b or not (is_literal(a) and is_literal(b)) for a, b in pairs)
