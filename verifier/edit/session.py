"""A review: the cards still to be looked at, and what a person can do about one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from verifier.audit.entries import HunkEntry
from verifier.audit.worktrees import project_folder
from verifier.edit import cards, drafts, editor
from verifier.edit.archive import archive
from verifier.edit.backups import Backups, new_batch
from verifier.edit.cards import Card, Spot, findings_of
from verifier.edit.files import EditRefusedError, describe
from verifier.edit.findings import Finding
from verifier.edit.page import Page
from verifier.edit.plans import Plan
from verifier.model import UsageError
from verifier.report import diffs
from verifier.report.document import ClaimEntry, NoteEntry
from verifier.report.words import plural, short_path
from verifier.run import decisions, run
from verifier.run.recorded import last_result
from verifier.run.whereabouts import find_projects
from verifier.settings import Settings


class Session:
    """Each action returns what to tell the person, or raises and leaves the card open."""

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
        self._in_hand: set[str] = set()
        self._pages: dict[tuple[str, str, str], Page] = {}
        self._repeats: dict[str, Finding] = {}
        self._undo_steps: list[tuple[set[str], Callable[[], str]]] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._undo_steps)

    def findings(self) -> list[Finding]:
        """Those that were skipped too."""
        self._keep_repeats()
        found = cards.open_findings(self.document, self._page)
        found_here = [finding for finding in found if finding.note["project"] in self._folders]
        for finding in found_here:
            if finding.problem and finding.problem["code"] == "repeats-stale":
                self._repeats[finding.id] = finding
        return found_here

    def _keep_repeats(self) -> None:
        """A sentence that repeats a stale fact is found by way of the claim that states it. It is
        no less wrong once that claim is mended, so it stays for as long as it stands unchanged."""
        notes = {(note["project"], note["file"]): note for note in self.document["notes"]}
        for id, was in self._repeats.items():
            note = notes.get((was.note["project"], was.note["file"]))
            page = self._page(note) if note else None
            if not (note and page and was.page and was.sentence and was.words and was.problem):
                continue
            at = page.text.find(was.page.text[was.sentence.start : was.sentence.end])
            line = page.line_of(at + was.words.start - was.sentence.start)
            known = {(p["code"], p["line"]) for p in note["problems"]}
            known_ids = {p["id"] for p in note["problems"]}
            if at >= 0 and id not in known_ids and (was.problem["code"], line) not in known:
                note["problems"].append({**was.problem, "line": line})

    def remaining(self) -> list[Card]:
        waiting = [finding for finding in self.findings() if finding.id not in self._passed]
        dealt = cards.deal(self.document, waiting, self._in_hand)
        self._in_hand = dealt[0].ids if dealt else set()
        return dealt

    def hunks(self, spots: Sequence[Spot]) -> dict[str, list[HunkEntry]]:
        """The code's diff, by the id of a finding."""
        findings, label = findings_of(spots), spots[0].note["project"]
        [project] = (each for each in self.document["projects"] if each["repo"] == label)
        found = diffs.hunks_by_claim(project, (f.claim for f in findings if f.claim))
        return found | {f.id: f.grounds["hunks"] for f in findings if f.grounds}

    def skip(self, spots: Sequence[Spot]) -> str:
        self._passed.update(finding.id for finding in findings_of(spots))
        return "Skipped."

    def skip_note(self, spot: Spot) -> str:
        self._passed.update(each.id for each in self.findings() if each.note is spot.note)
        return f"Skipped the rest of {short_path(spot.note['file'])}."

    def faults_of(self, plan: Plan) -> list[ClaimEntry]:
        project = self._projects[plan[0].findings[0].note["project"]]
        return drafts.faults_of(plan, project, self._settings)

    def write(self, plan: Plan, *, renew: bool = False) -> None:
        """In every note or in none. With `renew`, the new words count as written today."""
        first = plan[0].findings[0].note
        backups = self._new_backups(first)
        for rewrite in plan:
            page, file = rewrite.page, rewrite.findings[0].note["file"]
            try:
                new = page.patched(rewrite.patches)
                backups.rewrite(page.path, file, page.data, new, renew=renew)
            except BaseException as error:
                backups.undo()
                if isinstance(error, EditRefusedError | OSError):
                    raise EditRefusedError(f"{short_path(file)}: {describe(error)}") from error
                raise
        self._can_take_back(lambda: self._restore(first, backups))
        self._log(plan, closes=not renew)
        self.check_again(first)

    def _log(self, plan: Plan, *, closes: bool) -> None:
        """Whether a retyped sentence mends its claims is for the next check to say."""
        fixed, edited = [], dict[tuple[str, int, str], None]()
        for rewrite in plan:
            for finding in rewrite.findings:
                new = rewrite.written[finding]
                how = "retyped" if not closes else f"rewritten to {new}" if new else "deleted"
                if closes and finding.claim and finding.claim["verdict"] == "stale":
                    fixed.append((finding.claim, how))
                else:
                    edited[finding.note["file"], finding.line, f"{how} in review"] = None
        project = plan[0].findings[0].note["project"]
        decisions.record_mending(self._settings, self.document, project, fixed, edited)

    def edit(self, spot: Spot) -> str:
        note, path = spot.note, Path(spot.note["detail"]["path"])
        backups = self._new_backups(note)
        if backups.around(path, note["file"], lambda: editor.open_at(path, spot.line)):
            self._can_take_back(lambda: self._restore(note, backups))
        self.check_again(note)
        stands = {each.id for each in spot.findings} & {each.id for each in self.findings()}
        return "Checked again: this finding stands." if stands else "Checked again: it is gone."

    def dismiss(self, spots: Sequence[Spot], reason: str | None) -> str:
        ids = [finding.id for finding in findings_of(spots)]
        dismissals = decisions.dismiss(self._settings, self.document, ids, reason)

        def undo() -> str:
            decisions.restore(self._settings, self.document, dismissals)
            self.check_again(spots[0].note)
            return "No longer dismissed."

        self._can_take_back(undo)
        self._passed.update(ids)
        self.document = last_result(self._settings)
        return f"Dismissed {plural(len(ids), 'finding')}." if len(ids) > 1 else "Dismissed."

    def confirm(self, spot: Spot) -> str:
        note = spot.note
        decisions.confirm(self._settings, self.document, [note])

        def undo() -> str:
            decisions.unconfirm(self._settings, self.document, note)
            self.check_again(note)
            return "No longer confirmed."

        self._can_take_back(undo)
        self.document = last_result(self._settings)
        self.skip([spot])
        claim = next((finding.claim for finding in spot.findings if finding.claim), None)
        stays = f" The claim stays {claim['verdict']}." if claim else ""
        return f"Confirmed: the age of {short_path(note['file'])} starts again.{stays}"

    def archive(self, spot: Spot) -> str:
        note, backups = spot.note, self._new_backups(spot.note)
        neighbours = [n for n in self.document["notes"] if n["project"] == note["project"]]
        archived = archive(note, neighbours, self._projects[note["project"]], backups)
        self._can_take_back(lambda: self._restore(note, backups))
        decisions.record_archive(self._settings, self.document, note, archived.place)
        self.check_again(note)
        lines = "".join(f" Took its line out of {short_path(file)}." for file in archived.indexes)
        return f"Archived as {short_path(archived.place)}.{lines} `fix --undo` brings it back."

    def undo(self) -> str:
        if not self._undo_steps:
            return "Nothing to undo in this review."
        self._in_hand, step = self._undo_steps.pop()
        self._passed -= self._in_hand
        return step()

    def check_again(self, note: NoteEntry) -> None:
        try:
            run(self._settings, projects=[self._projects[note["project"]]])
        except UsageError:
            if Path(note["detail"]["path"]).exists():  # else its last note has just gone
                raise
        self.document = last_result(self._settings)

    def _page(self, note: NoteEntry) -> Page | None:
        key = note["project"], note["file"], note["detail"]["digest"]
        if key not in self._pages and note["project"] in self._projects:
            with suppress(EditRefusedError):
                self._pages[key] = Page(note, self._projects[note["project"]])
        return self._pages.get(key)

    def _can_take_back(self, step: Callable[[], str]) -> None:
        self._undo_steps.append((self._in_hand - self._passed, step))

    def _new_backups(self, note: NoteEntry) -> Backups:
        return Backups(project_folder(self._folders[note["project"]]), new_batch())

    def _restore(self, note: NoteEntry, backups: Backups) -> str:
        undone = backups.undo()
        self.check_again(note)
        return " ".join(
            f"Left {short_path(each.file)} as it is: {each.problem}."
            if each.problem
            else f"Restored {short_path(each.file)}."
            for each in undone
        )
