"""One file as a Note."""

from __future__ import annotations

import hashlib
import os
import stat
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from verifier.memory import frontmatter
from verifier.memory.agents import layouts, roles
from verifier.memory.decode import decode
from verifier.memory.limits import MAX_LINE_LENGTH, MAX_NOTE_BYTES
from verifier.model import Note, NoteRefusedError, Project, Role


class Origin(NamedTuple):
    """How a note was found, which decides its role."""

    path: Path  # before links are followed
    layout: layouts.Layout | None = None
    folder: Path | None = None
    loaded: bool = False


def load_note(path: Path, project: Project) -> Note:
    """Raises NoteRefusedError when the file is unreadable or past a limit."""
    real = real_path(path)
    data, mtime = read_file(real)
    return build_note(real, data, mtime, origin_of(path.absolute(), project), project)


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike Path.resolve, silent on a loop


def file_name(path: Path, project: Project) -> str:
    if project.root is not None and path.is_relative_to(project.root):
        return path.relative_to(project.root).as_posix()
    return str(path)


def origin_of(path: Path, project: Project, named_folder: Path | None = None) -> Origin:
    """What the layout table says about a path; `named_folder` is a folder known to hold memory."""
    root = project.root if project.root and path.is_relative_to(project.root) else None
    name = path.relative_to(root).as_posix() if root else path.as_posix()
    found = layouts.match(name, anywhere=root is None)
    if found is None or (named_folder and not found.folder and found.layout.agent == "Any"):
        beside_index = named_folder is None and os.path.isfile(path.with_name("MEMORY.md"))
        is_folder = beside_index and path.parent != root
        return Origin(path, folder=path.parent if is_folder else named_folder)
    folder = None
    if found.folder and found.layout.holds == "memory":
        folder = root / found.folder if root else Path(found.folder)
        if named_folder and found.layout.common_name and not named_folder.is_relative_to(folder):
            folder = folder if os.path.isfile(folder / "MEMORY.md") else named_folder
        elif named_folder and found.layout.common_name and root is None:
            folder = named_folder
    return Origin(path, found.layout, folder, found.layout.loaded and not (root and found.base))


def read_file(path: Path) -> tuple[bytes, datetime]:
    try:
        # Opening a FIFO or a device would wait for ever, or act.
        if not stat.S_ISREG(path.stat().st_mode):
            raise NoteRefusedError("is not a regular file")
        with open(path, "rb", opener=_open_without_waiting) as file:
            status = os.fstat(file.fileno())
            data = file.read(min(status.st_size, MAX_NOTE_BYTES) + 1)
    except OSError as error:
        raise NoteRefusedError(f"cannot be read: {error.strerror or error}") from error
    try:
        return data, datetime.fromtimestamp(status.st_mtime, UTC)
    except (ValueError, OverflowError, OSError):
        return data, datetime.now(UTC)


def build_note(path: Path, data: bytes, mtime: datetime, origin: Origin, project: Project) -> Note:
    if len(data) > MAX_NOTE_BYTES:
        raise NoteRefusedError(f"is larger than the limit of {MAX_NOTE_BYTES >> 20} MiB for a note")
    text, encoding, problem = decode(data)
    _refuse_long_lines(text)
    head = frontmatter.parse(text)
    role = roles.role_of(origin.path, origin.layout, origin.folder, head.type)
    is_top_index = role is Role.INDEX and origin.folder in (None, origin.path.parent)
    return Note(
        path=path,
        file=file_name(path, project),
        text=text,
        digest=hashlib.sha256(data).hexdigest(),
        mtime=mtime,
        frontmatter=head,
        role=role,
        folder=origin.folder,
        always_loaded=is_top_index or (origin.loaded and not roles.is_conditional(path, text)),
        encoding=encoding,
        encoding_problem=problem,
    )


def _open_without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _refuse_long_lines(text: str) -> None:
    if len(text) <= MAX_LINE_LENGTH:
        return
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_LINE_LENGTH:
            raise NoteRefusedError(
                f"line {number} has {len(line):,} characters; the limit is {MAX_LINE_LENGTH:,}"
            )
