"""Next.js, with its `app` and `pages` folders, and SvelteKit: a file's place is its route."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.repo.routes.shapes import ANY_METHOD, METHODS, ROOT, Declared, Endpoint
from verifier.repo.routes.source import C_LIKE, Source, handler_of

_PLACE = lazy(
    r"(?P<project>(?:[^/]+/)*?)"
    r"(?:app/(?!src/|app/)(?P<app>(?:[^/_][^/]*/)*)(?:route|page)\.[jt]sx?"
    r"|src/routes/(?P<kit>(?:[^/]+/)*)\+(?:server\.[jt]s|page\.svelte)"
    r"|pages/(?P<pages>api/[^.]*(?:\.\.\.\w+\]+)?|[a-z\[][a-z\d/-]*(?:\[[\w.\[]+\]+[a-z/-]*)*)"
    r"\.(?P<ending>[jt]sx?))"
)
_SIGNS = ("/route.", "/page.", "/+", "pages/")
_HIDDEN = lazy(r"(?<![^/])(?:\([^/]*\)|@[^/]*)/|(?<![^/])index$")
_EXPORT = lazy(
    r"\bexport\s+(?:(?:async\s+)?function\s+(\w+)|(?:const|let)\s+(\w+)|[^{;=(]*\{([^{}]*))"
)


def is_route(path: str) -> bool:
    return any(sign in path for sign in _SIGNS) and _PLACE.fullmatch(path) is not None


def project_of(path: str) -> str:
    place = _PLACE.fullmatch(path)
    return place["project"] if place else ""


def read(path: str, text: str) -> Declared:
    place = _PLACE.fullmatch(path)
    if place is None:
        return Declared()
    route = _HIDDEN.sub("", place["app"] or place["kit"] or place["pages"] or "")
    if place["pages"] and "export default" not in text and "module.exports" not in text:
        return Declared()
    if place["pages"] or "page." in path.rpartition("/")[2]:
        method = ANY_METHOD if route.startswith("api/") else "GET"
        return Declared([Endpoint(ROOT, method, route, handler_of(text), 1)])
    source = Source(text, C_LIKE)
    exports = list(_EXPORT.finditer(source.bare))
    ends = [*(export.start() for export in exports[1:]), len(text)]
    for export, end in zip(exports, ends, strict=False):
        names = (export[1] or export[2] or export[3]).replace(",", " ").split()
        for method in filter(METHODS.__contains__, names):
            handler = handler_of(source.text[export.end() : end])
            source.endpoint(ROOT, method, route, handler, export.start())
    if not source.declared.endpoints and "export *" in text:
        source.endpoint(ROOT, ANY_METHOD, route, "", 0)
    return source.declared
