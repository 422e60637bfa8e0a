"""ASP.NET: controllers with route attributes, and minimal APIs."""

from __future__ import annotations

import re

from verifier.lazy_regex import lazy
from verifier.repo.routes.frameworks.controllers import annotated
from verifier.repo.routes.frameworks.groups import Groups
from verifier.repo.routes.shapes import ROOT, UNKNOWN, Declared, method_named
from verifier.repo.routes.source import C_LIKE, Source, handler_of, methods_in

_ATTRIBUTE = lazy(r"[\[,] ?(?P<name>Route|Http(?:Get|Post|Put|Patch|Delete|Head|Options))\b\(?")
_MAP = lazy(r"\.Map(?P<name>\w+)\(")
_FUNCTION = lazy(r"\bstatic [\w<>]+ (\w+)\(")
_NAMED = lazy(r"\w+\s*=")


def read(path: str, text: str) -> Declared:
    if not any(sign in text for sign in ("[Http", "[Route", ".Map")):
        return Declared()
    source = Source(text, C_LIKE)
    _controllers(source)
    _minimal(source, path.endswith("Program.cs"))
    return source.declared


def _controllers(source: Source) -> None:
    found = list(annotated(source, _ATTRIBUTE))
    routes = {(a.owner, a.method): a.annotation for a in found if a.annotation.name == "Route"}
    for call, owner, method, prefixes in found:
        if call.name == "Route":
            continue
        given = routes.get((owner, method), call).argument(0)
        own = "" if _NAMED.match(given) else source.string(given)
        # Without one of its own, the class may inherit a prefix.
        for prefix in [source.string(each.argument(0)) for each in prefixes] or [UNKNOWN]:
            route = own.lstrip("~") if own.startswith(("/", "~/")) else f"{prefix}/{own}"
            route = route.replace("[controller]", owner.removesuffix("Controller").lower())
            route = re.sub(r"v\{version[^}]*\}", UNKNOWN, route.replace("[action]", method))
            verb = method_named(call.name.removeprefix("Http"))
            source.endpoint(ROOT, verb, route, f"{owner}.{method}", call.start)


def _minimal(source: Source, is_program: bool) -> None:
    groups = Groups(source, _FUNCTION, ("MapGroup",), ROOT if is_program else "")
    for call in source.calls(_MAP):
        router, prefix = groups.receiver(call)
        route = f"{prefix}/{source.string(call.argument(0))}"
        verbs = methods_in(call.argument(1) if call.name == "Methods" else call.name)
        if call.name == "Group":
            groups.assign(call, router, route)
        elif verbs and len(call.arguments) > 1:
            for verb in verbs:
                source.endpoint(router, verb, route, handler_of(call.argument(-1)), call.start)
        elif not call.arguments:
            source.mount(router, prefix, f"Map{call.name}", call.name)
