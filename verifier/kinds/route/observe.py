"""A route against the routers, today and when the line was written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile

from verifier.filetypes import Standing, standing, stem
from verifier.kinds.route import successor
from verifier.kinds.route.fields import RouteClaim
from verifier.kinds.route.matching import Fit, Routes, Wanted, is_locale
from verifier.kinds.route.versions import Versions
from verifier.lazy_regex import lazy
from verifier.repo.history.log import Change, Revision
from verifier.repo.lookups import capped
from verifier.repo.routes.shapes import Route, is_literal
from verifier.repo.routes.table import is_specified
from verifier.repo.timeline import SAME_WORK
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present, uncertain

_NOT_OURS = uncertain("never-seen", "is no route that this repository was seen to declare")
_UNSURE = uncertain("ambiguous", "is no longer declared as it was, and a newer route may serve it")
_MAX_TRIES = 3  # versions of the table, for a line whose date is only an upper bound
_MANY_ROUTES = 5
_MAX_CALLERS = 100
_REMOVES = lazy(r"(?i)\b(?:remov|delet|drop|retir|eliminat)")
_REARRANGES = lazy(r"(?i)\b(?:extract|mov(?:e|ing)|split|migrat|rewrit|port(?:ed)?\b|shared)")


def observe(claims: Sequence[RouteClaim], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: RouteClaim, context: Context) -> Observation:
    note, methods = context.notes[claim.file].text, claim.fields.methods
    seen = [_method(claim, Wanted(m, claim.fields, note), context) for m in methods or [""]]
    worst = min(seen, key=lambda each: each.state.value)
    return worst if methods or worst is not _NOT_OURS else NO_REFERENCE


def _method(claim: RouteClaim, wanted: Wanted, context: Context) -> Observation:
    versions = context.shared(Versions)
    now = next(iter(wanted.fits(versions.today)), None)
    if now is None or _may_have_changed(now, wanted):
        for step in _steps(claim, wanted, context):
            if fits := wanted.fits(versions.at(step)):
                held = _Held(claim, wanted, fits, step, versions)
                if not held.still_holds(versions.today):
                    return _ended(held, context)
                return _declared(now) if now else _UNSURE
    return _declared(now) if now else _NOT_OURS


def _declared(fit: Fit) -> Observation:
    return present(fit.route.place, f"is declared in {fit.route.place}")


def _may_have_changed(fit: Fit, wanted: Wanted) -> bool:
    """It fits, but a prefix may have come or gone, or only a specification still has it."""
    if is_specified(fit.route):
        return True
    is_given = fit.is_exact or (bool(fit.omitted) and wanted.names_prefix(fit.omitted))
    return fit.route.is_rooted and not is_given


def _steps(claim: RouteClaim, wanted: Wanted, context: Context) -> Iterator[int]:
    """The versions of the table that the line may describe."""
    versions, written = context.shared(Versions), context.written(claim)
    past, moment = versions.past, written.date.timestamp()
    first, last = past.step_at(moment), past.step_at(moment + SAME_WORK)
    # A note may be saved just before the commit of what it describes.
    steps = dict.fromkeys((first, min(first + 1, last), last))
    yield from (step for step in steps if step < past.last)
    words = list(filter(is_literal, wanted.shape))
    if words and written.source in ("mtime", "frontmatter"):
        for word in dict.fromkeys((words[-1], words[0])):  # its own name, or else its prefix
            earlier = (step for step in versions.steps_before_losing(word) if step < first)
            yield from islice(earlier, _MAX_TRIES)


@dataclass(frozen=True)
class _Held:
    """A claim with the routes that it fitted at one step."""

    claim: RouteClaim
    wanted: Wanted
    fits: list[Fit]
    step: int
    versions: Versions

    def still_holds(self, routes: Routes) -> bool:
        """A looser match counts only if it is new: `/carts/:id` is no heir to `/carts/search`
        if both were there."""
        then = self._other_keys
        counts_specified = is_specified(self.fits[0].route)
        return any(
            route.key not in then and self._may_serve(route)
            for route in routes.all
            if counts_specified or not is_specified(route)
        )

    @cached_property
    def _other_keys(self) -> set[object]:
        keys = {route.key for route in self.versions.at(self.step).all}
        return set(keys - {fit.route.key for fit in self.fits})

    def _may_serve(self, route: Route) -> bool:
        old = self.fits[0]
        if not self.wanted.might_be_served_by(route):
            return False
        if not (route.is_rooted or any(map(is_literal, route.shape))):
            return any(stem(route.file) == stem(fit.route.file) for fit in self.fits) or (
                bool(route.handler) and route.handler == old.route.handler
            )
        is_whole = old.is_exact and old.route.is_rooted and route.is_rooted
        more = len(route.shape) - len(old.route.shape)
        if is_whole and more and route.shape[-1:] != ("*",):
            gained = route.segments[: max(0, more)]
            return bool(gained) and (is_locale(gained) or self.wanted.names_prefix(gained))
        return True


def _ended(held: _Held, context: Context) -> Observation:
    versions, fit, claim = held.versions, held.fits[0], held.claim
    past = versions.past
    timeline = past.stretch(lambda files: held.still_holds(versions.of(files)), held.step)
    end = timeline.end
    if end is None:
        return _UNSURE
    step = past.revisions.index(end)
    before, after, today = versions.at(step), versions.at(step + 1), versions.today
    old = next((r for r in before.all if r.key == fit.route.key and r.file == fit.route.file), None)
    old = old or next((r for r in before.all if r.key == fit.route.key), fit.route)
    heir = successor.same_handler(old, before, after, today)
    new = heir or successor.lookalike(old, before, after, today)
    keeps_path = any(route.shape == old.shape for route in after.all if route.file == old.file)
    firm = keeps_path or not _may_live_on(old, new, end, context)
    firm = firm and bool(heir or not _moved_out(old, before, after, end, context))
    subject = f"{held.wanted.method} " * (len(claim.fields.methods) > 1)
    if new is None:
        gone = f"no longer takes {subject.strip()}:" if subject else "is no longer a route:"
        message = f"{gone} it was declared in {old.file}"
        return broken("removed", message, end, timeline.born, firm=firm, looked=(old.file,))
    path, kept = successor.spelt(claim, fit, new)
    method = (new.method or held.wanted.method) if held.wanted.method else ""
    suggestion = f"{method} {path}".lstrip()
    lead = claim.text.removesuffix(claim.fields.path)
    # A method that stands apart from the path, or among others, is beyond the claim's text.
    is_writable = len(claim.fields.methods) <= 1 and (bool(lead) or method == held.wanted.method)
    certain = heir and kept and is_writable and len({f.route.handler for f in held.fits}) == 1
    said = "is now" if heir else "is no longer a route; there is"
    return broken(
        "renamed" if heir else "removed",
        f"{f'for {subject}' if subject else ''}{said} {suggestion} in {new.place}",
        end,
        timeline.born,
        firm=firm,
        suggestion=suggestion,
        replacement=lead.replace(held.wanted.method, method) + path if certain else None,
        looked=tuple(dict.fromkeys((new.file, old.file))),
    )


def _moved_out(old: Route, before: Routes, after: Routes, end: Revision, context: Context) -> bool:
    """Many routes went at once, perhaps to a library, to another repository or to a framework that
    is not read: most of them went, or the commit says so, or the code still asks for this one."""
    if len(before.keys) - len(after.keys) < _MANY_ROUTES:
        return False
    if not _REMOVES.search(end.subject) and (
        len(after.keys) < len(before.keys) / 4 or _REARRANGES.search(end.subject)
    ):
        return True
    start, code = list(takewhile(is_literal, old.segments)), context.repo.code
    files = code.words.holding(start[-1]) if len(start) > 1 else []
    path = f"/{'/'.join(start)}".encode()
    callers = capped((file for file in files if standing(file) is Standing.SOURCE), _MAX_CALLERS)
    return any(path in code.content(file) and path in code.source(file) for file in callers)


def _may_live_on(old: Route, new: Route | None, end: Revision, context: Context) -> bool:
    """The change wrote the lost path somewhere else, where a redirect, a proxy or code that is
    not read as a router may serve it."""
    dropped = len(old.shape) - len(new.shape) if new else 0
    if new and dropped > 0 and old.shape[dropped:] == new.shape:
        lost = old.segments[:dropped]
    elif all(map(is_literal, old.shape)) and not (
        new and new.shape[-len(old.shape) :] == old.shape
    ):
        lost = old.segments
    else:
        return False
    code = context.repo.code
    ends = [f"/{'/'.join(lost)}{end}".encode() for end in ('"', "'", "\n")]

    def count(path: str, blob: str | None) -> int:
        return sum(map(code.content(path, blob).count, ends))

    def others(change: Change) -> int:
        """Before the change, less the declaration itself."""
        return max(0, count(change.path, change.old) - (change.path == old.file))

    return any(
        others(c) < min(count(c.path, c.new), count(c.path, None))
        for c in end.changes
        if c.new and standing(c.path) <= Standing.CONFIG
    )
