"""A rough test of whether a change can concern a note: do they share a word of code?"""

from __future__ import annotations

import re

_CODE = r"`[^`\n]+`"
_FENCE = r"(?m)^[ \t>]*(?:```|~~~)"
_SIGN_OF_CODE = r"[_/\d]|\w\.\w|[a-z][A-Z]|--\w"


def words_in(text: str) -> set[str]:
    """Spelt alike, since `dry_run` in the code is `--dry-run` in a note."""
    found = {*re.findall(r"[\w-]+", text), *re.findall(r"\w+", text, re.ASCII)}
    return {word.replace("-", "").replace("_", "").casefold() for word in found} - {""}


def words_of_code(markdown: str) -> set[str]:
    parts = re.split(_FENCE, markdown)
    prose, fenced = "\n".join(parts[::2]), parts[1::2]
    unmarked = filter(re.compile(_SIGN_OF_CODE).search, set(prose.split()))
    return words_in(" ".join([*fenced, *re.findall(_CODE, prose), *unmarked]))
