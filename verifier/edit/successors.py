"""Which of a note's words a finding holds to be wrong, and how a successor goes in their place."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import quote

from verifier.edit import spelling
from verifier.edit.findings import Finding, standing_alone
from verifier.edit.page import Page, Patch
from verifier.filetypes import base_name
from verifier.kinds.route.find import find as find_routes
from verifier.kinds.value.find import find as find_values
from verifier.kinds.version.find import find as find_versions
from verifier.memory.passages import Passage, Span, Style
from verifier.reading.mention import Mention
from verifier.report.document import ClaimEntry

_FORMER_HOME = re.compile(r"but was removed from (.+?)(?:;| \(|$)")
_ONE_ARRIVAL = re.compile(r"; (\S+) came in the same change")
_REST_OF_NAME = re.compile(r" (?:Toolkit|CSS|ORM|UI|Client|Kit)\b")
_EMPTY_BOX = re.compile(r"[ \t>]*(?:[-*+]|\d+[.)])[ \t]+(\[ \])[ *]+")
_END_OF_CODE = re.compile(r"(?:\([^()`\n]*\))?`?\**")
_ONE_METHOD = re.compile(r"for ([A-Z]+) ")
_WITHOUT_A_NAME = ("list", "absence")


@dataclass(frozen=True, slots=True)
class Slot:
    """The words to replace. Slots with the same `thing` take the same replacement."""

    span: Span
    thing: tuple[str, str]
    spelt: Callable[[str], str]  # a successor, in the note's manner
    successor: str | None = None
    also: tuple[Patch, ...] = ()  # what changes with `successor`, elsewhere in the sentence
    in_full: str | None = None  # the path that the words stand for, as a replacement is typed

    def filled(self, new: str) -> Patch:
        return Patch(*self.span, self.spelt(new))


def suggested(finding: Finding) -> list[Patch]:
    """What applying its successor changes; nothing if it has none that can be written."""
    page, claim, words = finding.page, finding.claim, finding.words
    if page is None or words is None:
        return []
    slot = slot_of(finding)
    certain = claim and claim["detail"]["replacement"]
    if claim and certain and page.text.startswith(claim["text"], words.start):
        patches = [Patch(*words, certain)]
    elif claim and claim["kind"] in _WITHOUT_A_NAME:
        patches = _statement(page, claim, words)
    elif slot and slot.successor:
        patches = [slot.filled(slot.successor), *slot.also]
    else:
        return []
    # A file's new name can hold anything, and must not start a line or end a code span.
    offered = (certain, claim and claim["suggestion"], slot and slot.successor)
    is_list = claim and claim["kind"] == "list"  # its backticks are the note's own
    if not is_list and any("`" in each for each in offered if each):
        return []
    if not all(patch.new.isprintable() for patch in patches):
        return []
    return [patch for patch in patches if page.text[patch.start : patch.end] != patch.new]


def _statement(page: Page, claim: ClaimEntry, words: Span) -> list[Patch]:
    """A list gains its missing names, and a task that has been done gets its tick."""
    if page.text[words.start : words.end] != claim["text"]:
        return []
    if claim["suggestion"]:
        start, end, new = spelling.difference(claim["text"], claim["suggestion"])
        return [Patch(words.start + start, words.start + end, new)]
    line = page.lines(claim["line"], claim["line"])
    box = _EMPTY_BOX.fullmatch(page.text, line.start, words.start)
    return [Patch(*box.span(1), "[x]")] if box and claim["reason"] == "arrived" else []


def slot_of(finding: Finding) -> Slot | None:
    page, claim, words = finding.page, finding.claim, finding.words
    if page is None or words is None:
        return None
    old = page.text[words.start : words.end]
    if grounds := finding.grounds:
        if old.istitle() and old not in ("True", "False"):
            words = _whole_name(page, words)
            return Slot(words, _word(old), partial(spelling.product, old), grounds["suggestion"])
        if old[0].isdigit() or grounds["suggestion"]:
            thing = grounds["about"], old
            return Slot(words, thing, partial(spelling.literal, old), grounds["suggestion"])
        return Slot(words, _word(old), str)
    if claim is None or old != claim["text"] or claim["kind"] in _WITHOUT_A_NAME:
        return None  # it is masked, or no one name would mend it
    find = _BY_REASON.get(claim["reason"]) or _BY_KIND.get(claim["kind"], _name)
    return find(page, claim, words)


def _name(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    text, target, new = claim["text"], claim["detail"]["target"], claim["suggestion"]
    if new and claim["reason"] == "moved":
        return _new_home(page, claim, words) or _module(page, claim, words)
    span = words if text.startswith("#") else _inside(target, page, words) or words
    if new and claim["kind"] in ("symbol", "env", "config"):
        if part := spelling.renamed_part(text, new) if re.fullmatch(r"[\w$-]+", new) else None:
            span = Span(words.start + part.start(), words.start + part.end())
    elif new and not _inside(target, page, words) and claim["kind"] == "command":
        pairs = zip(target.split(), new.split(), strict=False)
        old, new = next(((a, b) for a, b in pairs if a != b), (text, new))
        span = standing_alone(old, page.text, words) or words
    old, is_call = page.text[span.start : span.end], page.text.startswith("(", span.end)

    def spelt(name: str) -> str:
        sign = next((sign for sign in ("--", "#") if old.startswith(sign)), "")
        return sign * (name[0] not in "-#") + (name.removesuffix("()") if is_call else name)

    return Slot(span, _word(old) if old == target else (target, old), spelt, new)


def _new_home(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    """The name holds, and the file that its passage puts it in does not."""
    former, passage = _FORMER_HOME.search(claim["message"]), page.passage_at(words.start)
    if former is None:
        return None
    old, new, parts = former[1], claim["suggestion"], former[1].split("/")
    endings = ["/".join(parts[first:]) for first in range(len(parts))]
    for within in (page.sentence_at(words), page.whole(passage) if passage else words):
        for written in endings:
            if span := standing_alone(written, page.text, within):
                return Slot(span, (old, claim["text"]), _path_speller(page, span, old), new)
        for written in (spelling.module("a.b", ending) for ending in endings[:-1]):
            if span := standing_alone(written, page.text, within):
                return Slot(span, (old, claim["text"]), _module_speller(written), new)
    # A heading or a parent item names the file, and stays right for the names beside this one.
    call = _END_OF_CODE.match(page.text, words.end)
    end = call.end() if call else words.end
    is_prose = passage and passage.style is not Style.FENCE
    said = " (in `{}`)" if is_prose else " (in {})"
    last = Span(end - 1, end)
    return Slot(last, (old, claim["text"]), lambda f: page.text[end - 1] + said.format(f), new)


def _module(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    """A file that goes by its stem or its dotted name, as in `python -m shop.cli`."""
    after_option = re.search(r"-m +([\w.]+)", claim["text"])
    name = after_option or re.search(r"([\w.:-]+)", claim["text"])
    if name is None:
        return None
    span = Span(words.start + name.start(1), words.start + name.end(1))
    thing = claim["detail"]["target"], name[1]
    return Slot(span, thing, _module_speller(name[1]), claim["suggestion"])


def _module_speller(written: str) -> Callable[[str], str]:
    def spelt(new: str) -> str:
        return spelling.module(written, new) if "/" in new or new.endswith(".py") else new

    return spelt


def _path(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    text, target, new = claim["text"], claim["detail"]["target"], _heir(claim)
    if "{" in text:  # several files, of which only the folder can be told
        folder = text[: text.rfind("/", 0, text.index("{")) + 1]
        moved = new if folder and new and new.endswith("/") else None
        span = Span(words.start, words.start + len(folder)) if moved else words
        return Slot(span, (target, text), str, moved)
    span = _inside(target, page, words) or words
    old = next(iter(claim["detail"]["looked"]), "")
    if claim["reason"] not in ("moved", "removed") or " " in old.replace(base_name(target), ""):
        return Slot(span, (target, ""), _path_speller(page, span, None), new)
    return Slot(span, (old, ""), _path_speller(page, span, old), new, in_full=old)


def _path_speller(page: Page, span: Span, old: str | None) -> Callable[[str], str]:
    written, passage = page.text[span.start : span.end], page.passage_at(span.start)
    links = [link.start + passage.offset for link in passage.links] if passage else []
    is_link = span.start in links
    is_drawn = bool(passage and passage.style is Style.FENCE and "─" in passage.text)

    def spelt(new: str) -> str:
        if old:
            new = spelling.path(
                written, old, new.removeprefix("./"), is_relative=is_link or is_drawn
            )
        return quote(new, safe="/#%@") if is_link and " " in new else new

    return spelt


def _value(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    target, new = claim["detail"]["target"], claim["suggestion"]
    if claim["reason"] == "signature":
        call = re.search(r"\w+\(.*\)", claim["text"])
        span = Span(words.start + call.start(), words.start + call.end()) if call else words
        return Slot(span, (target, "()"), str, new)
    fields = _fields(find_values, page, words)
    if fields is None:
        return None
    old = fields.literal
    if claim["text"].rstrip(";,").endswith(old) and re.search("[=:] ?.", claim["text"]):
        start = words.start + claim["text"].rindex(old)
    else:
        start = _first(old, page, words.end)
    span = Span(start, start + len(old))
    return Slot(span, (target, old.strip("\"'")), partial(spelling.literal, old), new)


def _version(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    target, fields = claim["detail"]["target"], _fields(find_versions, page, words)
    if not (claim["suggestion"] and fields and fields.version):
        return Slot(words, _word(target), str)
    old, after_name = fields.version, words.start + len(target)
    start = _first(old, page, after_name)
    span, new = Span(start, start + len(old)), spelling.version(old, claim["suggestion"])
    return Slot(span, (target, old), str, new)


def _figure(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    """The number in "four migrations" or "30 seconds", of which the suggestion is a new version."""
    text, target = claim["text"], claim["detail"]["target"]
    if claim["suggestion"]:
        start, end, new = spelling.difference(text, claim["suggestion"])
    elif numeral := re.search(r"\d+(?:[.,]\d+)*", text):
        start, end, new = *numeral.span(), None
    else:
        return None
    return Slot(Span(words.start + start, words.start + end), (target, text[start:end]), str, new)


def _port(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    port = claim["detail"]["target"]
    return Slot(_inside(port, page, words) or words, (port, port), str, claim["suggestion"])


def _whole(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    return Slot(words, (claim["detail"]["target"], claim["text"]), str, claim["suggestion"])


def _manager(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    """The suggestion is the whole command where it could be translated, else the program."""
    program = claim["text"].split()[0]
    if " " in (claim["suggestion"] or ""):
        return _whole(page, claim, words)
    span = Span(words.start, words.start + len(program))
    return Slot(span, _word(program), str, claim["suggestion"])


def _library(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    old, thing = claim["text"], _word(claim["detail"]["target"])
    return Slot(_whole_name(page, words), thing, partial(spelling.product, old), _heir(claim))


def _heir(claim: ClaimEntry) -> str | None:
    """The suggestion, or else the one thing that the message says came in its place."""
    arrival = _ONE_ARRIVAL.search(claim["message"])
    return claim["suggestion"] or (arrival[1] if arrival else None)


def _whole_name(page: Page, words: Span) -> Span:
    """All of "Redux Toolkit" gives way to its successor."""
    rest = _REST_OF_NAME.match(page.text, words.end)
    return Span(words.start, rest.end()) if rest else words


def _route(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    fields, target = _fields(find_routes, page, words), claim["detail"]["target"]
    if fields is None:
        return None
    span = Span(words.end - len(fields.path), words.end)
    method, _, path = (claim["suggestion"] or "").rpartition(" ")
    also: tuple[Patch, ...] = ()
    if method and fields.methods != (method,):
        one_of_several = _ONE_METHOD.match(claim["message"])
        was = one_of_several[1] if one_of_several else fields.methods[0]
        places = (words, page.sentence_at(words))
        old = next(filter(None, (_method_in(was, page, place) for place in places)), None)
        if old is None:  # `curl` implied it
            curl = standing_alone("curl", page.text, places[1])
            also, path = ((Patch(*curl, f"curl -X {method}"),), path) if curl else ((), "")
        elif one_of_several and path != fields.path:
            return _parted(page, claim, old, span)
        else:
            also = (Patch(*old, method),)
    if path and claim["text"] != fields.path and " " in claim["text"] and not also:
        span, path = words, f"{method} {path}".lstrip()
        return Slot(span, (target, ""), _route_speller(fields.methods), path)
    return Slot(span, (target, ""), lambda new: new.rpartition(" ")[2], path or None, also)


def _method_in(method: str, page: Page, within: Span) -> Span | None:
    found = re.compile(rf"(?:\b|(?<=-X)){method}\b").search(page.text, *within)
    return Span(*found.span()) if found else None


def _parted(page: Page, claim: ClaimEntry, method: Span, path: Span) -> Slot:
    """One method has a new path, and the others keep theirs: `GET /a` (and `POST /b`)."""
    joint = r"`?(?: ?[/|,+&] ?| or | and )`?"
    before = re.compile(rf"(?<=[A-Z]){joint}$").search(page.text, method.start - 8, method.start)
    after = re.compile(f"(?:{joint})?").match(page.text, method.end)
    assert after
    cut = Span(before.start(), method.end) if before else Span(method.start, after.end())
    closing = _END_OF_CODE.match(page.text, path.end)
    end = closing.end() if closing else path.end
    said = " (and `{}`)" if "`" in page.text[path.end : end] else " (and {})"
    thing = claim["detail"]["target"], ""
    return Slot(
        Span(path.start, end),
        thing,
        lambda new: page.text[path.start : end] + said.format(new),
        claim["suggestion"],
        (Patch(*cut, ""),),
    )


def _route_speller(methods: tuple[str, ...]) -> Callable[[str], str]:
    return lambda new: new if " " in new else f"{'/'.join(methods)} {new}"


def _word(name: str) -> tuple[str, str]:
    """A name is the same thing wherever it stands, unlike a number."""
    return "", name.casefold()


def _fields(find: Callable[[Passage], Iterator[Mention]], page: Page, words: Span) -> Any:
    """What the kind's finder read there, which the record does not keep."""
    passage = page.passage_at(words.start)
    if passage is None:
        return None
    start = words.start - passage.offset
    return next((mention.fields for mention in find(passage) if mention.start == start), None)


def _first(text: str, page: Page, start: int) -> int:
    """In the passage, where curly quotes are folded as the finders saw them."""
    passage = page.passage_at(start - 1)
    assert passage
    return passage.offset + passage.text.index(text, start - passage.offset)


def _inside(text: str, page: Page, words: Span) -> Span | None:
    start = page.text.find(text, *words) if text else -1
    return Span(start, start + len(text)) if start >= 0 else None


def _path_or_stem(page: Page, claim: ClaimEntry, words: Span) -> Slot | None:
    text = claim["text"]
    is_stem = claim["suggestion"] and claim["reason"] == "moved" and not re.search("[./]", text)
    is_file = not (claim["suggestion"] or "").endswith("/")
    return (_module if is_stem and is_file else _path)(page, claim, words)


_BY_REASON = {
    "dropped": _library,
    "line-moved": _whole,
    "line-shifted": _whole,
    "manager-changed": _manager,
    "moved-elsewhere": _whole,
    "port-changed": _port,
    "quantity-changed": _figure,
}
_BY_KIND = {
    "path": _path_or_stem,
    "value": _value,
    "version": _version,
    "count": _figure,
    "agent-tool": _whole,
    "route": _route,
}
