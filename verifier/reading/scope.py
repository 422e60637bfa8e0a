"""Which paths around a reference say where it is."""

from __future__ import annotations

from bisect import bisect_left
from itertools import pairwise, takewhile

from msgspec import structs

from verifier.lazy_regex import lazy
from verifier.memory.passages import Passage, Style
from verifier.model import Form, Kind
from verifier.reading.fields import is_path, is_symbol
from verifier.reading.mention import Mention
from verifier.reading.mentions.shapes import has_extension

_MAX_NEAR = 8
_OPEN, _CLOSE = r"[`*(\[]{0,4}", r"(?:\([^()]{0,80}\))?[`*]{0,4}"
_KIND_WORD = r"(?: (?:function|method|class|constant|helper|hook|type|struct|component|enum))?"
_NAME_THEN_FILE = lazy(
    rf"{_CLOSE}{_KIND_WORD}"
    rf"(?: (?:(?:is )?defined |lives |is )?(?:in|en|em|dans) | ?\((?:in )?){_OPEN}"
)
_OPENING = lazy(r"[\s|#*`\[\d.]{0,12}")
_COMMA = lazy(r"[`*]{0,3}, ?[`*]{0,3}")
_SET_OFF = lazy(r"[`*]{0,4}(?:\s*$|:| ?[—–|(]| - )")
_FILE_THEN_NAME = lazy(rf"{_CLOSE}(?:'s | ?(?:的|の|中的|里的|의) ?){_OPEN}")


class Scope:
    def __init__(self, mentions: dict[Passage, list[Mention]]) -> None:
        self._mentions = mentions
        self._openers: dict[Passage, Mention | None] = {}
        self._paths: dict[Passage, list[Mention]] = {
            passage: [mention for mention in found if is_path(mention)]
            for passage, found in mentions.items()
        }

        self._subjects = {
            passage: list(filter(_may_be_subject, found)) for passage, found in mentions.items()
        }

    def near(self, mention: Mention, passage: Passage) -> tuple[str, ...]:
        """Earlier in the passage, later in it, in its lead-ins, then in its headings."""
        before, after = self._beside(mention, passage)
        if passage.style is Style.FENCE:
            before = [m for m in before if "\n" not in passage.text[m.end : mention.start]]
            after = []
        found = [*reversed(before[-3:]), *after[:2]]
        return tuple(dict.fromkeys([*map(whole_path, found), *self.above(passage)]))[:_MAX_NEAR]

    def above(self, passage: Passage) -> list[str]:
        outer = []
        lead = passage.lead
        while lead:
            outer.append(lead)
            lead = lead.lead
        outer += reversed(passage.headings)
        return [whole_path(path) for each in outer for path in self._paths.get(each, [])[:2]]

    def fields(self, mention: Mention, passage: Passage) -> object:
        """The mention's own fields, with the folder, file or subject that the note gives it."""
        if is_path(mention):
            within = self._within(mention, passage)
            return structs.replace(mention.fields, within=within) if within else mention.fields
        if mention.kind is not Kind.SYMBOL or not is_symbol(mention):
            return mention.fields
        return structs.replace(
            mention.fields,
            file=mention.fields.file or self._stated_file(mention, passage) or "",
            subject=self._subject(mention, passage) or "",
            company=tuple(self._company(mention, passage)),
        )

    def _within(self, mention: Mention, passage: Passage) -> str:
        """A nested list of paths is a tree: the folders that the parent items open with."""
        listed = self._paths[passage]
        if not passage.listed or not _OPENING.fullmatch(passage.text, 0, listed[0].start):
            return ""
        joints = [passage.text[a.end : b.start] for a, b in pairwise(listed[:_MAX_NEAR])]
        siblings = listed[: 1 + sum(1 for _ in takewhile(_COMMA.fullmatch, joints))]
        described = listed[0].target.endswith("/") and _SET_OFF.match(passage.text, listed[0].end)
        if (
            described and mention not in siblings and "*" not in mention.target
        ):  # "`api/`: users.py, admin/"
            return self._within(listed[0], passage) + listed[0].target
        folders = []
        lead = passage.lead if mention in siblings else None
        while lead and (paths := self._paths.get(lead)) and paths[0].target.endswith("/"):
            if not _OPENING.fullmatch(lead.text, 0, paths[0].start):
                break
            folders.append(paths[0].target)
            lead = lead.lead
        return "".join(reversed(folders))

    def _subject(self, mention: Mention, passage: Passage) -> str | None:
        """The file or type that opens its line, item or row, or else its lead or heading."""
        if passage.style is Style.FENCE:
            before = self._beside(mention, passage)[0][-1:]
            entry = next((m for m in before if m.form is Form.TREE), None)
            own_line = entry and "\n" not in passage.text[entry.end : mention.start]
            return whole_path(entry) if entry and own_line and has_extension(entry.target) else None
        for place in (passage, passage.lead, *passage.headings[-1:]):
            opener = self._opener(place) if place else None
            if opener and opener is not mention:
                return opener.target
        return None

    def _company(self, mention: Mention, passage: Passage) -> list[str]:
        """The files and types on its line, or else in its lead or heading."""
        for place in (passage, passage.lead, *passage.headings[-1:]):
            found = self._subjects.get(place, []) if place else []
            if place is passage:
                index = bisect_left(found, mention.start, key=lambda other: other.start)
                found = [
                    other
                    for other in found[max(0, index - 3) : index + 4]
                    if other is not mention and _share_a_line(other, mention, passage)
                ]
            if found:
                return [other.target for other in found[:_MAX_NEAR]]
        return []

    def _opener(self, passage: Passage) -> Mention | None:
        if passage not in self._openers:
            found = [m for m in self._mentions.get(passage, [])[:4] if _may_be_subject(m)]
            first = (
                found[0] if found and _OPENING.fullmatch(passage.text, 0, found[0].start) else None
            )
            titled = passage.style is Style.HEADING and len(found) == 1
            set_off = first and _SET_OFF.match(passage.text, first.end)
            self._openers[passage] = found[0] if titled or set_off else None
        return self._openers[passage]

    def _stated_file(self, mention: Mention, passage: Passage) -> str | None:
        """The file in "`f` in `a.py`" and "`a.py`'s `f`"."""
        before, after = self._beside(mention, passage)
        for path in after[:1]:
            if _NAME_THEN_FILE.fullmatch(passage.text, mention.end, path.start):
                return path.target if has_extension(path.target) else None
        for path in before[-1:]:
            if _FILE_THEN_NAME.fullmatch(passage.text, path.end, mention.start):
                return path.target if has_extension(path.target) else None
        return None

    def _beside(self, mention: Mention, passage: Passage) -> tuple[list[Mention], list[Mention]]:
        paths = self._paths[passage]
        index = bisect_left(paths, mention.start, key=lambda path: path.start)
        before, after = paths[max(0, index - 4) : index], paths[index : index + 4]
        return (
            [path for path in before if path.end <= mention.start],
            [path for path in after if path.start >= mention.end],
        )


def _share_a_line(one: Mention, other: Mention, passage: Passage) -> bool:
    start, end = sorted((one.start, other.start))
    return passage.style is not Style.FENCE or passage.text.find("\n", start, end) < 0


def _may_be_subject(mention: Mention) -> bool:
    if mention.kind is Kind.PATH:
        return has_extension(mention.target) and not mention.target.endswith(".md")
    return (
        mention.kind is Kind.SYMBOL
        and mention.target.isidentifier()
        and mention.target[0].isupper()
        and mention.form is not Form.LISTED
    )


def whole_path(mention: Mention) -> str:
    parent = mention.fields.parent if is_path(mention) else None
    return f"{parent}/{mention.target}" if parent else mention.target
