"""Lists of names: in a sentence, as bullets or rows, and under a folder of a drawn tree."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verifier.kinds.list.fields import ListFields, Shape
from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Span, Style
from verifier.model import Form, Kind
from verifier.reading import nearby_words
from verifier.reading.fields import is_path
from verifier.reading.mention import Mention
from verifier.reading.mentions import trees
from verifier.reading.nouns import NUMBER_WORDS, singular
from verifier.reading.scope import whole_path

_FEWEST, _MOST = 3, 200
_REMARK = r"(?: ?\([^()]{1,120}\))?"
_JOINT = lazy(
    rf"`\**{_REMARK}(?:,?\s+(?:and|or|&|y|e|et|und|и)\s+|[,、·]\s*| ?\\?[|/] ?| ?[和或と] ?)\**`"
)
_ALTERNATIVES = lazy(r"""["']?[\w-]+["']?(?: ?\\?\| ?["']?[\w-]+["']?){2,}""")
_WORD = r"[A-Za-z][\w.-]{0,40}+/?"
_WORDS = lazy(
    rf"(?:[:#—–←]\**|\(| -|\b(?:are|can be|one of) ) ?(?P<list>{_WORD}{_REMARK}"
    rf"(?:(?:, (?:and |or )?| and | or | → ){_WORD}{_REMARK}){{2,60}})"
    r"(?=\.?\)?\.?\s*(?:\||$))",
    re.M,
)
_LABEL = lazy(r"((?:[A-Za-z]+ )?[A-Za-z]{3,}s)(?: are|:)? ?$")
_OPENER = lazy(
    r"[\s|]*\[?(?:\*\*)?\[?(?:`(?P<code>[^`\n]+)`|(?<=\*\*)(?P<bold>[\w./-]+?):?\*\*"
    r"|(?P<cell>[\w./-]+) *\|)"
)
_ELLIPSIS = r"\.\.\.|…"
_OPEN_BEFORE = lazy(
    r"(?i)\b(?:such as|e\.?g\b|like|examples?|for instance|includ\w+|notably|especially|mainly"
    r"|key|main|major|important|common\w*|useful|essential|notable|some|selected|core|critical"
    r"|relevant|frequent\w*|typical\w*|quick|highlights?)\b"
    r"|例如|比如|例えば|主要|主な|关键|核心|常用|重要|주요"
)
_OPEN_AFTER = lazy(
    rf"(?i)[`*]*{_REMARK}[,、 ]*(?:etc\b|{_ELLIPSIS}"
    r"|(?:and|or|plus|\+) ?(?:\d+ )?(?:more|other|so on)|among\b|等|など|등|usw\b)"
)
_OPEN_ITEM = lazy(
    rf"(?im)^[\s|│├└─`*(\[+-]*(?:{_ELLIPSIS}|etc\b|(?:and )?(?:\d+ )?(?:more|others?)\b)"
)
_COMPLETE = lazy(
    r"(?i)(?:\b(?:one of|exactly|(?:are|is|has|have|supports|accepts) only"
    r"|the only \w+(?: \w+)? are)"
    r"|\b(?:all(?: the)?(?: \w+)? \w+s"
    r"|(?:complete|full|exhaustive) (?:list|set)\b[^.:]{0,40})(?: are)?"
    r"|全部|所有|すべて)[\s:(]*$"
)
_NUMBERED = lazy(
    r"(?i)(?<![\w.])(\d+|three|four|five|six|seven|eight|nine|ten)"
    r" (?:[\w-]+ ){0,2}[\w-]+s\b[^.,]{0,40}$"
    r"|s \((\d+)\)[\s:]*$"
)


def find(passage: Passage) -> Iterator[Mention]:
    if passage.style is Style.FENCE:
        if trees.is_tree(passage.text):
            yield from _in_tree(passage)
        return
    yield from _in_code_spans(passage)
    yield from _in_words(passage)
    if passage.rest:
        yield from _in_block(passage)


def _mention(span: Span, fields: ListFields) -> Iterator[Mention]:
    if _FEWEST <= len(set(fields.items)) <= _MOST:
        target = "list" if fields.shape in (Shape.TREE, Shape.WORDS) else " ".join(fields.items)
        yield Mention(Kind.LIST, *span, target, fields)


def _says_complete(lead: str, length: int) -> bool:
    if numbered := _NUMBERED.search(lead):
        number = (numbered[1] or numbered[2]).lower()
        return length == (int(number) if number.isdigit() else NUMBER_WORDS.index(number))
    return bool(_COMPLETE.search(lead))


def _inline(passage: Passage, span: Span, items: list[str], shape: Shape) -> Iterator[Mention]:
    text = passage.text
    before = nearby_words.sentence_before(text, span.start)
    if _OPEN_BEFORE.search(before[-60:]) or _OPEN_AFTER.match(text, span.end) or "etc" in items:
        return
    owners = nearby_words.code_beside(passage, span)
    label = tuple(map(singular, named[1].split())) if (named := _LABEL.search(before)) else ()
    fields = ListFields(tuple(items), shape, _says_complete(before, len(items)), owners, label)
    line_end = text.find("\n", *span)
    yield from _mention(span if line_end < 0 else Span(span.start, line_end), fields)


def _in_code_spans(passage: Passage) -> Iterator[Mention]:
    text, code = passage.text, passage.code
    by_start = {span.start: span for span in code}
    reached = -1
    for first in code:
        if first.start < reached:
            continue
        run = [first]
        while (joint := _JOINT.match(text, run[-1].end)) and joint.end() in by_start:
            run.append(by_start[joint.end()])
        items = [text[slice(*span)] for span in run]
        if len(run) == 1 and _ALTERNATIVES.fullmatch(items[0]):
            items = re.findall(r"[\w-]+", items[0])
        if len(items) >= _FEWEST:
            reached = run[-1].end
            yield from _inline(passage, Span(first.start - 1, reached + 1), items, Shape.INLINE)


def _words_of(listing: str) -> list[str]:
    words = re.findall(_WORD, re.sub(r"\([^()]*\)", "", listing))
    return [word.rstrip(".") for word in words if word not in ("and", "or")]


def _in_words(passage: Passage) -> Iterator[Mention]:
    if "," in passage.text or "→" in passage.text:
        for match in _WORDS.finditer(passage.text):
            start = match.start("list")
            span = Span(start, start + len(match["list"].rstrip(".")))
            yield from _inline(passage, span, _words_of(match["list"]), Shape.WORDS)


def _in_block(first: Passage) -> Iterator[Mention]:
    entries = first.rest if first.style is Style.ROW else [first, *first.rest]
    if len(entries) < _FEWEST or first.ticked is not None or _OPEN_ITEM.match(entries[-1].text):
        return
    openers = [opener for entry in entries if (opener := _OPENER.match(entry.text))]
    lead = nearby_words.introduction(first)
    heading = first.headings[-1].text if first.headings else ""
    if len(openers) < len(entries) or _OPEN_BEFORE.search(f"{lead[-80:]} {heading[:80]}"):
        return
    items = tuple(opener["code"] or opener["bold"] or opener["cell"] for opener in openers)
    above = [each for each in (first.lead, *first.headings[-1:]) if each]
    owners = tuple(each.text[slice(*span)] for each in above for span in each.code[:2])
    fields = ListFields(items, Shape.BLOCK, _says_complete(lead, len(items)), owners)
    line = first.text.partition("\n")[0].rstrip()
    end = len(line) if first.style is Style.ROW else min(openers[0].end(), len(line))
    if line.startswith("**") and line.startswith("**", end):
        end += 2
    yield from _mention(Span(0, end), fields)


def _in_tree(passage: Passage) -> Iterator[Mention]:
    text, lines, start = passage.text, [], 0
    for line in text.split("\n"):
        lines.append((line, start))
        start += len(line) + 1
    drawn = [m for m in trees.entries(lines) if m.form in (Form.TREE, Form.TREE_WORD)]
    folders = {whole_path(entry).rstrip("/"): entry for entry in drawn}
    children: dict[str, list[Mention]] = {}
    for entry in drawn:
        if is_path(entry) and entry.fields.parent:
            children.setdefault(entry.fields.parent, []).append(entry)
    for folder, entry in folders.items():
        span, own = Span(entry.start, entry.end), children.get(folder, [])
        remark = nearby_words.line_after(text, entry.end)
        if not own and entry.target.endswith("/") and (words := _WORDS.search(remark)):
            if not _OPEN_BEFORE.search(remark) and "etc" not in (items := _words_of(words["list"])):
                yield from _mention(span, ListFields(tuple(items), Shape.TREE, owners=(folder,)))
        elif own and not _trails_off(text, own) and not _OPEN_BEFORE.search(_lead_of(passage)):
            names = tuple(child.target for child in own)
            yield from _mention(span, ListFields(names, Shape.TREE, owners=(folder,)))


def _lead_of(passage: Passage) -> str:
    return nearby_words.introduction(passage)[-80:]


def _trails_off(text: str, entries: list[Mention]) -> bool:
    """A "..." stands among them or right below."""
    end = text.find("\n", text.find("\n", entries[-1].end) + 1 or len(text))
    return bool(_OPEN_ITEM.search(text, entries[0].end, len(text) if end < 0 else end))
