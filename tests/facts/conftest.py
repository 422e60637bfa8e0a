from datetime import UTC, datetime

import pytest

from verifier.engine.project import check_notes
from verifier.engine.readings import ask_repository
from verifier.kinds.registry import finders
from verifier.model import Note, Project, Recall, Role
from verifier.reading.claims import claims_of
from verifier.repo.repository import Repository
from verifier.resolve.context import Context
from verifier.settings import Settings
from verifier.verdict.written import Dating


class Reader:
    """Checks a note that lies outside the repository, as auto memory does."""

    def __init__(self, repo):
        self.repo = repo
        self.project = Project(repo.root, "shop", "shop")
        self.written = None

    def write_now(self):
        self.written = self.repo.clock

    def note(self, text, role=Role.NOTE):
        path = self.repo.root.parent / "note.md"
        return Note(path, str(path), text + "\n", "", self.written or self.repo.clock, role=role)

    def all(self, kind, text, **options):
        """The answers of one kind's check, without those for text that is no claim."""
        note, recall = self.note(text, **options), Recall()
        claims = [claim for claim in claims_of(note, finders()) if claim.kind == kind]
        with Repository(self.repo.root) as repository:
            notes, now = {note.file: note}, datetime.now(UTC)
            context = Context(self.project, Settings(), notes, repository, recall, now)
            dating = Dating(note, repository, recall)
            for claim in claims:
                context.note_written(claim, dating.of(claim))
            return list(filter(None, ask_repository(claims, context)))

    def one(self, kind, text, **options):
        (answer,) = self.all(kind, text, **options)
        return answer

    def verdicts(self, kind, lines):
        """For each line as a note of its own; "" where it makes no claim."""
        return {line: " ".join(a.verdict for a in self.all(kind, line)) for line in lines}

    def report(self, text, confirmed=None):
        note = self.note(text)
        recall = Recall(confirmed={note.file: confirmed} if confirmed else {})
        with Repository(self.repo.root) as repository:
            now = datetime.now(UTC)
            found = check_notes(self.project, [note], repository, Settings(), recall, now, str)
        return found[0][0]


@pytest.fixture
def read(repo):
    return Reader(repo)
