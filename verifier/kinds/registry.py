"""The one list of kinds. Their modules are imported on first use.

A finder module has `find(passage)`. An observer module has `observe(claims, context)`, which gets
all of its claims at once and returns one observation each, in order. One that asks the world also
names the type of its claims' fields as `Fields`, since those claims wait in the cache.
"""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from functools import cache
from types import ModuleType
from typing import NamedTuple

from verifier.model import Assertion, Claim
from verifier.reading.mention import Finder
from verifier.repo.lookups import recording
from verifier.resolve.context import Context
from verifier.resolve.observation import Observation, unless_cut_off


class Row(NamedTuple):
    assertion: Assertion
    observer: str
    finder: str = ""  # without one, the shared reader finds its mentions
    exclusive: bool = False  # what its finder finds is nothing else as well
    # It depends on the day, the machine, the network or the other notes, so it is never cached.
    asks_world: bool = False
    # Rows that take over those claims for which their module's `takes(claim, context)` says so.
    diverts_to: tuple[str, ...] = ()
    covers: bool = False  # once it proves to be one, its words are no references of their own
    denies: bool = False  # a reference inside it is not borne out by being there


_REFERENCE, _FACT = Assertion.REFERENCE, Assertion.FACT
_ADDRESS = Assertion.ADDRESS

ROWS = {
    "path": Row(_REFERENCE, "path.observe", diverts_to=("host-path", "sibling-path"), covers=True),
    "symbol": Row(_REFERENCE, "symbol.observe"),
    "env": Row(_REFERENCE, "symbol.observe"),
    "flag": Row(_REFERENCE, "flag"),
    "command": Row(_REFERENCE, "command.observe"),
    "value": Row(_FACT, "value.observe", "value.find"),
    "signature": Row(_FACT, "signature", "signature"),
    "line-number": Row(_FACT, "line_number.observe", "line_number.find"),
    "heading": Row(_FACT, "heading", "heading"),
    "route": Row(Assertion.STATEMENT, "route.observe", "route.find", covers=True),
    "version": Row(_FACT, "version.observe", "version.find"),
    "commit": Row(_FACT, "commit", "commit"),
    "branch": Row(_FACT, "branch.observe", "branch.find"),
    "count": Row(Assertion.STATEMENT, "count.observe", "count.find"),
    "list": Row(Assertion.STATEMENT, "list.observe", "list.find"),
    "absence": Row(Assertion.STATEMENT, "absence.observe", "absence.find", denies=True),
    "dependency": Row(Assertion.STATEMENT, "dependency.observe", "dependency.find"),
    "manager": Row(Assertion.STATEMENT, "invocation.manager", "invocation.manager"),
    "selector": Row(Assertion.STATEMENT, "invocation.selector", "invocation.selector"),
    "short-flag": Row(Assertion.STATEMENT, "invocation.short_flag", "invocation.short_flag"),
    "agent-tool": Row(Assertion.STATEMENT, "agent_tool.observe", "agent_tool.find"),
    "quantity": Row(Assertion.STATEMENT, "value.quantity", "value.quantity"),
    "port": Row(Assertion.STATEMENT, "value.port", "value.port"),
    "prop": Row(Assertion.STATEMENT, "value.prop", "value.prop"),
    "line-in-words": Row(Assertion.STATEMENT, "line_number.in_words", "line_number.in_words"),
    "sibling-path": Row(Assertion.STATEMENT, "path.in_sibling", asks_world=True),
    "host-path": Row(_ADDRESS, "path.on_host", asks_world=True),
    "url": Row(_ADDRESS, "url.observe", "url.find", exclusive=True, asks_world=True),
    "link": Row(_FACT, "link.observe", "link.find", exclusive=True, asks_world=True),
    "ticket": Row(_ADDRESS, "ticket.observe", "ticket.find", asks_world=True),
    "tool": Row(_ADDRESS, "tool.observe", "tool.find", asks_world=True),
    "date": Row(_ADDRESS, "date.observe", "date.find", asks_world=True),
}


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"verifier.kinds.{name}")


@cache
def finders() -> tuple[Finder, ...]:
    return tuple(
        Finder(name, _module(row.finder).find, row.exclusive)
        for name, row in ROWS.items()
        if row.finder
    )


def row_for(claim: Claim, context: Context) -> str:
    others = ROWS[claim.observer].diverts_to
    taking = (row for row in others if _module(ROWS[row].observer).takes(claim, context))
    return next(taking, claim.observer)


def fields_type(observer: str) -> object:
    return _module(ROWS[observer].observer).Fields


def observe(claims: Sequence[Claim], context: Context) -> list[Observation]:
    """One observation a claim, in order."""
    seen: dict[int, Observation] = {}
    for observer in dict.fromkeys(claim.observer for claim in claims):
        own = [index for index, claim in enumerate(claims) if claim.observer == observer]
        found = _observe_with(_module(ROWS[observer].observer), [claims[i] for i in own], context)
        seen.update(zip(own, found, strict=True))
    return [seen[index] for index in range(len(claims))]


def _observe_with(kind: ModuleType, claims: list[Claim], context: Context) -> list[Observation]:
    with recording() as together:
        found: list[Observation] = kind.observe(claims, context)
    for index, claim in enumerate(claims) if together.cut_off else ():
        if unless_cut_off(found[index], together.cut_off) is not found[index]:
            with recording() as alone:  # to learn whether it was this claim's search
                kind.observe([claim], context)
            found[index] = unless_cut_off(found[index], alone.cut_off)
    return found
