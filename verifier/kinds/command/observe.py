"""Package scripts, make and just targets, `python -m`, and the repository's own subcommands."""

from __future__ import annotations

from collections.abc import Sequence
from fnmatch import fnmatchcase

from verifier.filetypes import base_name, parent
from verifier.lazy_regex import lazy
from verifier.model import Role
from verifier.reading.fields import CommandClaim
from verifier.repo.history.substitutions import substitute_for
from verifier.repo.history.successors import is_respelling
from verifier.repo.lookups import capped
from verifier.repo.manifests.tasks import PROGRAM_MANIFESTS, RUNNER_OF, Runner
from verifier.repo.outline.shapes import Sort
from verifier.repo.usage import Usage
from verifier.resolve.context import Context
from verifier.resolve.dates import held_when_written
from verifier.resolve.names import is_on_other_branch
from verifier.resolve.observation import (
    NO_REFERENCE,
    Expected,
    Observation,
    absent,
    broken,
    present,
    uncertain,
)
from verifier.resolve.programs import is_own, script_files

_FOLDER_OPTIONS = {"-C", "--prefix", "--cwd", "--dir", "--directory", "-d"}
_VALUE_OPTIONS = {*_FOLDER_OPTIONS, "--filter", "-F", "-w", "--workspace", "-f", "-j", "workspace"}
_COMMAND_FOLDERS = {"commands", "command", "cmd", "cmds", "cli", "subcommands"}
_EVERYDAY = set(
    "git gh cd ls cat grep rg curl docker uv pip python pytest ruff mypy node go cargo".split()
)
_WRITE_MAKEFILES = ("CMakeLists.txt", "configure", "Makefile.am", "Makefile.in", "Makefile.PL")
_MAX_FILES = 100
_TASK_FOLDER = lazy(r"(?:mise[-/]|(?:^|/)x)tasks/")
_REGISTRATIONS = (
    Usage(rb"""(?i:name ?[=:] ?|command\w*\(|cmd\w*\(|case |== )["']""", rb"""["']"""),
    Usage(rb"""["']""", rb"""["'] ?(?::|=>)"""),
)
_TABLE = Usage(rb'(?m:^)\["?', rb'"?\]')
_PYTHON = lazy(r"(?:.*/)?(?:python[\d.]*|py)")
_WORD = lazy(r"[A-Za-z][\w:.-]*")


def observe(claims: Sequence[CommandClaim], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: CommandClaim, context: Context) -> Observation:
    words = claim.target.split()
    program = claim.fields.program or words[0]
    if "-m" in words[1:3] and _PYTHON.fullmatch(words[0]):
        module = words[words.index("-m") + 1 :]
        return _module(claim, context, module) if module else NO_REFERENCE
    if program in RUNNER_OF:
        return _task(claim, context, RUNNER_OF[program], words[1:])
    if is_own(program, context):
        after = words[words.index(program) + 1 :] if program in words else []
        return _subcommand(context, program, after) or NO_REFERENCE
    return _former_program(context, program)


def _task(claim: CommandClaim, context: Context, runner: Runner, words: list[str]) -> Observation:
    folder, plain, elsewhere = claim.fields.folder, [], False
    for previous, word in zip(["", *words], words, strict=False):
        folder = word if previous in _FOLDER_OPTIONS else folder
        elsewhere = elsewhere or word.partition("=")[0] in _VALUE_OPTIONS - _FOLDER_OPTIONS
        if previous not in _VALUE_OPTIONS and word not in _VALUE_OPTIONS and _WORD.fullmatch(word):
            plain.append(word)
    introduced = bool(plain) and plain[0] in runner.verbs.split()
    task = "".join(plain[introduced:][:1])
    if not task or (not introduced and task in runner.own_commands.split()):
        return NO_REFERENCE
    programs = context.repo.programs
    manifests = programs.manifests(runner.manifests.split())
    stated = context.locator.folders_of([folder]) if folder and not elsewhere else []
    manifests = [path for path in manifests if parent(path) in stated] or manifests
    packages: list[str] = []
    if not (folder or elsewhere or claim.near) and _left_the_top(claim, context, runner, task):
        manifests, packages = manifests[:1], manifests[1:]
    for path in manifests:
        tasks = programs.declared(runner.tasks, path)
        if tasks is None:
            return uncertain("unreadable", f"cannot be looked up: {path} is invalid")
        if task in tasks or any(
            "%" in t and fnmatchcase(task, t.replace("%", "*")) for t in tasks if len(t) > 1
        ):
            return present(path, f"is declared in {path}")
    if included := _included(task, runner, context) or (runner.verbs and programs.built.get(task)):
        return present(included, f"is declared in {included}")
    change = programs.undeclared_by(runner.tasks, manifests, task)
    if change is None:
        # Without its verb, a task cannot be told from one of the runner's own commands.
        is_unclear = not manifests or (runner.verbs and not introduced)
        if is_unclear and not (
            context.notes[claim.file].is_draft and _is_task(task, runner, context)
        ):
            return NO_REFERENCE
        return absent(Expected.ALWAYS, on_other_branch=is_on_other_branch(task, context))
    before, after = (
        programs.declared(runner.tasks, change.path, blob) or set() for blob in change[2:]
    )
    still = programs.declared(runner.tasks, change.path) or set()
    content = context.repo.code.content
    in_place = substitute_for(
        task, [(content(change.path, change.old), content(change.path, change.new))]
    )
    new = sorted((after - before) & still)
    similar = [name for name in new if in_place and name == in_place.name]
    similar = similar or [name for name in new if is_respelling(task, name)]
    suggestion = claim.target.replace(task, similar[0]) if len(similar) == 1 else None
    message = f"removed from {change.path}"
    if heir := next(
        (p for p in packages if task in (programs.declared(runner.tasks, p) or ())), ""
    ):
        message = f"is declared in {heir}, but was {message}"
    return broken("removed", message, change.revision, suggestion=suggestion)


def _is_task(word: str, runner: Runner, context: Context) -> bool:
    """No runner's own command has a colon, and make has none at all."""
    if runner.verbs:
        return ":" in word
    return not any(map(context.repo.path_index.named, _WRITE_MAKEFILES))


def _left_the_top(claim: CommandClaim, context: Context, runner: Runner, task: str) -> bool:
    """A command that ran from the project's root is not saved by a namesake in some package."""
    programs, note = context.repo.programs, context.notes[claim.file]
    top = [p for p in programs.manifests(runner.manifests.split())[:1] if "/" not in p]
    if not top or task in (programs.declared(runner.tasks, top[0]) or ()):
        return False
    if note.role is Role.INSTRUCTIONS and context.repo.inside(note.path.parent) not in (
        "",
        ".claude",
    ):
        return False
    change = programs.undeclared_by(runner.tasks, top, task)
    return change is not None and held_when_written(claim, context, 0, change.revision)


def _included(task: str, runner: Runner, context: Context) -> str | None:
    """A target that lives in an included file, or is a script in a folder of tasks."""
    named = context.repo.path_index.with_stem(task.rpartition(":")[2])
    if script := next(
        (p for p in named if _TASK_FOLDER.search(p) and context.repo.path_index.exists(p)), None
    ):
        return script
    holders = context.repo.names.files_with(task)
    if runner is RUNNER_OF["mise"]:  # an included file has the tasks as its top-level tables
        tables = (p for p in holders if "task" in p and p.endswith(".toml"))
        return next((p for p in tables if _TABLE.occurs(task, context.repo.code.source(p))), None)
    if runner.verbs:
        return None
    for path in holders:
        split_off = path.endswith((".mk", ".just")) or "taskfile" in path.lower()
        tasks = context.repo.programs.declared(runner.tasks, path) if split_off else None
        if tasks and task.rpartition(":")[2] in tasks:
            return path
    return None


def _module(claim: CommandClaim, context: Context, words: list[str]) -> Observation:
    path = words[0].replace(".", "/")
    module, package = (context.locator.ending_in(p) for p in (f"{path}.py", f"{path}/__main__.py"))
    folder = context.locator.ending_in(f"{path}/__init__.py")
    if live := module.live + package.live + folder.live:
        return _subcommand(context, words[0], words[1:]) or present(live[0])
    path_index = context.repo.path_index
    # A former `json.py` somewhere says nothing about `python -m json`.
    gone = [p for p in module.gone + package.gone if "." in words[0] or p.count("/") <= 2]
    if not gone:
        return NO_REFERENCE
    left = min(
        map(path_index.departure, gone), key=lambda d: d.revision.age if d.revision else 1 << 30
    )
    reason, message = (
        ("moved", f"moved to {left.successor}") if left.successor else ("removed",) * 2
    )
    ours = "." in words[0] or held_when_written(claim, context, left.born, left.revision)
    return broken(reason, message, left.revision, left.born, firm=ours, suggestion=left.successor)


def _subcommand(context: Context, program: str, words: list[str]) -> Observation | None:
    programs, names = context.repo.programs, context.repo.names
    script = script_files(program, context)
    answer = None
    for word in words[:2]:
        if not _WORD.fullmatch(word) or "." in word:
            break
        own = next(filter(None, (names.in_file(word, path) for path in script)), None)
        if found := own or programs.declaration(Sort.SUBCOMMAND, word):
            answer = answer or present(found.place, f"is declared in {found.place}")
        elif place := _registered_otherwise(word, context):
            answer = answer or present(place)
        elif removal := programs.removal(Sort.SUBCOMMAND, word):
            message = f"{word} removed from {removal.change.path}"
            return broken("removed", message, removal.change.revision)
        else:
            break
    return answer


def _registered_otherwise(word: str, context: Context) -> str | None:
    """A program's own way of registering commands: the word as a name, a key or a file."""
    code = context.repo.code
    for path in capped(context.repo.programs.parsers_with(word), _MAX_FILES):
        if any(usage.occurs(word, code.source(path)) for usage in _REGISTRATIONS):
            return path
    files = (
        p for p in context.repo.path_index.with_stem(word.replace("-", "_")) if p in code.files
    )
    return next((path for path in files if base_name(parent(path)) in _COMMAND_FOLDERS), None)


def _former_program(context: Context, program: str) -> Observation:
    """An entry point that a manifest no longer declares."""
    programs = context.repo.programs
    for name in ("pyproject.toml", "package.json") if program not in _EVERYDAY else ():
        if change := programs.undeclared_by(
            PROGRAM_MANIFESTS[name], programs.manifests([name]), program
        ):
            message = f"{program} removed from {change.path}"
            return broken("removed", message, change.revision)
    return NO_REFERENCE
