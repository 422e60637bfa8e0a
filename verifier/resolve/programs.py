"""Whether a program in a command line is the repository's own."""

from __future__ import annotations

from verifier.filetypes import base_name
from verifier.repo.lookups import capped
from verifier.resolve.context import Context

_MAX_SCRIPTS = 50
_BUILD_WRAPPERS = {"gradlew", "mvnw", "rails", "rake", "bundle", "rspec", "rubocop", "sail"}


def script_files(program: str, context: Context) -> list[str]:
    """The files that a program given by path or by module may be."""
    locate = context.locator.ending_in
    if "/" not in program and "." not in program:
        return []
    files = locate(program).live or locate(program.replace(".", "/")).live
    return list(capped((path for path in files if path in context.repo.tree.files), _MAX_SCRIPTS))


def is_own(program: str, context: Context) -> bool:
    name = base_name(program)
    modules = context.locator.ending_in(name.partition(".")[0] + "/__init__.py").live
    if name.removesuffix(".bat") in _BUILD_WRAPPERS:
        return False
    built = "/" in program and not program.startswith(("/", "~")) and "venv" not in program
    return bool(
        built or modules or name in context.repo.programs.built or script_files(program, context)
    )
