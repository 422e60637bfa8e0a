"""Go: net/http, chi, Gin, Echo, Fiber and gorilla/mux."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.repo.routes.frameworks.groups import Groups
from verifier.repo.routes.shapes import METHODS, ROOT, UNKNOWN, Declared, method_named
from verifier.repo.routes.source import C_LIKE, Call, Source, handler_of, methods_in

_VERBS = "|".join((*METHODS, *map(str.title, METHODS), "Any", "All", "Handle", "HandleFunc"))
_LIKELY = lazy(rf'\.(?:{_VERBS}|Group|Route|Mount|Method)\((?:[\w.]+ ?[+,] ?)?"(?:[A-Z]+ )?/')
_CALL = lazy(
    rf"\.(?P<name>{_VERBS}|Method|MethodFunc|Group|Route|PathPrefix|NewRouter|NewServeMux"
    r"|Mount\w*|Register\w*|\w*Routes)\("
)
_PLAIN_CALL = lazy(r"\t(?P<name>\w*(?:[Rr]egister\w*|Routes))\(")
_FUNCTION = lazy(r"\nfunc (?:\([^()]*\) )?(\w+)")
_METHODS_AFTER = lazy(r"\s*\.\s*Methods\(([^()]*)\)")
_CALLEE = lazy(r"(?:\w+\.)*?(?:(\w+)\.)?(\w+)(?:\(|$)")
_STRIPPED = lazy(r"http\.StripPrefix\(([^,]+), (.*)\)")


def read(path: str, text: str) -> Declared:
    if not _LIKELY.search(text):
        return Declared()
    source = Source(text, C_LIKE)
    groups = Groups(source, _FUNCTION, ("Group", "PathPrefix"), "")
    for call in sorted([*source.calls(_CALL), *source.calls(_PLAIN_CALL)], key=lambda c: c.start):
        _call(source, groups, call)
    source.mount(ROOT, "", "main")
    return source.declared


def _call(source: Source, groups: Groups, call: Call) -> None:
    router, prefix = groups.receiver(call)
    first, last = call.argument(0), call.argument(-1)
    route = f"{prefix}/{'' if first.startswith('func(') else source.string(first)}"
    if call.name in ("NewRouter", "NewServeMux"):
        variable = groups.assign(call, router, "")
        if variable and f", {variable})" in source.bare and _is_mounted(source, variable):
            groups.assign(call, variable, "")
    elif call.name in ("Group", "Route", "PathPrefix"):
        if last.startswith("func("):
            groups.enter(call, router, route)
        elif call.name == "Route":
            _mount(source, router, route, last)
        else:
            groups.assign(call, router, route)
    elif call.name == "Mount" and len(call.arguments) == 2 and first.startswith('"'):
        _mount(source, router, route, last)
    elif stripped := _STRIPPED.fullmatch(last):
        _mount(source, router, f"{prefix}/{source.string(stripped[1])}", stripped[2])
    elif call.name.endswith("Routes") or "egister" in call.name or "Mount" in call.name:
        if first.isidentifier():
            owner = source.chain(call.start)[1][-1][0] if call.match[0][0] == "." else ""
            _mount(source, *groups.named(first, call.start), f"{owner}.{call.name}".lstrip("."))
    elif len(call.arguments) > 1:
        _endpoint(source, call, router, prefix)


def _is_mounted(source: Source, variable: str) -> bool:
    lines = (line for line in source.bare.split("\n") if f", {variable})" in line)
    return any(".Mount(" in line or "StripPrefix(" in line for line in lines)


def _mount(source: Source, router: str, prefix: str, expression: str) -> None:
    if callee := _CALLEE.match(expression):
        source.mount(router, prefix, callee[2])
        source.mount(router, prefix, callee[2], callee[1] or callee[2])


def _endpoint(source: Source, call: Call, router: str, prefix: str) -> None:
    leads = call.name.startswith(("Method", "Handle")) and len(call.arguments) > 2
    verb, _, route = source.string(call.argument(leads)).rpartition(" ")
    if route and not route.startswith(("/", UNKNOWN)):
        return
    if route == UNKNOWN and not call.name.startswith("Handle") and not call.name.isupper():
        return  # a cache's `Get`, or a client's
    after = _METHODS_AFTER.match(source.text, call.end)
    verbs = methods_in(call.argument(0) if leads else after[1] if after else verb)
    if call.name.startswith("Handle") and route.endswith("/") and not after:
        route += "*"
    for method in verbs or [method_named(call.name)]:
        handler = handler_of(call.argument(-1))
        source.endpoint(router, method, f"{prefix}/{route.replace('{$}', '')}", handler, call.start)
