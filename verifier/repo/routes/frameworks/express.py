"""Express, and what is written like it: Hono, Fastify, Koa, Elysia."""

from __future__ import annotations

import re
from functools import cached_property

from verifier.filetypes import stem
from verifier.lazy_regex import lazy
from verifier.repo.routes.shapes import ROOT, UNKNOWN, Declared, method_named
from verifier.repo.routes.source import C_LIKE, Call, Source, handler_of, is_string, methods_in

_VERBS = "get|post|put|patch|delete|head|options|all"
_CALL = lazy(rf"\.(?P<name>{_VERBS}|use|route|register)(?:<[^()]*>)?\(")
_LIKELY = lazy(rf"""\.(?:(?:{_VERBS})(?:<[^()]*>)?\(\s*["'`][/$]|(?:use|route|register)\()""")
_MAKER = r"(?:express\.)?Router|express|\w*Hono|[Ff]astify|Elysia|Koa"
_MADE = lazy(rf"= (?:await |new |require\(\s*\)\.)?(?P<name>{_MAKER}|require)(?:<[^()]*>)?\(")
_SERVERS = ("express", "fastify", "Fastify", "Koa")
_ASSIGNED = lazy(r"([\w$]+)(?:: [^=]+)? (?:=\s*(?:await |new )?)?$")
_ROUTER_NAME = lazy(r"(?i)(?:app|server|fastify|instance|router|routes?)$")
_IMPORT = lazy(
    r"""\b(?:import|const|let|var)\s+([\w$\s,{}*:]+?)\s*"""
    r"""(?:from\s*|= require\()["']([^"']+)["']"""
)
_INLINE_IMPORT = lazy(r"""(?:require|import)\(["']([^"']+)["']\)(?:\.(\w+))?""")
_BASE_PATH = lazy(r"\s*\.basePath\(([^()]*)\)")
_NAME = lazy(r"(?:this\.)?([\w$]+)(?:\.(\w+))?")
_ALIAS = lazy(r"^[@~#]\w*/|\.[cm]?[jt]s$")
_ENTRY_FILES = ("index", "app", "server", "main", "worker")


def read(path: str, text: str) -> Declared:
    if not _LIKELY.search(text):
        return Declared()
    reader = _Reader(text, C_LIKE)
    reader.read(stem(path) in _ENTRY_FILES and "/routes/" not in f"/{path}")
    return reader.declared


class _Reader(Source):
    def read(self, is_entry: bool) -> None:
        self._own_prefixes: dict[str, str] = {}
        servers = [name for call in self.calls(_MADE) if (name := self._made(call, is_entry))]
        self._plugins: list[tuple[int, int, str]] = []
        for call in self.calls(_CALL):
            self._call(call)
        mounted = {mount.child for mount in self.declared.mounts if not mount.module}
        for name in sorted(set(servers) - mounted):
            self.mount(ROOT, "", name)

    def _made(self, call: Call, is_entry: bool) -> str:
        """Notes a new router. Returns its name if it is a server."""
        assigned = _ASSIGNED.search(self.before(call.start))
        maker = call.name
        if maker == "require":
            following = self.bare[call.end : call.end + 7]
            maker = "express" if following[:1] == "(" else "Router" * (following == ".Router")
        if not (assigned and maker):
            return ""
        base = _BASE_PATH.match(self.text, call.end)
        prefix = base[1] if base else _field(call.argument(0), "prefix")
        self._own_prefixes[assigned[1]] = self.string(prefix)
        return assigned[1] if maker in _SERVERS or (is_entry and assigned[1] == "app") else ""

    def _call(self, call: Call) -> None:
        start, links = self.chain(call.start)
        router = links[1][0] if links[0][0] == "this" and links[1:] else links[0][0]
        if re.fullmatch(_MAKER, router):
            assigned = _ASSIGNED.search(self.before(start))
            router = assigned[1] if assigned else "default"
        elif router not in self._own_prefixes and not _ROUTER_NAME.search(router):
            return
        own = self._own_prefixes.get(router, "")
        router = next((n for a, b, n in reversed(self._plugins) if a < call.start < b), router)
        first, handler = call.argument(0), handler_of(call.argument(-1))
        chained = [given[0] for name, given in links if name == "route" and len(given) == 1]
        if call.name == "route" and first.startswith("{"):
            path = self.string(_field(first, "url") or _field(first, "path"))
            for method in methods_in(_field(first, "method")):
                self.endpoint(router, method, f"{own}/{path}", "", call.start)
        elif call.name in ("use", "route", "register"):
            self._mounts(call, router, own)
        elif chained or len(call.arguments) > 1:
            for path in self.strings(chained[-1] if chained else first):
                if not path or path.startswith(("/", UNKNOWN)):
                    method = method_named(call.name)
                    self.endpoint(router, method, f"{own}/{path}", handler, call.start)

    def _mounts(self, call: Call, router: str, own: str) -> None:
        first, last = call.argument(0), call.argument(-1)
        if call.name == "register":
            prefixes, last = [self.string(_field(call.argument(1), "prefix"))], first
            if "=>" in first or first.startswith(("async", "function")):
                last = f"plugin{call.start}"
                self._plugins.append((call.start, call.end, last))
        elif len(call.arguments) > 1 and (is_string(first) or re.match(r"\[|[A-Z]|.*\+", first)):
            prefixes = self.strings(first)
        else:
            named = self.string(first)
            prefixes = [named if len(call.arguments) > 1 and named != UNKNOWN else ""]
        if child := self._child(last):
            for prefix in prefixes:
                self.mount(router, f"{own}/{prefix}", *child)

    def _child(self, expression: str) -> tuple[str, str] | None:
        if inline := _INLINE_IMPORT.match(expression):
            return inline[2] or "default", _ALIAS.sub("", inline[1])
        name = _NAME.match(expression)
        if name is None or is_string(expression):
            return None
        if name[1] not in self._imports:
            return name[1], ""
        original, module = self._imports[name[1]]
        return name[2] or original, module

    @cached_property
    def _imports(self) -> dict[str, tuple[str, str]]:
        """By local name: the name at the source, and the module."""
        found = {}
        for names, module in _IMPORT.findall(self.text):
            for item in re.split(r"[,{}]", names):
                if words := re.findall(r"[\w$]+", item):
                    found[words[-1]] = words[0], _ALIAS.sub("", module)
        return found


def _field(literal: str, name: str) -> str:
    found = re.search(rf"\b{name}:\s*(\[[^\]]*\]|`[^`]*`|[^,}}\n]+)", literal)
    return found[1].strip() if found else ""
