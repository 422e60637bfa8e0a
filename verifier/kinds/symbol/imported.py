"""A definition that gave way to an import of all of a package's names."""

from __future__ import annotations

from verifier.lazy_regex import lazy
from verifier.repo.history.log import Change
from verifier.resolve.context import Context

# Rust, Python, JavaScript and Dart. A relative import matches none.
_WHOLE_PACKAGE = lazy(
    r"(?m)^(?:pub(?:\(\w+\))? )?use (?!(?:crate|self|super|std)::)(\w+)(?:::\w+)*::\*"
    r"|^from (\w+)(?:\.\w+)* import \*"
    r"""|^export (?:\* from )?['"](?:package:)?((?:@[\w-]+/)?\w[\w-]*)[/'"]"""
)


def package_taking_over(change: Change, context: Context) -> str | None:
    """One that the file has imported whole since this change, and whose code is not here."""
    code = context.repo.code

    def imported(blob: str | None) -> set[str]:
        text = code.content(change.path, blob).decode(errors="replace")
        return {match[match.lastindex or 1] for match in _WHOLE_PACKAGE.finditer(text)}

    packages = (imported(change.new) - imported(change.old)) & imported(None)
    return next((name for name in sorted(packages) if not _is_here(name, context)), None)


def _is_here(package: str, context: Context) -> bool:
    index, name = context.repo.path_index, package.rpartition("/")[2]
    spellings = {name, name.replace("_", "-")}
    paths = (path for each in spellings for path in (*index.named(each), *index.with_stem(each)))
    return any(map(index.exists, paths))
