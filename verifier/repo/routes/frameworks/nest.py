"""NestJS."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.repo.routes.frameworks.controllers import annotated
from verifier.repo.routes.shapes import ROOT, UNKNOWN, Declared, method_named
from verifier.repo.routes.source import C_LIKE, Source

_DECORATOR = lazy(r"@(?P<name>Controller|Get|Post|Put|Patch|Delete|Head|Options|All|Sse)\(")
_GLOBAL_PREFIX = lazy(r"\.(?P<name>setGlobalPrefix)\(")
_PATH = lazy(r"""\bpath:\s*(\[[^\]]*\]|[^,}\n]+)""")
_CONTROLLERS = "@Controller"


def read(path: str, text: str) -> Declared:
    if not ("@Controller" in text or "NestFactory" in text or "setGlobalPrefix" in text):
        return Declared()
    source = Source(text, C_LIKE)
    for call, owner, method, prefixes in annotated(source, _DECORATOR):
        given = prefixes[-1].argument(0) if prefixes else UNKNOWN
        if given.startswith("{"):
            given = found[1].strip() if (found := _PATH.search(given)) else ""
        verb = "GET" if call.name == "Sse" else method_named(call.name)
        for prefix in source.strings(given):
            for route in source.strings(call.argument(0)):
                handler = f"{owner}.{method}"
                source.endpoint(_CONTROLLERS, verb, f"{prefix}/{route}", handler, call.start)
    for prefix in _global_prefixes(source):
        source.mount(ROOT, prefix, _CONTROLLERS, "./**")
    return source.declared


def _global_prefixes(source: Source) -> list[str]:
    call = next(source.calls(_GLOBAL_PREFIX), None)
    if call is None and "NestFactory.create" not in source.bare:
        return []
    if call is None or ".enableVersioning(" in source.bare or "exclude" in call.argument(1):
        return [UNKNOWN if call or ".enableVersioning(" in source.bare else ""]
    return [source.string(call.argument(0))]
