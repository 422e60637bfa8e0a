"""A command of a package manager that the project has left, as its lock files show."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import msgspec

from verifier.filetypes import DEPENDENCY_FOLDERS, base_name, is_sample, parent
from verifier.kinds.invocation.lines import command_lines
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Claim, Form, Kind
from verifier.reading.mention import Mention
from verifier.repo.history.past import Past
from verifier.repo.manifests.selectors import node_package
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken
from verifier.resolve.stretch import stretch_when_written

_NODE = {
    "package-lock.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_PYTHON = {"poetry.lock": "poetry", "uv.lock": "uv", "Pipfile.lock": "pipenv", "pdm.lock": "pdm"}
_LOCKS_OF = {program: locks for locks in (_NODE, _PYTHON) for program in locks.values()}
_INSTALL = {"uv": "uv sync", **{m: f"{m} install" for m in _LOCKS_OF if m != "uv"}}
_FROZEN = {"npm": "npm ci", **{m: f"{m} install --frozen-lockfile" for m in ("pnpm", "bun")}}
_OWN_VERB = lazy(
    r"(?:npm|pnpm|yarn|bun) (?:ci|install|i|add|remove|uninstall)(?!\S)"
    r"|(?:poetry|uv|pipenv|pdm) (?:install|sync|add|remove|lock|run|shell)(?!\S)"
)
# npm comes with Node and runs any project's scripts, and Bun is a runtime too.
_SCRIPT = lazy(r"(?:pnpm|yarn)(?= (?!dlx|create|global|init|config|-v|--version)[a-z-])")
_MANAGER = r"[`*]{0,3}(npm|pnpm|yarn|bun|poetry|pipenv|pdm|uv)\b[`*]{0,3}"
_IN_WORDS = [
    lazy(pattern, re.IGNORECASE)
    for pattern in (
        rf"\bpackage manager\**(?: is|:| \|)\** {_MANAGER}(?! ?(?:/|or\b))",
        rf"(?<!\w){_MANAGER} (?:as|is) (?:the |our |its )?package manager",
        rf"\b(?:dependencies|deps|packages) are (?:managed|installed) (?:with|by|via) {_MANAGER}"
        r"(?! ?(?:/|or\b))",
        rf"\b(?:we|always|project) uses? {_MANAGER}(?=[.,;](?!\w)| \(| for (?:dep|pack)|$)",
    )
]
_NOT_THE_PROJECT = lazy(r" (?:-g|--global|--with|--script|--no-project)\b")


class ManagerFields(msgspec.Struct, frozen=True):
    rest: str  # of the command line


def find(passage: Passage) -> Iterator[Mention]:
    is_worded = any(word in passage.text for word in ("anage", " use", " are installed"))
    for wording in _IN_WORDS if is_worded and passage.style is not Style.FENCE else ():
        for said in wording.finditer(passage.text):
            yield Mention(Kind.COMMAND, *said.span(1), said[1].lower(), ManagerFields(""))
    for line in command_lines(passage):
        match = _OWN_VERB.match(line.text) or _SCRIPT.match(line.text)
        if match and not _NOT_THE_PROJECT.search(line.text):
            fields = ManagerFields(line.text[match.end() :].strip())
            end = line.start + match.end()
            yield Mention(Kind.COMMAND, line.start, end, match[0], fields, Form.MARKED)


def observe(claims: Sequence[Claim[ManagerFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[ManagerFields], context: Context) -> Observation:
    program, repository = claim.target.split()[0], context.repo
    locks = _LOCKS_OF[program]
    paths = [path for name in locks for path in repository.path_index.named(name) if _is_ours(path)]
    past = Past(repository.history, repository.tree.files, paths, edits=False)

    def own_locks(files: Files) -> list[str]:
        return sorted((path for path in files if locks[base_name(path)] == program), key=len)

    if not past.today or own_locks(past.today):
        return NO_REFERENCE
    stretch = stretch_when_written(claim, context, past, own_locks)
    if stretch is None:
        return NO_REFERENCE
    former = own_locks(stretch.files)[0]
    heirs = [
        path for path in past.today if f"/{former}".startswith(f"/{parent(path)}".rstrip("/") + "/")
    ]
    managers = {locks[base_name(path)] for path in heirs}
    if len(managers) != 1 or _installs_our_own(claim, context):
        return NO_REFERENCE
    (manager,) = managers
    if re.search(rf"(?i)(?<!not )(?<!not `)(?<!never )(?<!never `)\b{manager}\b", claim.sentence):
        return NO_REFERENCE  # it offers both, or tells one from the other
    corrected = _translated(claim, manager)
    return broken(
        "manager-changed",
        f"is for {program}, and the project moved to {manager}: {former} gave way to {heirs[0]}",
        stretch.end,
        stretch.born,
        suggestion=corrected or manager,
        replacement=corrected,
        looked=(heirs[0],),
    )


def _is_ours(path: str) -> bool:
    is_lock = base_name(path) in _NODE or base_name(path) in _PYTHON
    return is_lock and DEPENDENCY_FOLDERS.isdisjoint(path.split("/")) and not is_sample(path)


def _installs_our_own(claim: Claim[ManagerFields], context: Context) -> bool:
    """`npm install shop-sdk` tells the project's users what to do."""
    programs = context.repo.programs
    manifests = programs.manifests(["package.json"]) if " " in claim.target else []
    own = {name for path in manifests for name in programs.declared(node_package, path) or ()}
    return not own.isdisjoint(claim.fields.rest.split())


def _translated(claim: Claim[ManagerFields], manager: str) -> str | None:
    """Only where no option or argument could mean something else to the new manager."""
    verb, rest = claim.target.partition(" ")[2], claim.fields.rest
    if verb in ("install", "i", "sync") and not rest:
        return _INSTALL[manager]
    if verb == "ci" and not rest:
        return _FROZEN.get(manager)
    if verb == "run" and not rest.startswith("-"):
        return f"{manager} run"
    if not verb and re.fullmatch(r"run [\w:.-]+", rest):
        return manager
    return None
