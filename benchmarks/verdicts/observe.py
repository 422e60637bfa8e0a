"""Observes labelled notes as the product does, and keeps what a verdict is decided from."""

import pickle
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from verifier import config
from verifier.engine.note import _words
from verifier.engine.readings import observe_in_repository
from verifier.kinds.registry import ROWS, finders, row_for
from verifier.memory.discovery import find_notes
from verifier.model import Assertion, Project, Recall
from verifier.reading.claims import claims_of
from verifier.repo.repository import Repository
from verifier.repo.timeline import Timeline
from verifier.resolve.context import Context
from verifier.resolve.observation import State
from verifier.verdict.observed import Observed, ObservedNote
from verifier.verdict.written import Dating

# In git; outside it with the mtime of its last edit; outside it after a copy renewed the mtime.
DATINGS = ("git", "mtime", "renewed")


class End(NamedTuple):
    id: str
    time: int
    subject: str


class Dates(dict):
    def __call__(self, claim):
        return self[claim.line, claim.column]


class Births(dict):
    def __call__(self, path):
        return self.get(path, 0)


def observed_notes(tree, files, work):
    """{dating: [ObservedNote]}, kept in `work` for the next call."""
    kept = work / f"{tree.name}.observed"
    if not kept.exists():
        kept.write_bytes(pickle.dumps(observe_each_way(tree, files, work, _standing_alone)))
    return pickle.loads(kept.read_bytes())


def observe_each_way(tree, files, work, keep):
    """{dating: [keep(note, observed, context)]}"""
    settings = config.load(None, {"repo": tree, "offline": True})
    project = Project(tree, tree.name, tree.name, tuple(tree / file for file in sorted(files)))
    found = {dating: [] for dating in DATINGS}
    with Repository(tree, cache_dir=work / "cache") as repository:
        notes = {note.file: note for note in find_notes(project, settings, repository).notes}
        times = (revision.time for revision in repository.history.revisions if revision.id)
        head = datetime.fromtimestamp(max(times), UTC)
        context = Context(project, settings, notes, repository, Recall(), head)
        claims = {file: _references(note, context) for file, note in notes.items()}
        repository.code.expect(_words(claim for each in claims.values() for claim in each))
        for file, note in notes.items():
            edited = replace(note, mtime=repository.last_changed(file) or head)
            copied = replace(note, mtime=head + timedelta(days=1))
            ways = ((note, repository), (edited, None), (copied, None))
            for dating, (dated, history) in zip(DATINGS, ways, strict=True):
                context.date_by(note, Dating(dated, history, context.recall).of)
                observed = observe_in_repository(claims[file], context)
                found[dating].append(keep(note, observed, context))
    return found


def _references(note, context):
    claims = claims_of(note, [finder for finder in finders() if finder.exclusive])
    return [c for c in claims if ROWS[row_for(c, context)].assertion is Assertion.REFERENCE]


def _standing_alone(note, observed, context):
    """Without its ties to the open repository."""
    dates, births, kept = Dates(), Births(), []
    for claim, seen, assertion in observed:
        if seen.state is State.BROKEN:
            dates[claim.line, claim.column] = context.written(claim)
        elif seen.is_present and seen.place:
            path = seen.place.partition(":")[0]
            births[path] = context.repo.history.born(path)
        end = seen.timeline.end
        end = end and End(end.id, end.time, end.subject)
        seen = replace(
            seen, timeline=Timeline(end, seen.timeline.born), rival=None, deleted_in=None
        )
        kept.append(Observed(claim, seen, assertion))
    return ObservedNote(note, kept, dates, births)
