"""Libraries and tools in a passage's prose that have left the repository: "Redux", "Wrangler".

Such a passage need name no file. The one that last lost the word becomes its subject.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from verifier.engine.changed.loss import Loss, without_comments
from verifier.engine.changed.subjects import Subject, whole_file
from verifier.engine.changed.terms import Term
from verifier.filetypes import Standing, base_name, extension, standing
from verifier.lazy_regex import lazy
from verifier.memory.words import parts
from verifier.repo.manifests.tasks import TASKS_IN
from verifier.resolve.context import Context

_SCORE = 0.7
_MOST_CHANGES = 5
_PROPER = lazy(r"(?<![\w/.-])[A-Z][A-Za-z0-9]{3,30}+(?![\w/-]|\.\w)", re.ASCII)
_MANIFEST = lazy(
    r"(?:package|composer)\.json|(?:pyproject|Cargo|libs\.versions)\.toml|requirements.*\.txt"
    r"|go\.mod|pom\.xml|build\.gradle.*|Gemfile|Podfile|Package\.swift|pubspec\.yaml|.*\.csproj"
)
_IMPORT = lazy(rb"^(?:import|from|use|using|require|#include) |\brequire\(|^\} from ")
# A package, a part of its address or a flag, rather than a word among others.
_DECLARED = rb"""(?i)(?:^\s*|["'@/.:>]|--|^require )%b\b"""
# "**Thread Safety**": a title gives every word a capital, and its last is what it is about.
_TITLE_ENDING = lazy(r"(?m)(?:(?<=\*\*)|(?<=# ))((?:[A-Z][\w-]* ){1,4})[A-Z][a-z]+(?=:?\*\*|$)")


def spellings_in(text: str) -> set[str]:
    """What the word indexes will be asked for."""
    return {spelling for word in set(_PROPER.findall(text)) for spelling in _spellings(word)}


def _spellings(word: str) -> list[str]:
    return sorted({word, word.lower(), word.upper()})


def vanished(text: str, said: Mapping[str, Term], since: float, context: Context) -> Iterator[Loss]:
    keys = {term.text: key for key, term in said.items()}
    for word in _PROPER.findall(_TITLE_ENDING.sub(r"\1", text)):
        if (key := keys.pop(word, None)) and (subject := _last_user(word, since, context)):
            yield Loss(subject, {key: said[key]}, False, _SCORE)


def _last_user(word: str, since: float, context: Context) -> Subject | None:
    """A file that imported the word or depended on it at that time, if no code holds it today.
    Any word may have stood in some string."""
    code, spellings = context.repo.code, _spellings(word)
    if any(map(context.repo.names.files_with, spellings)):
        return None
    removals = [
        change
        for spelling in spellings
        for change in code.removed_words.holding(spelling)
        if change.revision.id and change.revision.time > since
        if standing(change.path) is Standing.SOURCE or _is_manifest(change.path)
    ]
    whole = re.compile(rb"(?i)\b%b\b" % word.encode())
    for change in sorted(removals, key=lambda change: change.revision.age)[:_MOST_CHANGES]:
        path = change.path
        if (subject := whole_file(path, since, context)) is None:
            continue
        if _names_a_task(word, path, subject.then, context):
            continue  # "Seed the database" speaks of no library
        source = without_comments(extension(path), code.content(path, subject.then))
        lines = [line for line in source.split(b"\n") if whole.search(line)]
        depends_on = _declares if _is_manifest(path) else _imports
        if any(depends_on(line, word) for line in lines):
            return None if _is_part_of_a_name(word, context) else subject
    return None


def _declares(line: bytes, word: str) -> bool:
    return re.search(_DECLARED % word.encode(), line) is not None


def _imports(line: bytes, word: str) -> bool:
    """An ordinary word must be the package itself, not one of the project's own modules."""
    package = rb"""(?i)(?:^\w+ |["'<]@?)%b""" % word.encode()
    return bool(_IMPORT.search(line) and (len(parts(word)) > 1 or re.search(package, line)))


def _names_a_task(word: str, path: str, blob: str, context: Context) -> bool:
    tasks = TASKS_IN.get(base_name(path))
    return bool(tasks and word.lower() in (context.repo.programs.declared(tasks, path, blob) or ()))


def _is_manifest(path: str) -> bool:
    return _MANIFEST.fullmatch(base_name(path)) is not None


def _is_part_of_a_name(word: str, context: Context) -> bool:
    words, names = context.repo.code.words, context.repo.names
    longer = (name for start in _spellings(word) for name in words.spellings(start))
    return any(map(names.files_with, longer)) or any(
        map(names.files_with, words.spellings("", word))
    )
