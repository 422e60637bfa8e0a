"""`not-indexed`, `index-too-long` and `index-holds-content`: MEMORY.md as a table of contents."""

from __future__ import annotations

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from verifier.health.survey import Finding, Survey, counted
from verifier.lazy_regex import lazy
from verifier.memory.prose import prose_lines
from verifier.model import Note, Role

LOADED_LINES = 200
LOADED_CHARACTERS = 25_000
_NEAR = 0.9
_ABANDONED = 10  # notes beside an index that lists none: the fault is the index's
_ENTRIES_NAMED = 8
_LONG_ENTRY = 600  # characters; an entry is meant to be about 150
_CONTENT_LINES = 10  # fewer may be an introduction
_CONTENT_CHARACTERS = 600

_DESTINATION = lazy(r"\]\(<?([^()<>\n]+)")
_WIKI_LINK = lazy(r"\[\[([^\[\]|#\n]+)")
_SPAN = lazy(r"`(?:mem:)?([^`\n]+)`")
_WORD = lazy(r"[\w./\\%-]+")
_INDEX_WORDS = {"index", "readme", "memory", "toc", "moc"}


def find(survey: Survey) -> Iterator[Finding]:
    for folder, notes in survey.folders.items():
        indexes = [note for note in notes if note.role is Role.INDEX]
        top = next((note for note in indexes if note.path.parent == folder), None)
        if top is not None:
            yield from _not_indexed(top, notes)
    for note in survey.notes:
        if note.role is Role.INDEX and note.always_loaded:
            yield from _too_long(note)
            yield from _holds_content(note)


def _not_indexed(top: Note, notes: list[Note]) -> Iterator[Finding]:
    by_name = defaultdict(list)
    for note in notes:
        for name in {note.path.stem, note.frontmatter.name or note.path.stem}:
            by_name[_normal(name)].append(note)
    reached = {top.path}
    pending = [top]
    while pending:
        index = pending.pop()
        for note in _targets(index, by_name, notes):
            if note.path not in reached:
                reached.add(note.path)
                if _is_sub_index(note):
                    pending.append(note)
    missed = [note for note in notes if note.path not in reached and _needs_entry(note, top)]
    if len(missed) >= _ABANDONED and len(reached) == 1:
        message = f"leads to none of the {len(missed)} notes in its folder"
        yield Finding(top, "not-indexed", 1, message)
        return
    for note in missed:
        message = f"no line of {top.path.name} leads here, so the agent may never open it"
        yield Finding(note, "not-indexed", 1, message)


def _needs_entry(note: Note, top: Note) -> bool:
    if note.role is not Role.NOTE or note.always_loaded or not note.text.strip():
        return False
    if not note.path.is_relative_to(top.path.parent):
        return False  # behind a link, whose own name the index would use
    *folders, name = (part.lower() for part in note.path.relative_to(top.path.parent).parts)
    set_aside = any("archive" in part for part in folders) or name.endswith("archive.md")
    return not set_aside and name not in ("readme.md", "mistakes.md") and "template" not in name


def _targets(index: Note, by_name: dict[str, list[Note]], notes: list[Note]) -> Iterator[Note]:
    """Lenient: any mention by which an agent would find the note counts."""
    for written in set(_references(index.text)):
        if written.endswith("/"):
            folder = Path(os.path.normpath(index.path.parent / written))
            if folder.is_relative_to(index.path.parent) and folder != index.path.parent:
                yield from (note for note in notes if note.path.parent == folder)
            continue
        if written.removesuffix(".md").endswith("*"):
            if prefix := _normal(written.rpartition("/")[2]).rstrip("*"):
                yield from (note for note in notes if _normal(note.path.name).startswith(prefix))
            continue
        named = by_name.get(_normal(written.rpartition("/")[2]), [])
        if len(named) > 1:
            exact = Path(os.path.normpath(index.path.parent / written))
            named = [note for note in named if note.path == exact] or named
        yield from named


def _references(text: str) -> Iterator[str]:
    for pattern in (_DESTINATION, _WIKI_LINK, _SPAN):
        for written in pattern.findall(text):
            yield unquote(written).partition("#")[0].partition(' "')[0].replace("\\", "/").strip()
    for word in _WORD.findall(text):
        if word.rstrip(".").endswith((".md", "/")):
            yield word.rstrip(".").replace("\\", "/")


def _normal(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().removesuffix(".md").replace("-", "_")


def _points_to_note(line: str) -> bool:
    return ".md" in line or "[[" in line


def _is_sub_index(note: Note) -> bool:
    """Named as one, or mostly pointers. A "see also" in an ordinary note does not count."""
    if note.role is Role.INDEX or _INDEX_WORDS & set(_normal(note.path.stem).split("_")):
        return True
    if not _points_to_note(note.text):
        return False
    lines = [line for _, line in prose_lines(note) if line.strip() and not line.startswith("#")]
    listed = [line for line in lines if line.lstrip()[0] in "-*+|" and _points_to_note(line)]
    return bool(listed) and (len(listed) >= 5 or len(listed) * 2 >= len(lines))


def _loaded_lines(note: Note) -> list[tuple[int, str]]:
    """Frontmatter and block comments are dropped before the cut."""
    skipped = note.frontmatter.end_line
    lines: list[tuple[int, str]] = []
    in_comment = False
    for number, line in enumerate(note.text.rstrip().split("\n")[skipped:], skipped + 1):
        if in_comment or line.lstrip().startswith("<!--"):
            in_comment = "-->" not in line
            if (after := line.partition("-->")[2]).strip():
                lines.append((number, after))
        elif lines or line.strip():
            lines.append((number, line))
    return lines


def _too_long(note: Note) -> Iterator[Finding]:
    lines = _loaded_lines(note)
    size = 0
    unseen = []
    for position, (number, line) in enumerate(lines, 1):
        size += len(line.encode("utf-16-le")) // 2 + 1  # as JavaScript counts
        if position > LOADED_LINES or size - 1 > LOADED_CHARACTERS:
            unseen.append((number, line))
    measure = f"has {counted(len(lines), 'line')} and {size - 1:,} characters"
    limit = f"the agent loads {LOADED_LINES} lines or {LOADED_CHARACTERS:,} characters"
    if unseen:
        lost = f"it no longer sees {_entries(unseen)}"
        yield Finding(
            note, "index-too-long", unseen[0][0], f"{measure}; {limit}, so {lost}", "past"
        )
    elif len(lines) >= LOADED_LINES * _NEAR or size >= LOADED_CHARACTERS * _NEAR:
        yield Finding(
            note, "index-too-long", lines[-1][0], f"{measure}, and {limit} at most", "near"
        )


def _entries(lines: list[tuple[int, str]]) -> str:
    text = "\n".join(line for _, line in lines)
    names = [name for name in _references(text) if name.endswith(".md") and "://" not in name]
    names = list(dict.fromkeys(names)) or _WIKI_LINK.findall(text)
    if not names:
        return f"anything from line {lines[0][0]} on"
    more = len(names) - _ENTRIES_NAMED
    return ", ".join(names[:_ENTRIES_NAMED]) + (f" and {more} more" if more > 0 else "")


def content_lines(note: Note) -> list[tuple[int, str]]:
    """The lines of an index that say something themselves."""
    content = []
    after_entry = False
    for number, line in prose_lines(note):
        is_wrapped = after_entry and line.startswith(" ") and line.lstrip()[:1] not in "-*+"
        after_entry = _points_to_note(line)
        if after_entry and len(line) <= _LONG_ENTRY:
            continue
        if not is_wrapped and not line.startswith("#") and any(map(str.isalnum, line)):
            content.append((number, line))
    return content


def _holds_content(note: Note) -> Iterator[Finding]:
    content = content_lines(note)
    characters = sum(len(line) for _, line in content)
    if len(content) >= _CONTENT_LINES or characters >= _CONTENT_CHARACTERS:
        message = (
            f"{counted(len(content), 'line')} ({characters:,} characters) of content, loaded into "
            "every session; move it into notes and keep one short line for each"
        )
        yield Finding(note, "index-holds-content", content[0][0], message)
