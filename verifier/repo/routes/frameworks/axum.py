"""axum."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.repo.routes.frameworks.groups import Groups
from verifier.repo.routes.shapes import ROOT, Declared, method_named
from verifier.repo.routes.source import RUST, Call, Source, handler_of

_CALL = lazy(r"\.(?P<name>route|nest|merge)\(")
_VERB = lazy(r"\b(?P<name>get|post|put|patch|delete|head|options|any)\(")
_FUNCTION = lazy(r"\bfn (\w+)")
_LET = lazy(r"let (?:mut )?(\w+)(?:: [^=]+)? =\s*$")
_CALLEE = lazy(r"(?:crate::|super::|self::)*((?:\w+::)*)(\w+)(\()?")


def read(path: str, text: str) -> Declared:
    if not _CALL.search(text):
        return Declared()
    source = Source(text.partition("#[cfg(test)]\nmod tests {")[0], RUST)
    groups, calls = Groups(source, _FUNCTION, (), ""), list(source.calls(_CALL))
    nested = {call.argument(-1).partition(".")[0] for call in calls if call.name != "route"}
    for call in calls:
        router, prefix = groups.named("", call.start)
        variable = _LET.search(source.before(source.chain(call.start)[0]))
        if variable and variable[1] in nested:
            router = variable[1]
        if call.name != "merge":
            prefix += "/" + source.string(call.argument(0))
        if call.name == "route":
            _endpoints(source, call, router, prefix)
        elif call.argument(-1).startswith("Router::"):
            groups.enter(call, router, prefix)
        elif callee := _CALLEE.match(call.argument(-1)):
            module = callee[1].replace("::", "/").rstrip("/")
            is_imported = callee[3] and f"fn {callee[2]}" not in source.bare
            source.mount(router, prefix, callee[2], module or (callee[2] if is_imported else ""))
    source.mount(ROOT, "", "main")
    return source.declared


def _endpoints(source: Source, route: Call, router: str, path: str) -> None:
    at = 0
    for call in source.calls(_VERB, route.match.end(), route.end):
        if call.start >= at:  # not within a closure that handles the last one
            handler, at = handler_of(call.argument(0)), call.end
            source.endpoint(router, method_named(call.name), path, handler, route.start)
    if not at:
        source.endpoint(router, "", path, "", route.start)
