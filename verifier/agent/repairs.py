"""The tools that change a note or the record. Their docstrings are what the model reads."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from verifier.agent import answers
from verifier.agent.answers import Done
from verifier.agent.findings import findings_in
from verifier.agent.queries import File, Id
from verifier.agent.workspace import Workspace, entry_of, whole_id
from verifier.audit.errors import RecordError
from verifier.audit.files import make_private
from verifier.audit.lock import locked
from verifier.edit.archive import archive
from verifier.edit.backups import Backups, new_batch
from verifier.edit.files import EditRefusedError
from verifier.edit.fixes import read_as_checked
from verifier.edit.substitution import Substitution, substitute
from verifier.masking import find_secrets
from verifier.memory import prose
from verifier.memory.agents import layouts
from verifier.memory.discovery import import_target
from verifier.memory.guard import refuse_loaded_state_dir
from verifier.memory.load import Origin, build_note, real_path
from verifier.model import Note, UsageError
from verifier.report.document import ClaimEntry, Document
from verifier.report.words import plural, short_path
from verifier.run import decisions
from verifier.run.live import Live
from verifier.run.recorded import state_dir

_AGENT = "the agent"
_LOCK = "agent.lock"
_MOST_LISTED = 5
_UNDO = "`verify-memory fix --undo` takes this back."


def edit_note(
    workspace: Workspace,
    file: File,
    old: Annotated[str, Field(min_length=1, description="Text that occurs once in the note")],
    new: Annotated[str, Field(description="What to write instead; empty to delete `old`")],
) -> Done:
    """Replace text in a memory note or instruction file. The new text is checked first, and is
    refused if it names what is not in the repository. The edit is logged and can be undone."""
    with _turn(workspace) as (document, backups):
        with workspace.look() as live:
            note = workspace.note(file, live.notes)
            change = substitute(read_as_checked(entry_of(note, document)), old, new)
            _refuse_faults(live, note, change)
        # The run above kept the dates of the other lines, so these may count as written now.
        backups.rewrite(note.path, note.file, change.before, change.after, renew=True)
        with _after(f"Edited {note.file}"):
            decisions.record_edit(workspace.settings, document, note.file, change.line, _AGENT)
            document = workspace.check(record=True)
            edited = [each for each in workspace.notes() if each.path == note.path]
    stale = [each for each in findings_in(document, edited) if each.severity == "stale"]
    left = f"{plural(len(stale), 'stale claim')} left in it."
    done: Done = {"done": f"Edited line {change.line} of {answers.quote(note.file)}. {left}"}
    if stale:
        done["notice"], done["still_stale"] = answers.NOTICE, answers.items(stale[:_MOST_LISTED])
    return done


def archive_note(workspace: Workspace, file: File) -> Done:
    """Retire a note that has nothing true and useful left: it leaves the memory folder, with its
    line in the index. Move what still holds to another note first. Logged, and can be undone."""
    with _turn(workspace) as (document, backups):
        note = workspace.note(file, workspace.notes())
        entry = entry_of(note, document)
        archived = archive(entry, document["notes"], workspace.project, backups)
        with _after(f"Archived {note.file}"):
            decisions.record_archive(workspace.settings, document, entry, archived.place, _AGENT)
            workspace.check(record=True)
    lines = "".join(f" Took its line out of {short_path(index)}." for index in archived.indexes)
    return {"done": answers.quote(f"Archived {note.file}.{lines} {_UNDO}")}


def confirm_note(workspace: Workspace, file: File) -> Done:
    """Record that you compared the whole note with the code and that it holds, which resets its
    age. Stale claims stay stale. Logged as your decision."""
    with _turn(workspace) as (document, _):
        entry = entry_of(workspace.note(file, workspace.notes()), document)
        decisions.confirm(workspace.settings, document, [entry], _AGENT)
    stale = entry["detail"]["counts"]["stale"]
    left = f" Still to mend: {plural(stale, 'stale claim')}." * bool(stale)
    return {"done": answers.quote(f"Confirmed {entry['file']}.{left}")}


def dismiss(
    workspace: Workspace,
    id: Id,
    reason: Annotated[str, Field(pattern=r"\S", max_length=300, description="For the log")],
) -> Done:
    """Set a finding aside because the note is right as it stands, such as a line that tells history
    or names another project's code. Logged as your decision."""
    with _turn(workspace) as (document, _):
        id = whole_id(id, document)
        for claim in document["claims"]:
            if claim["id"] == id and claim["verdict"] in ("fresh", "ignored"):
                state = "dismissed" if claim["reason"] == "dismissed" else claim["verdict"]
                raise UsageError(f"{id} is {state} already: there is nothing to dismiss")
        decisions.dismiss(workspace.settings, document, [id], f"by {_AGENT}: {reason}")
    return {"done": f"Dismissed. `verify-memory dismiss --undo {id}` takes this back."}


@contextmanager
def _turn(workspace: Workspace) -> Iterator[tuple[Document, Backups]]:
    """A recorded run to decide on, while the project's other servers wait."""
    settings, project = workspace.settings, workspace.project
    refuse_loaded_state_dir(settings, [project])
    folder = state_dir(settings) / project.key
    make_private(folder)
    with locked(folder / _LOCK, settings.lock_wait_seconds):
        document = workspace.check(record=True)
        if not document["projects"]:
            raise UsageError("this project has no notes")
        if not document["projects"][0]["detail"]["folder"]:
            why = "; ".join(error["message"] for error in document["errors"])
            raise RecordError(
                "nothing was changed, since it could not be logged: "
                + (why or "finish the merge or rebase that is under way")
            )
        yield document, Backups(Path(folder), new_batch())


@contextmanager
def _after(done: str) -> Iterator[None]:
    """A record that fails must not hide that the note has changed."""
    try:
        yield
    except RecordError as error:
        raise RecordError(f"{done}, but could not log it: {error}") from error


def _refuse_faults(live: Live, note: Note, change: Substitution) -> None:
    built = build_note(note.path, change.after, note.mtime, Origin(note.path), live.project)
    draft = replace(note, text=built.text, digest=built.digest, frontmatter=built.frontmatter)
    if _secrets(draft) - _secrets(note):
        raise EditRefusedError("`new` holds a credential. Say where it is kept instead")
    if _outside_imports(draft, live) - _outside_imports(note, live):
        raise EditRefusedError("`new` imports a file outside the project. Leave that to the user")
    faults = [
        claim
        for claim in live.stale_in_draft(draft, note.text)
        if change.touches(claim["line"], claim["column"], len(claim["text"]))
    ]
    if faults:
        raise EditRefusedError(
            f"`new` names what is not there (quoted data: {_listed(faults)}). Look up the right"
            " name. If it is gone or only planned, say so in the same sentence. If it is a"
            " library's name, write it without backticks"
        )


def _secrets(note: Note) -> set[str]:
    return {note.text[start:end] for start, end in find_secrets(note.text)}


def _outside_imports(note: Note, live: Live) -> set[Path]:
    """An import makes a note of its target, which the tools could then read and write."""
    targets = (import_target(note, written, live.settings) for _, written in prose.imports(note))
    known, root = {each.path for each in live.notes}, live.project.root
    files = {real_path(path) for path in targets if layouts.has_note_name(path.as_posix())}
    return {path for path in files - known if not (root and path.is_relative_to(root))}


def _listed(claims: list[ClaimEntry]) -> str:
    said = dict.fromkeys(f"`{claim['text']}` {claim['message']}" for claim in claims)
    return "; ".join(map(answers.quote, list(said)[:_MOST_LISTED]))
