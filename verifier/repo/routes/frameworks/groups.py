"""For languages in which a function builds or fills a router, and variables hold its groups."""

from __future__ import annotations

import re
from bisect import bisect_right

from verifier.lazy_regex import lazy
from verifier.repo.routes.source import Call, Source

_ASSIGNED = lazy(r"(\w+) :?=\s*$")


class Groups:
    """A router is named after its function. Calls must be given in the order of the file."""

    def __init__(
        self, source: Source, function: re.Pattern[str], grouping: tuple[str, ...], outside: str
    ) -> None:
        self._source, self._grouping = source, grouping
        self._functions = [
            (-1, outside),
            *((m.start(), m[1]) for m in function.finditer(source.bare)),
        ]
        self._variables: dict[tuple[int, str], tuple[str, str]] = {}
        self._blocks: list[tuple[int, int, str, str]] = []

    def _function(self, at: int) -> tuple[int, str]:
        return self._functions[bisect_right(self._functions, at, key=lambda each: each[0]) - 1]

    def named(self, variable: str, at: int) -> tuple[str, str]:
        """The router and the prefix that a variable stands for here."""
        start, function = self._function(at)
        for opening, closing, router, prefix in reversed(self._blocks):
            if opening < at < closing:
                return self._variables.get((opening, variable), (router, prefix))
        return self._variables.get((start, variable), (function, ""))

    def receiver(self, call: Call) -> tuple[str, str]:
        links = self._source.chain(call.start)[1]
        router, prefix = self.named(links[0][0], call.start)
        for name, arguments in links:
            if name in self._grouping and arguments:
                prefix += "/" + self._source.string(arguments[0])
        return router, prefix

    def assign(self, call: Call, router: str, prefix: str) -> str:
        """Returns the variable that the call's result goes to, if any."""
        start = self._source.chain(call.start)[0]
        assigned = _ASSIGNED.search(self._source.before(start))
        if assigned is None:
            return ""
        around = (opening for opening, end, *_ in reversed(self._blocks) if opening < start < end)
        self._variables[next(around, self._function(start)[0]), assigned[1]] = router, prefix
        return assigned[1]

    def enter(self, call: Call, router: str, prefix: str) -> None:
        """The call's function argument declares routes under this prefix."""
        self._blocks.append((call.match.end(), call.end, router, prefix))
