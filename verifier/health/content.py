"""`bad-encoding`, `secret` and `orphaned`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier import masking
from verifier.health.survey import Finding, Survey, counted, line_at
from verifier.identity import line_key
from verifier.lazy_regex import lazy
from verifier.memory.agents.stranded import is_out_of_sight
from verifier.memory.projects import is_orphan
from verifier.memory.prose import without_code
from verifier.model import Note, Role

_MAX_SECRETS_PER_NOTE = 20
_DRIVE = (":/", ":\\")

# UTF-8 that was once read as Windows-1252: a lead byte, then its continuation bytes.
_CONTINUATION = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = lazy(
    f"[ÂÃ]{_CONTINUATION}|(?:[ÐÑ]{_CONTINUATION}){{2}}|â[€†œš”•–‰]{_CONTINUATION}"
    f"|ðŸ{_CONTINUATION}|(?:[ã-í]{_CONTINUATION}{{2}}){{2}}|ï»¿|锟斤拷|\ufffd"
)


def find_bad_encoding(survey: Survey) -> Iterator[Finding]:
    return survey.scan(survey.notes, "bad-encoding", _bad_encoding)


def _bad_encoding(note: Note) -> Iterator[Finding]:
    if note.encoding_problem:
        line = re.search(r"line (\d+)", note.encoding_problem)
        yield Finding(note, "bad-encoding", int(line[1]) if line else 1, note.encoding_problem)
    elif not note.text.isascii() and _MOJIBAKE.search(note.text):
        yield from _mojibake(note)


def _mojibake(note: Note) -> Iterator[Finding]:
    lines = enumerate(map(without_code, note.text.split("\n")), 1)
    garbled = [(number, match[0]) for number, line in lines if (match := _MOJIBAKE.search(line))]
    if garbled:
        number, sample = garbled[0]
        message = f'garbled characters such as "{sample}" on {counted(len(garbled), "line")}'
        yield Finding(note, "bad-encoding", number, f"{message}, from a save in the wrong encoding")


def find_secrets(survey: Survey) -> Iterator[Finding]:
    return survey.scan(survey.notes, "secret", _secrets)


def _secrets(note: Note) -> Iterator[Finding]:
    text = note.text
    # "Token: C:/keys/mail.json" says where a credential is kept.
    starts = [at for at, _ in masking.find_secrets(text) if text[at + 1 : at + 3] not in _DRIVE]
    for start in starts[:_MAX_SECRETS_PER_NOTE]:
        before = masking.mask(text[text.rfind("\n", 0, start) + 1 : start])
        shown = f"{'…' if len(before) > 40 else ''}{before[-40:].lstrip()}{masking.MASK}"
        message = f"holds what looks like a credential: {shown}"
        # Nothing of the secret goes into the id, which could be used to test guesses.
        yield Finding(note, "secret", line_at(text, start), message, line_key(before))


def find_orphan(survey: Survey) -> Iterator[Finding]:
    project = survey.project
    if is_orphan(project) and survey.notes:
        if is_out_of_sight(project.memory[0], survey.settings):
            return
        note = min(survey.notes, key=lambda note: note.role is not Role.INDEX)
        known = project.label != str(project.memory[0])
        message = (
            f"this memory's repository{f', {project.label},' if known else ''} is gone; "
            "use --map if it moved, or delete the memory"
        )
        yield Finding(note, "orphaned", 1, message)
