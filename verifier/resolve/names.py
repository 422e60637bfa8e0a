"""Whether words stand in the code."""

from __future__ import annotations

from verifier.filetypes import Standing, standing
from verifier.repo.lookups import capped
from verifier.repo.usage import Usage
from verifier.resolve.context import Context

_MAX_FILES_READ = 200
_UNQUOTED = Usage(rb"""(?<![\w/"'-])""", rb"""(?![\w"'])""")


def is_spelt_out(text: str, context: Context) -> bool:
    """Whether this very text stands in code, outside strings."""
    code = context.repo.code
    parts = text.split(".")
    files = context.repo.names.files_with(*parts)
    likely = capped((p for p in files if standing(p) is Standing.SOURCE), _MAX_FILES_READ)
    likely = (p for p in likely if _UNQUOTED.occurs(text, code.content(p)))  # before parsing
    return any(_UNQUOTED.occurs(text, code.source(p)) for p in likely)


def is_on_other_branch(word: str, context: Context) -> bool:
    return bool(context.repo.unmerged_words.holding(word))
