"""A name whose definition or last use a change removed."""

from __future__ import annotations

import re

from verifier.filetypes import (
    VENDORED_FOLDERS,
    Standing,
    base_name,
    extension,
    is_manual,
    is_sample,
    standing,
)
from verifier.kinds.symbol.imported import package_taking_over
from verifier.lazy_regex import lazy
from verifier.model import Form, Kind
from verifier.reading.fields import SymbolClaim
from verifier.reading.mentions.shapes import is_distinctive
from verifier.repo.history.successors import successor_of
from verifier.repo.names import Hold, Removal, Sighting
from verifier.repo.outline.shapes import Definition, Sort
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written, may_be_older
from verifier.resolve.observation import (
    NO_REFERENCE,
    Observation,
    broken,
    uncertain,
)

_MAJOR = (Sort.TYPE, Sort.FUNCTION, Sort.TABLE, Sort.DROPPED)
# The agent's tools, variables that platforms read, and products, whatever the repository once had.
_EVERYONES = frozenset(
    "read_file write_file edit_file list_dir list_files search_files run_command web_search "
    "web_fetch apply_patch read_memory write_memory find_symbol WebFetch WebSearch TodoWrite "
    "NODE_ENV NODE_OPTIONS RAILS_ENV RUST_LOG RUST_BACKTRACE JAVA_HOME PYTHONPATH PATH HOME CI "
    "GITHUB_TOKEN GH_TOKEN ANTHROPIC_API_KEY CGO_ENABLED WebSocket PostgreSQL MySQL SQLite MongoDB "
    "GraphQL TypeScript JavaScript GitHub OpenAI OAuth2".split()
)
_VERSIONED = lazy(r"-v?\d")  # a model or an image: a value, not a name of ours
_IMPORTING = lazy(rb"\s*(?:import|from|use|using|#include)\b|.{0,200}\brequire\(|\s*\w+,\s*$")
_CLASS_ATTRIBUTE = lazy(rb"\bclass(?:Name)?=")
_SCHEMAS = ("prisma", "graphql", "gql")  # a field or a case opens its line
_STYLE_SHEETS = ("css", "scss", "sass", "less")
_DECLARED = (*_MAJOR, Sort.VARIABLE, Sort.ENV)


def kind_of(definition: Definition | None, path: str) -> Kind | None:
    if definition and (definition.sort is Sort.ENV or extension(path) == "env"):
        return Kind.ENV
    return Kind.CONFIG if definition and definition.sort is Sort.KEY else None


def removed(
    claim: SymbolClaim,
    context: Context,
    name: str,
    removal: Removal,
    survivor: Sighting | None = None,
    scoped: bool = False,
) -> Observation:
    """`scoped` says that the note names the owner or the file from which it was removed."""
    ending = _ending(name, removal, context)
    change, definition = ending.change, removal.definition
    held = held_when_written(claim, context, 0, change.revision)
    held = held or (is_distinctive(name) and may_be_older(claim, context, change.revision))
    ours = _was_written_here(change.path, context) and (
        scoped or _is_ours(claim, name, removal, held, context)
    )
    if not (ours or claim.form.is_stated):
        return NO_REFERENCE
    if definition and (package := package_taking_over(change, context)):
        return uncertain("elsewhere", f"may now come from {package}, which {change.path} imports")
    reason, message, new, replacement = "removed", f"removed from {change.path}", None, None
    found = successor_of(name, ending, context.repo.names, context.repo.path_index)
    if definition and definition.sort is Sort.DROPPED:
        new = found.name if found else None
        message = (
            f"renamed to {new} by {change.path}" if new else f"dropped or renamed by {change.path}"
        )
    elif found:
        reason, message, new = "renamed", f"renamed to {found.name} in {found.path}", found.name
        if ours and found.certain and claim.text.endswith(name):
            replacement = claim.text.removesuffix(name) + new
    looked = (change.path, *([f"only the name survives in {survivor.path}"] if survivor else []))
    kind = None if claim.kind is Kind.ENV else kind_of(definition, change.path)
    return broken(
        reason,
        message,
        change.revision,
        firm=ours,
        suggestion=new,
        replacement=replacement,
        looked=looked,
        kind=kind,
        leftover=survivor is not None,
        was=(definition.sort if definition else removal.hold).name.lower(),
    )


def _ending(name: str, removal: Removal, context: Context) -> Removal:
    """An environment variable lasts for as long as any code has it, however that reads it."""
    is_variable = removal.definition and removal.definition.sort is Sort.ENV
    last = context.repo.names.last_use(name) if is_variable else None
    later = last and last.change.revision.age < removal.change.revision.age
    return last if last and later and standing(last.change.path) is Standing.SOURCE else removal


def _was_written_here(path: str, context: Context) -> bool:
    """Not a library, a build or a manual's page that was once committed."""
    borrowed = not VENDORED_FOLDERS.isdisjoint(path.split("/"))
    page = is_manual(path) and extension(path) == "html"
    return not (borrowed or page or context.repo.path_index.is_ignored(path))


def _is_ours(claim: SymbolClaim, name: str, removal: Removal, held: bool, context: Context) -> bool:
    """Whether the note means the very thing that was removed. The plainer the name, and the less
    the note marks it, the more it takes."""
    sort = removal.definition.sort if removal.definition else None
    if name in _EVERYONES or name.startswith(("mcp__", "XDG_")):
        return False
    marked = claim.form in (Form.MARKED, Form.LISTED) or claim.fields.declared
    if not is_distinctive(name) and "-" not in name:
        constant = name.isupper() and sort is Sort.VARIABLE
        return marked and held and (constant or sort in (*_MAJOR, Sort.ENV))
    quoted = claim.form is Form.QUOTED
    if quoted and not held and not _quotes_that_file(claim, name, removal, context):
        return False  # a sample of code, written when nothing here had that name
    if sort in _DECLARED:
        return marked or not is_sample(removal.change.path)
    if removal.change.path.startswith(".github/") and not name.isupper():
        return False  # the workflow language's own keys
    if quoted and not _quotes_that_file(claim, name, removal, context):
        return False  # any sample of code has a `hasError`
    if claim.fields.is_argument and not name.isupper():
        return False  # an argument in a command line
    if sort is not None:
        return held or (marked and name.isupper())
    if removal.hold is Hold.USED:
        return held and _was_bound(name, removal, context)
    if not (marked and removal.hold is Hold.QUOTED) or _VERSIONED.search(name):
        return False
    if "-" in name and _was_a_library_class(name, removal, context):
        return False
    return name.isupper() or (held and standing(removal.change.path) is Standing.SOURCE)


def _quotes_that_file(claim: SymbolClaim, name: str, removal: Removal, context: Context) -> bool:
    """The note names the file nearby, or another telling word of the line stood in it too."""
    change = removal.change
    if any(base_name(path) == base_name(change.path) for path in claim.near):
        return True
    before = context.repo.code.outline(change.path, change.old)
    others = set(re.findall(r"\w+", claim.sentence, re.ASCII)) - {name}
    return sum(is_distinctive(word) and before.in_code(word) for word in others) >= 2


def _was_a_library_class(name: str, removal: Removal, context: Context) -> bool:
    """Only ever put on elements, and in no style sheet of ours."""
    styled = any(
        extension(c.path) in _STYLE_SHEETS for c in context.repo.names.changes_removing(name)
    )
    return not styled and any(map(_CLASS_ATTRIBUTE.search, _former_lines(name, removal, context)))


def _former_lines(name: str, removal: Removal, context: Context) -> list[bytes]:
    source = context.repo.code.source(removal.change.path, removal.change.old)
    return [line for line in source.split(b"\n") if name.encode() in line]


def _was_bound(name: str, removal: Removal, context: Context) -> bool:
    """For names that no query captures: a parameter, a destructured value, an enum's case.
    A library's name is imported, called or reached through a dot instead."""
    lines = _former_lines(name, removal, context)
    if not name.isidentifier() or any(_IMPORTING.match(line) for line in lines):
        return False
    if extension(removal.change.path) in _SCHEMAS:
        return any(line.split()[0].rstrip(b":") == name.encode() for line in lines)
    word = re.escape(name).encode()
    bound = rb"(?<![\w.:>@$-])(?<!\w\()%b(?:\??: | = |[,\]}])" % word
    pattern = rb"^\s*case (?:\w+, )*%b\b(?![.:]| ?=>| ?->)" % word if name[0].isupper() else bound
    return any(re.search(pattern, line[:500]) for line in lines)
