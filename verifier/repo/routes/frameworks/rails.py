"""Rails: `config/routes.rb` and the files that it draws."""

from __future__ import annotations

import re
from typing import NamedTuple

from verifier.lazy_regex import lazy
from verifier.repo.routes.frameworks.resources import actions
from verifier.repo.routes.shapes import ROOT, Declared, method_named
from verifier.repo.routes.source import SCRIPT, Source, methods_in

_STATEMENT = lazy(r"(?m)^[ \t]*(\w+)((?:[^\n]*,[ \t]*\n)*+[^\n]*)")
_FIRST = lazy(r"""[ (]*(?::(\w+)|["']([^"']*)["'])""")
_OPENS = lazy(r"\bdo(?: \|[^|]*\|)?\s*$")
_VERBS = ("get", "post", "put", "patch", "delete", "match")
_BLOCKS = ("if", "unless", "case", "begin", "def", "class", "module")


class _Scope(NamedTuple):
    nested: str  # the prefix of what stands directly in the block
    member: str = ""
    collection: str = ""


def read(path: str, text: str) -> Declared:
    if "config/routes" not in path:
        return Declared()
    source, scopes = Source(text, SCRIPT), [_Scope("")]
    router = ROOT if "application.routes" in text else "routes"
    for statement in _STATEMENT.finditer(source.text):
        word, rest = statement.groups()
        if word == "end":
            scopes = scopes[:-1] or scopes
            continue
        inner = _statement(source, router, statement, scopes[-1])
        if _OPENS.search(rest) or word in _BLOCKS:
            scopes.append(inner)
    return source.declared


def _statement(source: Source, router: str, statement: re.Match[str], scope: _Scope) -> _Scope:
    """Declares its routes, and returns the scope of its block."""
    (word, rest), at = statement.groups(), statement.start(1)
    first = _FIRST.match(rest)
    name = (first[1] or first[2] or "") if first else ""
    here = f"{scope.nested}/{_option(rest, 'path') or name}"
    if word in ("resources", "resource"):
        member = f"{here}/:id" if word == "resources" else here
        for action, method, tail in actions(rest):
            if word == "resources" or action != "index":
                route = here + tail.replace("/:id", member.removeprefix(here))
                source.endpoint(router, method, route, f"{name}#{action}", at)
        return _Scope(member, member, here)
    if word in _VERBS:
        on = {"collection": scope.collection, "member": scope.member}
        route = f"{on.get(_option(rest, 'on'), scope.nested)}/{name.partition('(')[0]}"
        handler = re.search(r"[\w/]+#\w+", rest)
        for method in methods_in(rest.partition("via:")[2]) or [method_named(word)]:
            source.endpoint(router, method, route, handler[0] if handler else "", at)
    elif word == "draw":
        source.mount(router, scope.nested, "routes", f"./routes/{name}")
    inner = {"member": scope.member, "collection": scope.collection}
    inner |= dict.fromkeys(("namespace", "scope"), here)
    return scope._replace(nested=inner.get(word, scope.nested))


def _option(text: str, name: str) -> str:
    found = re.search(rf"""\b{name}: [:"']([\w/:-]*)""", text)
    return found[1] if found else ""
