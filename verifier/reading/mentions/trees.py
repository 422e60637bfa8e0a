"""Directory trees drawn with box characters or by indentation."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from verifier.lazy_regex import lazy
from verifier.model import Form, Kind
from verifier.reading.fields import PathFields, is_path
from verifier.reading.mention import Mention
from verifier.reading.mentions import shapes
from verifier.reading.mentions.words import loose_references

_ENTRY = lazy(r"([\s│├└─┬|`+\\┣┗┃━📁📂📄-]*+)([^\s#←]+)")
_BRANCH = lazy(r"[├└┣┗][─━ ]|[|`+\\]-- ")
_NAME = lazy(r"[\w.@\[({<*/~][\w.@\[\](){}<>*,+/~$-]*")


def _is_file_or_folder(name: str) -> bool:
    return name.endswith("/") or shapes.has_extension(name)


def is_tree(text: str) -> bool:
    entries = [match for line in text.split("\n") if (match := _ENTRY.match(line))]
    paths = sum(
        1 for entry in entries if _is_file_or_folder(entry[2]) and _NAME.fullmatch(entry[2])
    )
    if _BRANCH.search(text):
        return paths * 4 >= len(entries) > 0
    return paths * 3 >= len(entries) * 2 and any(entry[2].endswith("/") for entry in entries)


def entries(lines: list[tuple[str, int]]) -> Iterator[Mention]:
    above: list[tuple[int, str]] = []  # indentation and whole path
    for line, start in lines:
        match = _ENTRY.match(line)
        name = match[2].rstrip(",:") if match else ""
        if match is None or not _NAME.fullmatch(name):
            while match and _BRANCH.search(line) and above and above[-1][0] >= match.end(1):
                above.pop()  # a caption among the entries ends the folder before it
            yield from loose_references(line, start)
            continue
        depth = match.end(1)
        while above and above[-1][0] >= depth:
            above.pop()
        folder = above[-1][1] if above else ""
        whole = f"{folder}/{name}" if folder else name
        above.append((depth, "" if name in (".", "./", "/") else whole.rstrip("/")))
        if name.strip("./"):
            form = Form.TREE if _is_file_or_folder(name) else Form.TREE_WORD
            fields = PathFields(parent=folder)
            yield Mention(Kind.PATH, start + depth, start + depth + len(name), name, fields, form)
        # "a.py, b.py" are siblings; "# a.py, b.py" after a folder are its content.
        inside = above[-1][1] if name.endswith("/") else folder
        yield from _remark(line[match.end() :], start + match.end(), inside)


def _remark(text: str, start: int, folder: str) -> Iterator[Mention]:
    listing = "," in text and all(
        map(_is_file_or_folder, text.strip("#, ").replace(",", " ").split())
    )
    for found in loose_references(text, start):
        if not is_path(found):
            yield found
        elif listing:
            yield replace(
                found, form=Form.TREE, fields=structs.replace(found.fields, parent=folder)
            )
        else:
            yield replace(found, fields=structs.replace(found.fields, folder=folder))
