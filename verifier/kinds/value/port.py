"""A port that the project's settings or entry points gave when the line was written."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from verifier.filetypes import Standing, is_sample, standing
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage
from verifier.model import Claim, Kind
from verifier.reading.mention import Mention, if_vaguely_foreign
from verifier.repo.history.log import Change
from verifier.repo.history.past import Past
from verifier.repo.lookups import PAST, capped
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken
from verifier.resolve.stretch import stretch_when_written

_STATED = lazy(
    r"(?:\b[Pp]ort\b[ :*`(]{1,5}|(?:端口|ポート|포트|[Pp]orta|[Pp]uerto)[ :：*`]{0,4}"
    r"|\b(?:localhost|127\.0\.0\.1):|\b(?:on|at) [`*]{0,2}:)"
    r"(?P<port>[1-9]\d{3,4})(?![\w–-]|[.,:]\d)"
)
# Where a program is told to listen, as opposed to where another's address is given.
_LISTENS = (
    r"(?i)(?:(?:(?<![a-z])port|(?-i:Port))\b[^\n\d]{0,40}?|listen\w*[( ][^\n\d]{0,20}|expose | -p "
    r"""|0\.0\.0\.0:|["']:|applicationUrl.{0,60}:)(?<![\w.])NUMBER(?![\w.])"""
    r"""|(?m:^) *- ["']?(?:[\d.]+:|\$\{\w+:-)?NUMBER\}?:\d"""
)
_CHOSEN = r"(?:--port[ =]| -[pL] |PORT=)"
_MAX_CHANGES = 40
_MAX_FILES = 40


def find(passage: Passage) -> Iterator[Mention]:
    for match in _STATED.finditer(passage.text):
        span = match.span("port")
        yield Mention(Kind.VALUE, *span, match["port"], None, overrules=if_vaguely_foreign)


def observe(claims: Sequence[Claim], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim, context: Context) -> Observation:
    repository, port = context.repo, claim.target
    listens = re.compile(_LISTENS.replace("NUMBER", port).encode())

    def listening(files: Files) -> list[str]:
        contents = ((path, repository.code.content(path, blob)) for path, blob in files.items())
        return [path for path, content in contents if listens.search(_lines_with(port, content))]

    holders = list(capped(filter(_is_ours, repository.names.files_with(port)), _MAX_FILES))
    if any(listening({path: repository.tree.files[path]}) for path in holders):
        return NO_REFERENCE  # which shows nothing about whose port it is
    removals = capped(repository.names.changes_removing(port), _MAX_CHANGES, PAST)
    moves = {
        c: new for c in removals if _is_ours(c.path) and (new := _moved(c, port, listens, context))
    }
    past = Past(repository.history, repository.tree.files, (c.path for c in moves), edits=True)
    stretch = stretch_when_written(claim, context, past, listening) if moves else None
    ended = [change for change in moves if stretch and change.revision is stretch.end]
    if not (stretch and ended):
        return NO_REFERENCE
    path, new = ended[0].path, moves[ended[0]]
    if new in claim.sentence or re.search(_CHOSEN + port, context.notes[claim.file].text):
        return NO_REFERENCE  # the note knows of both, or sets the port itself
    return broken(
        "port-changed",
        f"became {new} in {path}",
        stretch.end,
        stretch.born,
        firm=not holders,  # something may still be reached there
        suggestion=new if new.encode() in repository.code.content(path) else None,
        looked=(path,),
    )


def _is_ours(path: str) -> bool:
    return standing(path) <= Standing.CONFIG and not is_sample(path)


def _lines_with(port: str, content: bytes) -> bytes:
    """The pattern is slow on a whole file."""
    number = port.encode()
    return b"\n".join([line for line in content.split(b"\n") if number in line])


def _moved(change: Change, number: str, listens: re.Pattern[bytes], context: Context) -> str | None:
    """The number that took the port's place on an otherwise unchanged line."""
    old, new = (context.repo.code.content(change.path, blob) for blob in change[2:])
    lines = _lines_with(number, old)
    if not (found := listens.search(lines)):
        return None
    line = lines[lines.rfind(b"\n", 0, found.end() - 1) + 1 :].partition(b"\n")[0].strip()[:200]
    port = re.findall(rb"\d{4,5}", found[0])[-1]
    pattern = rb"(\d{4,5})".join(map(re.escape, line.split(port)))
    before, after = (
        {m[1] for m in re.finditer(pattern, text) if m.groups()} for text in (old, new)
    )
    came = after - before
    return came.pop().decode() if len(came) == 1 else None
