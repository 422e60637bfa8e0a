"""The tools that change a note or the record. Their docstrings are what the model reads."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from pydantic import Field

from verifier.agent import answers
from verifier.agent.answers import Done
from verifier.agent.findings import Finding, findings_in
from verifier.agent.queries import File
from verifier.agent.vetting import refuse_faults
from verifier.agent.workspace import Workspace, entry_of, whole_id
from verifier.audit.errors import RecordError
from verifier.audit.files import make_private
from verifier.audit.lock import locked
from verifier.edit.archive import archive
from verifier.edit.backups import Backups, new_batch
from verifier.edit.fixes import read_as_checked
from verifier.edit.substitution import Substitution, substitute
from verifier.memory.guard import refuse_loaded_state_dir
from verifier.memory.words import has_name
from verifier.model import Note, UsageError
from verifier.report.document import ClaimEntry, Document
from verifier.report.words import plural, short_path
from verifier.run import decisions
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
            claims = [claim for claim in document["claims"] if claim["file"] == note.file]
            refuse_faults(live, note, change, claims)
        # The run above kept the dates of the other lines, so these may count as written now.
        backups.rewrite(note.path, note.file, change.before, change.after, renew=True)
        with _after(f"Edited {note.file}"):
            decisions.record_edit(workspace.settings, document, note.file, change.line, _AGENT)
            document = workspace.check(record=True)
            edited = [each for each in workspace.notes() if each.path == note.path]
    return _edited(note.file, change, findings_in(document, edited), _dropped(claims, edited))


def _dropped(claims: list[ClaimEntry], edited: list[Note]) -> list[str]:
    texts = dict.fromkeys(claim["text"] for claim in claims if claim["verdict"] == "fresh")
    return [text for text in texts if not any(has_name(note.text, text) for note in edited)]


def _edited(file: str, change: Substitution, found: list[Finding], dropped: list[str]) -> Done:
    """Only what concerns this edit: the note's other findings would come again with each one."""
    left = plural(sum(each.severity == "stale" for each in found), "stale claim")
    done: Done = {"done": f"Edited line {change.line} of {answers.quote(file)}. {left} left in it."}
    lines = range(change.line, change.end[0] + 1)
    if here := [f for f in found if f.severity != "problem" and f.entry["line"] in lines]:
        done["notice"], done["on_these_lines"] = answers.NOTICE, answers.items(here[:_MOST_LISTED])
    if dropped:
        done["done"] += " It took out references that hold: put back what was true of them."
        done["notice"] = answers.NOTICE
        done["quoted"] = {"taken_out": [answers.quote(text) for text in dropped[:_MOST_LISTED]]}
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
    id: Annotated[
        str, Field(pattern=r"\w", description="A finding's `id`, or several with spaces between")
    ],
    reason: Annotated[str, Field(pattern=r"\S", max_length=300, description="For the log")],
) -> Done:
    """Set findings aside because the note is right as it stands, such as a line that tells history
    or names another project's code. Logged as your decision."""
    with _turn(workspace) as (document, _):
        ids = {whole_id(each, document): None for each in id.replace(",", " ").split()}
        for claim in document["claims"]:
            if claim["id"] in ids and claim["verdict"] in ("fresh", "ignored"):
                state = "dismissed" if claim["reason"] == "dismissed" else claim["verdict"]
                raise UsageError(f"{claim['id']} is {state} already: leave it out")
        decisions.dismiss(workspace.settings, document, ids, f"by {_AGENT}: {reason}")
    return {"done": f"Dismissed. `verify-memory dismiss --undo {' '.join(ids)}` takes this back."}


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
