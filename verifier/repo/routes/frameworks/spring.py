"""Spring, in Java and Kotlin."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.repo.routes.frameworks.controllers import annotated
from verifier.repo.routes.shapes import ROOT, Declared, method_named
from verifier.repo.routes.source import C_LIKE, Call, Source, methods_in

_MAPPING = lazy(r"@(?P<name>Request|Get|Post|Put|Patch|Delete)Mapping\b\(?")
_NAMED = lazy(r"\w+\s*=")


def read(path: str, text: str) -> Declared:
    source = Source(text, C_LIKE)
    for call, owner, method, prefixes in annotated(source, _MAPPING):
        handler = f"{owner}.{method}"
        for verb in methods_in(call.option("method")) or [method_named(call.name)]:
            for prefix in _paths(source, prefixes[-1]) if prefixes else [""]:
                for route in _paths(source, call):
                    source.endpoint(ROOT, verb, f"{prefix}/{route}", handler, call.start)
    return source.declared


def _paths(source: Source, call: Call) -> list[str]:
    first = call.argument(0)
    return source.strings(call.option("value", "path") if _NAMED.match(first) else first)
