"""Flask and FastAPI."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.repo.routes.shapes import ROOT, UNKNOWN, Declared, method_named
from verifier.repo.routes.source import SCRIPT, Call, Source, methods_in

_VERBS = "get|post|put|patch|delete|head|options|route|api_route|websocket"
_DECORATOR = lazy(rf"@(?P<router>[\w.]+)\.(?P<name>{_VERBS})\(")
_METHOD = lazy(r"\.(?P<name>include_router|register_blueprint|mount|add_url_rule|add_api_route)\(")
_MADE = lazy(r"= ?(?:\w+\.)?(?P<name>FastAPI|Flask|APIRouter|Blueprint)\(")
_ASSIGNED = lazy(r"(\w+)(?:: \w+)? ?$")
_FUNCTION = lazy(r"\bdef (\w+)")
_IMPORT = lazy(r"from ([\w.]+) import (\([^()]*\)|[^\n]*)")


def read(path: str, text: str) -> Declared:
    if not (_DECORATOR.search(text) or _METHOD.search(text)):
        return Declared()
    source = Source(text, SCRIPT)
    own, servers = {}, set()
    for call in source.calls(_MADE):
        if assigned := _ASSIGNED.search(source.before(call.start)):
            own[assigned[1]] = source.string(call.option("prefix", "url_prefix"))
            if call.name in ("FastAPI", "Flask") and not call.option("root_path"):
                servers.add(assigned[1])
    for call in source.calls(_DECORATOR):
        function = _FUNCTION.search(source.bare, call.end)
        router = call.match["router"].rpartition(".")[2]
        _endpoints(source, call, router, own.get(router, ""), function[1] if function else "")
    imports = imported_names(source)
    for call in source.calls(_METHOD):
        router = source.chain(call.start)[1][-1][0]
        prefix = own.get(router, "")
        if call.name.startswith("add_"):
            handler = call.option("view_func", "endpoint") or call.argument(1)
            _endpoints(source, call, router, prefix, handler)
            continue
        is_app = call.name == "mount"
        given = call.argument(0) if is_app else call.option("prefix", "url_prefix")
        child, module = locate(call.argument(is_app), imports)
        source.mount(router, f"{prefix}/{source.string(given)}", child, module)
        servers.discard("" if module else child)
    for server in sorted(servers):
        source.mount(ROOT, "", server)
    return source.declared


def _endpoints(source: Source, call: Call, router: str, prefix: str, handler: str) -> None:
    route = source.string(call.option("path", "rule") or call.argument(0))
    if route and not route.startswith(("/", UNKNOWN)):
        return  # `@mock.patch("a.b")`
    listed = call.option("methods")
    usual = "" if listed or "as_view" in handler else method_named(call.name) or "GET"
    for method in methods_in(listed) or [usual]:
        source.endpoint(router, method, f"{prefix}/{route}", handler, call.start)


def imported_names(source: Source) -> dict[str, str]:
    """Full dotted names by local name."""
    found = {}
    for module, names in _IMPORT.findall(source.bare):
        for words in filter(None, map(str.split, names.strip("()").split(","))):
            found[words[-1]] = f"{module}{'' if module.endswith('.') else '.'}{words[0]}"
    return found


def locate(expression: str, imports: dict[str, str]) -> tuple[str, str]:
    """The name and the module of `users.router`."""
    first, dot, rest = expression.partition("(")[0].partition(".")
    module, _, name = (imports.get(first, first) + dot + rest).rpartition(".")
    if first in imports and not module.strip("."):
        module += "."
    dots = len(module) - len(module.lstrip("."))
    relative = "./" + "../" * (dots - 1) if dots else ""
    return name, relative + module[dots:].replace(".", "/")
