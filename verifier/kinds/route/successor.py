"""The route that took over from one that is gone, and how the note would spell it."""

from __future__ import annotations

from verifier.filetypes import base_name
from verifier.kinds.route.fields import RouteClaim
from verifier.kinds.route.matching import Fit, Routes
from verifier.repo.routes.shapes import Route, is_literal, segments_of
from verifier.repo.routes.table import is_specified


def same_handler(old: Route, before: Routes, after: Routes, today: Routes) -> Route | None:
    """The one route that the old one's handler gained in the same change, as it is today."""
    new = _gained(old, before, after)
    if new is None:
        return None
    kept = next((route for route in today.all if route.key == new.key), None)
    return kept or _gained(new, after, today)


def _gained(old: Route, before: Routes, after: Routes) -> Route | None:
    had = [route for route in before.all if route.handler == old.handler]
    files = {route.file for route in after.all}
    # A name that is unique in its file may be anything in another.
    may_move = len({r.file for r in had}) == 1 and (old.file not in files or "#" in old.handler)
    gained = {
        route.key: route
        for route in after.all
        if old.handler
        and route.handler == old.handler
        and route.key not in {each.key for each in had}
        and (route.file == old.file or may_move or _is_namesake(route, old, files))
    }
    if len(gained) > 1:
        gained = {key: route for key, route in gained.items() if route.method == old.method}
    lost = {r.key for r in had if r.file == old.file and r.method == old.method}
    return (
        next(iter(gained.values()))
        if len(gained) == 1 == len(lost - after.keys | {old.key})
        else None
    )


def _is_namesake(new: Route, old: Route, files: set[str]) -> bool:
    return old.file not in files and base_name(new.file) == base_name(old.file)


def lookalike(old: Route, before: Routes, after: Routes, today: Routes) -> Route | None:
    """The one new route with another method, or with one segment changed, added or dropped."""
    near = {
        route.key: route
        for route in after.all
        if route.key in today.keys and route.key not in before.keys and not is_specified(route)
        if route.shape == old.shape or (route.method == old.method and _is_near(old, route))
    }
    return next(iter(near.values())) if len(near) == 1 else None


def _is_near(old: Route, new: Route) -> bool:
    changed = set(old.shape) ^ set(new.shape)
    same_end = old.shape[-1:] == new.shape[-1:] and any(map(is_literal, old.shape[-1:]))
    return same_end and len(changed) <= 2


def spelt(claim: RouteClaim, fit: Fit, new: Route) -> tuple[str, bool]:
    """The new path with the note's prefix and parameters, and whether those could be kept."""
    written = [part for part in claim.fields.path.split("/") if part]
    left_out = fit.omitted + fit.base[len(fit.extra) :]
    kept = new.shape[: len(left_out)] == left_out and new.is_rooted == fit.route.is_rooted
    segments = new.segments[len(left_out) :] if kept else new.segments
    lead = written[: max(0, len(fit.extra) - len(fit.base))] if kept else []
    own = written[len(lead) :]
    literals = {segment.lower() for segment in fit.route.segments if is_literal(segment)}
    parameters = [part for part in own if part.lower() not in literals]
    if len(parameters) != sum(not is_literal(segment) for segment in segments):
        braces = any(part.startswith("{") for part in parameters)
        named = (segment for segment in segments if not is_literal(segment))
        parameters = [f"{{{name[1:]}}}" if braces else name for name in named]
    spellings = iter(parameters)
    parts = [*lead, *(s if is_literal(s) else next(spellings) for s in segments)]
    slash = "/" * (
        claim.fields.path.endswith("/") and bool(parts and segments_of(claim.fields.path))
    )
    return "/" + "/".join(parts) + slash, kept
