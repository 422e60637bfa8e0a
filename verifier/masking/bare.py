"""What the audit log keeps. It is never rewritten, so it holds no values at all."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from verifier.lazy_regex import lazy
from verifier.masking import MASK, mask

_LOGIN = lazy(r"(?<=://)[^\s/]*@")
_QUERY = lazy(r"""(?<=[\w/*])[?#][\w.%\[\]-]+=[^\s`"'<>)]*""")
_QUERY_VALUE = lazy(r"=[^&]+")
_ASSIGNED = lazy(r"""(?<!\S)((?:--?)?[A-Za-z_][\w.-]* ?=) ?(?:"[^"]*"|'[^']*'|\S+)""")
_FILE = lazy(r"\S*/\S*\.\w{1,6}")
_PROGRAM = lazy(r"[a-z.][\w./-]*")
_RUNNERS = ("npm", "pnpm", "yarn", "bun", "deno", "make", "just", "task", "rake", "composer")
_LEADS_TO_NAME = ("run", "run-script", "exec", "task")
# Their values say which script or module is meant.
_SELECTORS = ("-m", "-C", "-F", "-w", "--filter", "--workspace", "workspace", "--prefix", "--cwd")


def bare_reference(text: str) -> str:
    """`npm run seed ann -p x` becomes `npm run seed`, and `/a?id=7` becomes `/a?id=***`."""
    text = without_query_values(text)
    if _FILE.fullmatch(text):
        return text
    text = _ASSIGNED.sub(rf"\1{MASK}", text)
    words = text.split()
    is_command = len(words) > 1 and _PROGRAM.fullmatch(words[0])
    return " ".join(_command(words)) if is_command else text


def _command(words: list[str]) -> Iterator[str]:
    """The program with its script, or with two levels of subcommands."""
    yield words[0]
    names_left = 1 if words[0] in _RUNNERS else 2
    for previous, word in pairwise(words):
        if word in _SELECTORS or previous in _SELECTORS or word in _LEADS_TO_NAME:
            names_left -= previous == "-m"
        elif word[0] in "-\"'":
            return
        else:
            names_left -= 1
        yield word
        if not names_left:
            return


def without_query_values(text: str) -> str:
    def blanked(query: re.Match[str]) -> str:
        return _QUERY_VALUE.sub(f"={MASK}", query[0])

    return _QUERY.sub(blanked, _LOGIN.sub("", mask(text)))
