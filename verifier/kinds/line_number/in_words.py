"""Line numbers as people write them: "(line 120)", "around line 120", "~120", "L120-140"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.filetypes import CODE_EXTENSIONS, extension
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Claim, Kind
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, if_vaguely_foreign
from verifier.reading.mentions.shapes import has_extension
from verifier.repo.history.past import Past
from verifier.repo.outline.shapes import Definition, Sort
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present
from verifier.resolve.stretch import stretch_when_written

_NUMBERS = r"(?P<first>[1-9]\d{0,4})(?:[-–]L?(?P<last>[1-9]\d{0,4}))?(?![\w%+]|[.,]\d)"
_WORDED = lazy(rf"(?<![\w#:/-])(?:~ ?|(?:around|near|about) )?(?:[Ll]ines? ~?|L(?=\d\d)){_NUMBERS}")
# After a file's name, and before no noun: "`a.py` (~120 lines)" is a length.
_TILDE = lazy(rf"\.[a-z]{{1,6}}`?(?::| \(?)(?P<text>~{_NUMBERS})(?! ?(?!has|is|in|for)[^\W\d])")
_ROUGH = lazy(r"~|around|near|about")
_IDENTIFIER = lazy(r"(?:\w+(?:\.|::))*([A-Za-z_]\w{2,})(?:\(.*\))?", re.ASCII)
_SLACK = 2  # lines: a note points at a decorator, a comment or the first statement
_ROUGH_SLACK, _ROUGH_SHARE = 15, 0.1
_DEFINITIONS = (Sort.FUNCTION, Sort.TYPE, Sort.VARIABLE, Sort.FIELD)


@dataclass(frozen=True, slots=True)
class WordedFields:
    first: int
    last: int | None
    is_rough: bool
    names: tuple[str, ...]  # in backticks beside it, nearest first

    @property
    def slack(self) -> float:
        return max(_ROUGH_SLACK, _ROUGH_SHARE * self.first) if self.is_rough else _SLACK


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is Style.FENCE or not passage.code:
        return
    text = passage.text
    found = [(match, match.span()) for match in _WORDED.finditer(text)]
    found += [(match, match.span("text")) for match in _TILDE.finditer(text) if "~" in text]
    for match, (start, end) in found:
        beside = nearby_words.code_beside(passage, Span(start, end))
        names = (_IDENTIFIER.fullmatch(code) for code in beside if not has_extension(code))
        fields = WordedFields(
            int(match["first"]),
            int(match["last"]) if match["last"] else None,
            bool(_ROUGH.search(text, start, end)),
            tuple(name[1] for name in names if name),
        )
        if fields.names:
            yield Mention(
                Kind.VALUE, start, end, fields.names[0], fields, overrules=if_vaguely_foreign
            )


def observe(claims: Sequence[Claim[WordedFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[WordedFields], context: Context) -> Observation:
    repository, fields = context.repo, claim.fields
    path = _file_meant(claim, context)
    if path is None:
        return NO_REFERENCE

    def defined(blob: str | None) -> list[Definition]:
        outline = repository.code.outline(path, blob)
        return [
            d for name in fields.names for d in outline.defining(name) if d.sort in _DEFINITIONS
        ]

    def at_the_line(files: Files) -> list[Definition]:
        found = defined(files[path]) if files else []
        return [d for d in found if abs(d.line - fields.first) <= fields.slack]

    past = Past(repository.history, repository.tree.files, [path], edits=True)
    if there := at_the_line(past.today):
        return present(f"{path}:{there[0].line}", f"is where {path} defines {there[0].name}")
    stretch = stretch_when_written(claim, context, past, at_the_line) if defined(None) else None
    if stretch is None:
        return NO_REFERENCE
    then = min(at_the_line(stretch.files), key=lambda d: abs(d.line - fields.first))
    today = [d for d in defined(None) if (d.name, d.owner) == (then.name, then.owner)]
    if len(today) != 1:
        return NO_REFERENCE  # the name is a claim of its own
    now = today[0]
    corrected = _renumbered(claim, now, _length(then, path, stretch.files, context), past, context)
    return broken(
        "line-shifted",
        f"is out of date: {now.name} is at {path}:{now.line}",
        stretch.end,
        stretch.born,
        suggestion=corrected,
        replacement=corrected,
        looked=(f"{path}:{now.line}",),
    )


def _file_meant(claim: Claim[WordedFields], context: Context) -> str | None:
    """The nearest source file that the note names, or else the only one to define the name."""
    if named := [path for path in claim.near if has_extension(path)]:
        is_code = extension(named[0]) in CODE_EXTENSIONS
        live = context.locator.ending_in(named[0]).live if is_code else []
        files = {named[0]} if named[0] in live else set(live)
    else:
        files = {found.path for found in context.repo.names.definitions(claim.target)}
    return files.pop() if len(files) == 1 else None


def _length(definition: Definition, path: str, files: Files, context: Context) -> int:
    content = context.repo.code.content(path, files[path])
    return content.count(b"\n", definition.start, definition.end)


def _renumbered(
    claim: Claim[WordedFields], now: Definition, old_length: int, past: Past, context: Context
) -> str | None:
    """A range is corrected only if it spanned the definition."""
    fields, numbers = claim.fields, [now.line]
    if fields.last:
        if abs(fields.last - fields.first - old_length) > fields.slack:
            return None
        numbers.append(now.line + _length(now, next(iter(past.today)), past.today, context))
    return re.sub(r"\d+", lambda _: str(numbers.pop(0)), claim.text)
