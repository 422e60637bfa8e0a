"""Laravel."""

from __future__ import annotations

from verifier.filetypes import stem
from verifier.lazy_regex import lazy
from verifier.repo.routes.frameworks.resources import actions
from verifier.repo.routes.shapes import ROOT, Declared, method_named
from verifier.repo.routes.source import PHP, Call, Source, handler_of, methods_in

_CALL = lazy(
    r"(?:::|->)(?P<name>get|post|put|patch|delete|options|any|match|view|resource|apiResource"
    r"|group)\("
)
_PREFIX = lazy(r"""["']prefix["']\s*=>\s*([^,\]]+)""")
_ROUTE_FILE = lazy(r"routes/([\w/-]+)\.php")
_ACTION_NAMES = {"create": "store", "new": "create"}


def read(path: str, text: str) -> Declared:
    if "Route::" not in text:
        return Declared()
    source = Source(text, PHP)
    # An application may change the `/api` that this file gets, so only `web.php` is rooted.
    router = ROOT if stem(path) == "web" else "routes"
    groups: list[tuple[int, str]] = []  # where each ends, and its prefix
    for call in source.calls(_CALL):
        links = source.chain(call.start)[1]
        if links[0][0] != "Route":
            continue
        prefix = next((prefix for end, prefix in reversed(groups) if call.start < end), "")
        prefix += "".join(f"/{source.string(a[0])}" for name, a in links if name == "prefix" and a)
        if call.name != "group":
            _endpoints(source, call, router, prefix)
            continue
        if call.argument(0).startswith("[") and (given := _PREFIX.search(call.argument(0))):
            prefix += "/" + source.string(given[1].strip())
        groups.append((call.end, prefix))
        if "{" not in call.argument(-1) and (file := _ROUTE_FILE.search(call.argument(-1))):
            source.mount(router, prefix, "routes", f"routes/{file[1]}")
    return source.declared


def _endpoints(source: Source, call: Call, router: str, prefix: str) -> None:
    route = source.string(call.argument(call.name == "match"))
    if call.name in ("resource", "apiResource"):
        options = source.text[call.end : call.end + 300].partition(";")[0]
        route = f"{prefix}/{route.replace('.', '/:id/')}"
        for action, method, tail in actions(options, _ACTION_NAMES):
            if call.name == "resource" or action not in ("create", "edit"):
                handler = f"{call.argument(1)}.{action}"
                source.endpoint(router, method, route + tail, handler, call.start)
        return
    listed = methods_in(call.argument(0)) if call.name == "match" else []
    for method in listed or ["GET" if call.name == "view" else method_named(call.name)]:
        handler = handler_of(call.argument(-1))
        source.endpoint(router, method, f"{prefix}/{route}", handler, call.start)
