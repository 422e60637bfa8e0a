"""Line numbers as people write them: "(line 120)", "around line 120", "~120", "L120-140"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import msgspec

from verifier.filetypes import CODE_EXTENSIONS, extension
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Claim, Kind
from verifier.reading import nearby_words
from verifier.reading.mention import Mention, if_vaguely_foreign
from verifier.reading.mentions.shapes import has_extension, is_distinctive
from verifier.repo.history.past import Past
from verifier.repo.outline.shapes import Definition, Sort
from verifier.repo.timeline import Files
from verifier.resolve.context import Context
from verifier.resolve.observation import NO_REFERENCE, Observation, broken, present
from verifier.resolve.stretch import stretch_when_written

_NUMBERS = r"(?P<first>[1-9]\d{0,4})(?:[-–]L?(?P<last>[1-9]\d{0,4}))?(?![\w%+]|[.,]\d)"
_WORDED = lazy(
    r"(?<![\w#:/-])(?P<text>(?:~ ?|(?:around|near|about) )?"
    rf"(?:[Ll]ines? ~?|L(?=\d\d)){_NUMBERS})"
)
# After a file's name, and before no noun: "`a.py` (~120 lines)" is a length.
_TILDE = lazy(rf"\.[a-z]{{1,6}}`?(?::| \(?)(?P<text>~{_NUMBERS})(?! ?(?!has|is|in|for)[^\W\d])")
_AFTER_NAME = lazy(rf"[\w)]` \((?P<text>~{_NUMBERS})\)")
_EASTERN = lazy(
    r"(?<![\d.])(?P<text>(?:[约約] ?)?(?P<ordinal>第 ?)?(?P<first>[1-9]\d{0,4})"
    r"(?:[-–](?P<last>[1-9]\d{0,4}))? ?(?(ordinal)行|(?:行目|번째 줄)))"
)
_CELL = lazy(rf"\s*(?P<text>~?L?{_NUMBERS})\s*")
_LINE_COLUMN = lazy(r"(?i)(?:approx\.? |~)?line(?: ?(?:#|no\.?|number))?|行号|行番号")
_ROUGH = lazy(r"~|around|near|about|[约約]")
_BARE_NAME = lazy(r"(?<![\w./-])[A-Za-z_]\w{2,60}+(?![./-]\w)", re.ASCII)
_IDENTIFIER = lazy(r"(?:\w+(?:\.|::))*([A-Za-z_]\w{2,})(?:\(.*\))?", re.ASCII)
_SLACK = 2  # lines: a note points at a decorator, a comment or the first statement
_ROUGH_SLACK, _ROUGH_SHARE = 15, 0.1
_DEFINITIONS = (Sort.FUNCTION, Sort.TYPE, Sort.VARIABLE, Sort.FIELD)


class WordedFields(msgspec.Struct, frozen=True):
    first: int
    last: int | None
    is_rough: bool
    names: tuple[str, ...]  # beside it, nearest first

    @property
    def slack(self) -> float:
        return max(_ROUGH_SLACK, _ROUGH_SHARE * self.first) if self.is_rough else _SLACK


def find(passage: Passage) -> Iterator[Mention]:
    for match in _numbers(passage) if passage.style is not Style.FENCE else ():
        span = Span(*match.span("text"))
        fields = WordedFields(
            int(match["first"]),
            int(match["last"]) if match["last"] else None,
            bool(_ROUGH.search(match["text"])),
            _names_beside(passage, span),
        )
        target = fields.names[0] if fields.names else "line"
        yield Mention(Kind.VALUE, *span, target, fields, overrules=if_vaguely_foreign)


def _numbers(passage: Passage) -> Iterator[re.Match[str]]:
    text = passage.text
    yield from _WORDED.finditer(text)
    if "~" in text:
        yield from (*_TILDE.finditer(text), *_AFTER_NAME.finditer(text))
    if "行" in text or "줄" in text:
        yield from _EASTERN.finditer(text)
    for cell in passage.cells if passage.header else ():
        number = _CELL.fullmatch(text, *cell)
        if number and _LINE_COLUMN.fullmatch(nearby_words.column_title(passage, cell.start)):
            yield number


def _names_beside(passage: Passage, span: Span) -> tuple[str, ...]:
    """Those in backticks, or else the words of its sentence that look like code."""
    beside = nearby_words.code_beside(passage, span)
    names = (_IDENTIFIER.fullmatch(code) for code in beside if not has_extension(code))
    if marked := tuple(name[1] for name in names if name):
        return marked
    before = _BARE_NAME.findall(nearby_words.sentence_before(passage.text, span.start))
    after = _BARE_NAME.findall(nearby_words.sentence_after(passage.text, span.end))
    return tuple(filter(is_distinctive, (*reversed(before), *after)))[:3]


def observe(claims: Sequence[Claim[WordedFields]], context: Context) -> list[Observation]:
    return [_observe(claim, context) for claim in claims]


def _observe(claim: Claim[WordedFields], context: Context) -> Observation:
    repository, fields = context.repo, claim.fields
    path = _file_meant(claim, context)
    if path is None:
        return NO_REFERENCE

    def defined(blob: str | None) -> list[Definition]:
        outline = repository.code.outline(path, blob)
        if not fields.names:  # whatever began on that very line
            functions = (d for d in outline.definitions if d.sort in (Sort.FUNCTION, Sort.TYPE))
            return [d for d in functions if blob is None or d.line == fields.first]
        return [
            d for name in fields.names for d in outline.defining(name) if d.sort in _DEFINITIONS
        ]

    def at_the_line(files: Files) -> list[Definition]:
        found = defined(files[path]) if files else []
        return [d for d in found if abs(d.line - fields.first) <= fields.slack]

    past = Past(repository.history, repository.tree.files, [path], edits=True)
    if fields.names and (there := at_the_line(past.today)):
        return present(f"{path}:{there[0].line}", f"is where {path} defines {there[0].name}")
    if at_the_line(past.today):
        return NO_REFERENCE
    stretch = stretch_when_written(claim, context, past, at_the_line) if defined(None) else None
    if stretch is None:
        return _inside_a_function(claim, path, past, context)
    then = min(at_the_line(stretch.files), key=lambda d: abs(d.line - fields.first))
    today = [d for d in defined(None) if (d.name, d.owner) == (then.name, then.owner)]
    if len(today) != 1 or abs(today[0].line - fields.first) <= fields.slack:
        return NO_REFERENCE  # the name is a claim of its own
    now = today[0]
    corrected = _renumbered(claim, now, _length(then, path, stretch.files, context), past, context)
    return broken(
        "line-shifted",
        f"is out of date: {now.name} is at {path}:{now.line}",
        stretch.end,
        stretch.born,
        firm=bool(fields.names),
        suggestion=corrected,
        replacement=corrected,
        looked=(f"{path}:{now.line}",),
    )


def _inside_a_function(
    claim: Claim[WordedFields], path: str, past: Past, context: Context
) -> Observation:
    """The line lay in the body of a function named beside it, which now lies elsewhere."""
    code, fields = context.repo.code, claim.fields

    def bodies(files: Files) -> dict[Definition, int]:
        found = (
            d for f in files.items() for n in fields.names for d in code.outline(*f).defining(n)
        )
        functions = (d for d in found if d.sort is Sort.FUNCTION)
        return {d: d.line + _length(d, path, files, context) for d in functions}

    def around(files: Files, slack: float = 0) -> list[str]:
        ends = bodies(files).items()
        return [d.name for d, end in ends if d.line - slack <= fields.first <= end + slack]

    last_lines = bodies(past.today)
    if not last_lines or around(past.today, fields.slack):
        return NO_REFERENCE
    stretch = stretch_when_written(claim, context, past, around)
    today = [d for d in last_lines if stretch and d.name in around(stretch.files)]
    if stretch is None or len(today) != 1:
        return NO_REFERENCE
    place = f"{path}:{today[0].line}-{last_lines[today[0]]}"
    message = f"is out of date: {today[0].name} is at {place}"
    return broken("line-shifted", message, stretch.end, stretch.born, looked=(place,))


def _file_meant(claim: Claim[WordedFields], context: Context) -> str | None:
    """The nearest source file that the note names, or else the only one to define the name."""
    if named := [path for path in claim.near if has_extension(path)]:
        is_code = extension(named[0]) in CODE_EXTENSIONS
        live = context.locator.ending_in(named[0]).live if is_code else []
        files = {named[0]} if named[0] in live else set(live)
    else:
        names = claim.fields.names[:1]
        files = {found.path for name in names for found in context.repo.names.definitions(name)}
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
