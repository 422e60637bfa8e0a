"""References in a command line: the command itself, its flags, paths and variables."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from verifier.lazy_regex import lazy
from verifier.model import Form, Kind
from verifier.reading.fields import CommandFields, PathFields, SymbolFields, is_path, is_symbol
from verifier.reading.mention import Mention
from verifier.reading.mentions import shapes
from verifier.reading.mentions.words import loose_references

_TOKEN = lazy(r"""&&|\|\|?|;|#.*|(?:[^\s"';|&]|"[^"]*"|'[^']*')+""")
_ASSIGNMENT = lazy(r"([A-Z][A-Z0-9_]+)=")
_PROGRAM = lazy(r"[a-z][\w.-]*|[\w.~$]*[/\\][\w./\\-]+|[\w-]+\.(?:py|sh|ps1|js|bat)")
_PLAIN_WORD = lazy(r"[A-Za-z][\w:.-]*")
_WRAPPERS = (
    *("sudo", "time", "env", "export", "exec", "nohup", "npx", "bunx", "uvx", "$", ">", "%"),
    *("uv run", "poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec"),
)
_INTERPRETERS = lazy(r"(?:.*/)?(?:python[\d.]*|py|node|tsx|ts-node|bash|sh|zsh|ruby|php|bun)")
_KEYWORDS = set(
    "import from return def class const let var function fn func fun pub async await if for while "
    "use type struct enum interface impl new extends implements val case public private".split()
)
_MAKERS = {"mkdir", "touch", "rm", "mv", "tee", "echo", "ssh", "scp", "curl", "wget"}
_OUTPUT_FLAGS = {">", ">>", "2>", "-o", "--out", "--output", "--outfile", "--out-dir"}


def is_command(text: str) -> bool:
    first, *rest = text.removeprefix("$ ").split()
    if first in _KEYWORDS or not rest or rest[0] in ("->", "→"):
        return False
    if rest[0][0] in "=:(+*{?!" and "}/" not in rest[0]:  # "{baseDir}/run.py" is a path
        return False
    return bool(_PROGRAM.fullmatch(first) or _ASSIGNMENT.match(first))


class Shell:
    """Reads lines in order, since a `cd` holds for what follows."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self._folder = ""
        self._continued: CommandFields | None = None

    def read(self, line: str, start: int) -> Iterator[Mention]:
        if not line.strip():
            self._folder = ""  # a blank line starts another recipe
        words: list[tuple[str, int]] = []
        for token in _TOKEN.finditer(line):
            if token[0] in ("&&", "||", "|", ";") or token[0].startswith("#"):
                yield from self._command(words)
                words, self._continued = [], None
                if token[0].startswith("#"):
                    yield from loose_references(token[0], start + token.start())
            else:
                words.append((token[0], start + token.start()))
        yield from self._command(words)
        if not line.rstrip().endswith("\\"):
            self._continued = None

    def _command(self, words: list[tuple[str, int]]) -> Iterator[Mention]:
        if self._continued is not None:
            yield from self._arguments(words, self._continued)
            return
        while words:
            if variable := _ASSIGNMENT.match(words[0][0]):
                at = words[0][1]
                yield Mention(
                    Kind.ENV, at, at + variable.end(1), variable[1], SymbolFields(), self._form
                )
            elif " ".join(word for word, _ in words[:2]) in _WRAPPERS:
                words = words[1:]
            elif words[0][0] not in _WRAPPERS:
                break
            words = words[1:]
        if not words or not _PROGRAM.fullmatch(words[0][0]):
            yield from self._arguments(words, CommandFields())
            return
        texts = [word for word, _ in words]
        self._continued = CommandFields(_program(texts), self._folder, forwarded="--" in texts)
        yield from self._invocation(words, self._continued)
        yield from self._arguments(words, self._continued)
        if texts[0] == "cd" and len(texts) > 1:
            folder = posixpath.normpath(posixpath.join(self._folder, texts[1]))
            self._folder = (
                "" if folder.startswith(("/", "~", "$", "..")) or folder == "." else folder
            )

    def _invocation(self, words: list[tuple[str, int]], line: CommandFields) -> Iterator[Mention]:
        """The command up to its last plain word; the observer knows how many of them count."""
        plain = [index for index, (word, _) in enumerate(words[:6]) if _PLAIN_WORD.fullmatch(word)]
        if plain and plain[-1] > 0:
            last, at = words[plain[-1]]
            target = " ".join(word for word, _ in words[: plain[-1] + 1])
            fields = structs.replace(
                line, rest=tuple(word for word, _ in words[plain[-1] + 1 :][:12])
            )
            yield Mention(Kind.COMMAND, words[0][1], at + len(last), target, fields, self._form)

    def _arguments(self, words: list[tuple[str, int]], line: CommandFields) -> Iterator[Mention]:
        previous, form = "", self._form if line.program else Form.LOOSE
        for word, at in words:
            made = previous in _OUTPUT_FLAGS or line.program in _MAKERS
            if flag := shapes.flag_in(word, at, form, line):
                yield flag
            elif previous == "cd" and _PLAIN_WORD.fullmatch(word):
                yield Mention(
                    Kind.PATH, at, at + len(word), f"{word}/", PathFields(folder=line.folder), form
                )
            elif previous != "-m" and not made:
                runs = word == line.program
                for found in loose_references(word, at, self._form if runs else Form.LOOSE):
                    yield _as_argument(found, line.folder)
            previous = word


def _as_argument(found: Mention, folder: str) -> Mention:
    if is_path(found):
        return replace(found, fields=structs.replace(found.fields, folder=folder))
    if is_symbol(found):
        return replace(found, fields=structs.replace(found.fields, is_argument=True))
    return found


def _program(words: list[str]) -> str:
    """Whose flags follow: the script rather than its interpreter."""
    if not _INTERPRETERS.fullmatch(words[0]):
        return words[0]
    rest = [word for word in words[1:4] if not word.startswith("-") and word != "run"]
    return rest[0] if rest and ("-m" in words[:3] or "." in rest[0] or "/" in rest[0]) else words[0]
