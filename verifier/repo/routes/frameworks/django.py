"""Django's URL patterns, and the routers of Django REST framework."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.repo.routes.frameworks.flask import imported_names, locate
from verifier.repo.routes.shapes import ANY_METHOD, ROOT, Declared
from verifier.repo.routes.source import SCRIPT, Source, handler_of, is_string

_CALL = lazy(r"\b(?:(?P<router>\w+)\.(?=register))?(?P<name>path|re_path|url|register)\(")
_INCLUDE = lazy(r"include\(\s*\(?\s*([^,()]*)")
_PATTERNS = "urlpatterns"


def read(path: str, text: str) -> Declared:
    source = Source(text, SCRIPT)
    imports = imported_names(source)
    lists: list[tuple[int, str]] = []  # where each `include([…])` ends, and its prefix
    for call in source.calls(_CALL):
        if len(call.arguments) < 2:
            continue
        outer = next((prefix for end, prefix in reversed(lists) if call.start < end), "")
        route = f"{outer}/{source.string(call.argument(0)).strip('^$').removesuffix('/?')}"
        view = call.argument(1)
        included = _INCLUDE.match(view)
        if call.name == "register":
            for tail, action in (("", "list"), ("/:pk", "detail")):
                router, handler = call.match["router"] or "", f"{view}.{action}"
                source.endpoint(router, ANY_METHOD, route + tail, handler, call.start)
        elif included is None:
            source.endpoint(_PATTERNS, ANY_METHOD, route, handler_of(view), call.start)
        elif included[1].startswith("["):
            lists.append((call.end, route))
        elif is_string(included[1]):
            module = source.string(included[1].strip()).replace(".", "/")
            source.mount(_PATTERNS, route, _PATTERNS, module)
        else:
            source.mount(_PATTERNS, route, *locate(included[1].removesuffix(".urls"), imports))
    if "admin.site.urls" in source.bare:
        source.mount(ROOT, "", _PATTERNS)
    return source.declared
