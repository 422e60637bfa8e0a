"""Which packages a library's name stands for, whether they are used, and what replaced them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from verifier.filetypes import Standing, standing
from verifier.lazy_regex import lazy
from verifier.repo.history.log import Revision
from verifier.repo.lookups import capped
from verifier.repo.manifests.dependencies import Dependencies, key_of
from verifier.repo.manifests.libraries import PACKAGE_OF, RIVALS
from verifier.repo.usage import Usage
from verifier.resolve.context import Context

_MAX_FILES = 30
_FEW = 3  # packages that came or left in one commit; more say nothing about any one
_WHOLE = Usage(rb"(?<![\w-])(?<!@types/)", rb"(?![\w-])")
_ADD_ON = lazy(r"@types/|types-|eslint-(?:plugin|config)-|@testing-library/")


def packages_of(name: str, packages: Iterable[str], *, family: bool) -> list[str]:
    """Of that name or, for a family, also `@prisma/client`, `drizzle-orm` and `react-redux`."""
    key = key_of(PACKAGE_OF.get(name.lower(), name))

    def belongs(package: str) -> bool:
        if key_of(package) == key:
            return True
        if not family or _ADD_ON.match(package):
            return False
        parts = [key_of(part) for part in re.split(r"[/_-]", package)]
        return key in (*parts, parts[0].removesuffix("js"), key_of(package.partition("/")[0]))

    return sorted(filter(belongs, packages), key=lambda package: (len(package), package))


def is_still_named(names: set[str], context: Context) -> bool:
    """Outside comments. It may have moved to a manifest that is not read here, come with another
    package, or be a service that needs none."""
    code = context.repo.code
    for name in sorted({*names, *(name.replace("-", "_") for name in names)}):
        files = context.repo.names.files_with(*re.findall(r"[\w-]+", name))
        live = (path for path in files if standing(path) <= Standing.CONFIG)
        if any(_WHOLE.occurs(name, code.source(path)) for path in capped(live, _MAX_FILES)):
            return True
    return False


def successor(name: str, end: Revision, dependencies: Dependencies) -> tuple[str | None, str]:
    """The library that took its job, if known, and words on what came with the change."""
    left, came = (
        [p for p in each if not _ADD_ON.match(p)] for each in dependencies.exchanged_in(end)
    )
    for rival in RIVALS.get(name.lower(), ()):
        if found := packages_of(rival, came, family=True):
            return found[0], f"; {found[0]} came in the same change"
    is_exchange = came and max(len(left), len(came)) <= _FEW
    return None, f"; {', '.join(came)} came in the same change" if is_exchange else ""
