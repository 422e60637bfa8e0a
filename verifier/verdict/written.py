"""When each line of a note was written: the earliest credible date."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from itertools import islice

from verifier.identity import line_key
from verifier.model import Claim, Note, Recall, Written
from verifier.repo.history.log import Change
from verifier.repo.repository import Repository

_CODE_SPAN = re.compile(r"`[^`\n]*`")
_REFERENCE_SIGN = re.compile(r"[/_.]\w")
_MAX_VERSIONS = 400
_EARLIEST_CREDIBLE = datetime(2000, 1, 1, tzinfo=UTC)  # some archives and stores reset dates


def plain_words(text: str) -> list[str]:
    """The words of a text without its references."""
    words = _CODE_SPAN.sub("", text).split()
    return [word for word in words if not _REFERENCE_SIGN.search(word)]


class Dating:
    def __init__(self, note: Note, repository: Repository | None, recall: Recall) -> None:
        self._lines = note.text.split("\n")
        self._seen = recall.lines_seen.get(note.file, {})
        self._committed: dict[str, int] = {}
        self._answers: dict[tuple[int, datetime | None], Written] = {}
        dates = [(note.mtime, "mtime"), (note.frontmatter.modified, "frontmatter")]
        self._whole = _earliest(dates) or Written(note.mtime, "mtime")
        self.last_edit = self._whole.date
        path = repository.inside(note.path) if repository else None
        if repository and path:
            self._read_versions(repository, path)

    def _read_versions(self, repository: Repository, path: str) -> None:
        """Like blame, but a line that only moved keeps its date, and no process is started."""
        changes = list(islice(repository.history.lineage(path), _MAX_VERSIONS))
        committed = [change for change in changes if change.revision.id]
        committed.sort(key=lambda change: -change.revision.time)  # so that the earliest stays
        times: dict[bytes, int] = {}
        for change in committed:
            lines = (repository.blobs.read(change.new) or b"").splitlines()
            times.update(dict.fromkeys(lines, change.revision.time))
        for line, time in times.items():
            words = " ".join(line.decode(errors="replace").split())
            self._committed[words] = min(time, self._committed.get(words, time))
        if changes and changes[0].new:
            self.last_edit = min(self.last_edit, _moment(self._last_rewording(repository, changes)))

    @staticmethod
    def _last_rewording(repository: Repository, changes: list[Change]) -> int:
        """An edit that only corrects references does not make the note new."""
        for change in changes:
            old, new = (repository.blobs.read(blob) or b"" for blob in (change.old, change.new))
            before, after = (plain_words(text.decode(errors="replace")) for text in (old, new))
            if before != after:
                return change.revision.time
        return changes[-1].revision.time

    def of(self, claim: Claim) -> Written:
        key = (claim.line, claim.dated)
        if key not in self._answers:
            self._answers[key] = self._of_line(self._lines[claim.line - 1], claim.dated)
        return self._answers[key]

    def _of_line(self, line: str, heading: datetime | None) -> Written:
        committed = self._committed.get(" ".join(line.split()))
        dates = [
            (None if committed is None else _moment(committed), "blame"),
            (heading, "heading"),
            (self._whole.date, self._whole.source),
            (self._seen.get(line_key(line)) if self._seen else None, "earlier run"),
        ]
        return _earliest(dates) or self._whole


def _moment(time: int) -> datetime:
    return datetime.fromtimestamp(time, UTC)


def _earliest(dates: list[tuple[datetime | None, str]]) -> Written | None:
    credible = [
        Written(date, source) for date, source in dates if date and date > _EARLIEST_CREDIBLE
    ]
    return min(credible, key=lambda written: written.date, default=None)
