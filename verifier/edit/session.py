"""A review: the findings still to be looked at, and what a person can do about one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from verifier.audit.worktrees import project_folder
from verifier.edit import editor, fixes
from verifier.edit.archive import archive
from verifier.edit.backups import Backups, new_batch
from verifier.edit.files import EditRefusedError
from verifier.model import UsageError
from verifier.report.document import ClaimEntry, NoteEntry, ProblemEntry, claims_by_note
from verifier.report.words import short_path
from verifier.run import decisions, run
from verifier.run.recorded import last_result
from verifier.run.whereabouts import find_projects
from verifier.settings import Settings


@dataclass(frozen=True, slots=True)
class Finding:
    """Either a claim or a problem of a note."""

    note: NoteEntry
    id: str
    line: int
    claim: ClaimEntry | None = None
    problem: ProblemEntry | None = None

    @property
    def is_fixable(self) -> bool:
        return self.claim is not None and fixes.is_fixable(self.claim)


class Session:
    """Each action returns what to tell the person, or raises and leaves the finding open."""

    def __init__(self, settings: Settings, progress: Callable[[str], None]) -> None:
        self._settings = settings
        projects = find_projects(settings, Path.cwd())
        outcome = run(settings, projects=projects, progress=progress)
        errors = outcome.document["errors"]
        self.warnings = [f"{e['file'] or e['project']}: {e['message']}" for e in errors]
        self.complete = not errors
        self.warnings += outcome.notices
        self._folders = {
            project["repo"]: Path(folder)
            for project in outcome.document["projects"]
            if (folder := project["detail"]["folder"])
        }
        self._projects = {project.label: project for project in projects}
        # The record also holds what earlier runs learnt online.
        self.document = last_result(settings) if self._folders else outcome.document
        self._passed: set[str] = set()
        self._undo_steps: list[Callable[[], str]] = []

    def remaining(self) -> list[Finding]:
        """Stale claims, then suspect ones, then problems; within each, the worst note first."""
        pairs = [
            pair for pair in claims_by_note(self.document) if pair[0]["project"] in self._folders
        ]
        findings = [
            Finding(note, claim["id"], claim["line"], claim=claim)
            for verdict in ("stale", "suspect")
            for note, claims in pairs
            for claim in claims
            if claim["verdict"] == verdict
        ] + [
            Finding(note, problem["id"], problem["line"], problem=problem)
            for note, _ in pairs
            for problem in note["problems"]
        ]
        return [finding for finding in findings if finding.id not in self._passed]

    def skip(self, finding: Finding) -> str:
        self._passed.add(finding.id)
        return "Skipped."

    def skip_note(self, finding: Finding) -> str:
        self._passed.update(each.id for each in self.remaining() if each.note is finding.note)
        return "Skipped the rest of this note."

    def apply(self, finding: Finding) -> str:
        if finding.claim is None or not finding.is_fixable:
            raise EditRefusedError("there is no certain successor to apply")
        backups = self._new_backups(finding)
        fixes.plan(finding.note, [finding.claim]).write(backups)
        self._undo_steps.append(lambda: self._restore(finding, backups))
        decisions.record_fixes(self._settings, self.document, [finding.claim])
        self.check_again(finding)
        return f"Wrote {finding.claim['detail']['replacement']}."

    def edit(self, finding: Finding) -> str:
        editor.open_at(Path(finding.note["detail"]["path"]), finding.line)
        self.check_again(finding)
        still_there = any(each.id == finding.id for each in self.remaining())
        return (
            "Checked again: this finding stands." if still_there else "Checked again: it is gone."
        )

    def dismiss(self, finding: Finding, reason: str | None) -> str:
        dismissals = decisions.dismiss(self._settings, self.document, [finding.id], reason)

        def undo() -> str:
            decisions.restore(self._settings, self.document, dismissals)
            self.check_again(finding)
            return "No longer dismissed."

        self._undo_steps.append(undo)
        self.document = last_result(self._settings)
        return "Dismissed."

    def confirm(self, finding: Finding) -> str:
        decisions.confirm(self._settings, self.document, [finding.note])
        self.document = last_result(self._settings)
        self._passed.add(finding.id)
        stays = f" The claim stays {finding.claim['verdict']}." if finding.claim else ""
        return f"Confirmed: the note's age starts again.{stays}"

    def archive(self, finding: Finding) -> str:
        note, backups = finding.note, self._new_backups(finding)
        neighbours = [n for n in self.document["notes"] if n["project"] == note["project"]]
        archived = archive(note, neighbours, self._projects[note["project"]], backups)
        self._undo_steps.append(lambda: self._restore(finding, backups))
        decisions.record_archive(self._settings, self.document, note, archived.place)
        self.check_again(finding)
        lines = "".join(f" Took its line out of {short_path(file)}." for file in archived.indexes)
        return f"Archived as {short_path(archived.place)}.{lines} `fix --undo` brings it back."

    def undo(self) -> str:
        if not self._undo_steps:
            return "Nothing to undo in this review."
        return self._undo_steps.pop()()

    def check_again(self, finding: Finding) -> None:
        try:
            run(self._settings, projects=[self._projects[finding.note["project"]]])
        except UsageError:
            if Path(finding.note["detail"]["path"]).exists():  # else its last note has just gone
                raise
        self.document = last_result(self._settings)

    def _new_backups(self, finding: Finding) -> Backups:
        return Backups(project_folder(self._folders[finding.note["project"]]), new_batch())

    def _restore(self, finding: Finding, backups: Backups) -> str:
        undone = backups.undo()
        self.check_again(finding)
        return " ".join(
            f"Left {short_path(each.file)} as it is: {each.problem}."
            if each.problem
            else f"Restored {short_path(each.file)}."
            for each in undone
        )
