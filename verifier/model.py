"""The values that the stages hand to each other. Frozen, with no I/O.

A named tuple takes a third of a dataclass's time to define, which every hook pays.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    Fields = TypeVar("Fields", covariant=True, default=object)
else:
    from typing import TypeVar

    Fields = TypeVar("Fields", covariant=True)


class UsageError(Exception):
    """Wrong usage or configuration, or no notes found: exit 2."""


class NoteRefusedError(Exception):
    """A note is unreadable or past a limit. The other notes are still checked."""


class RepositoryError(Exception):
    """A repository cannot be read. The other projects are still checked."""


class Verdict(StrEnum):
    FRESH = "fresh"
    STALE = "stale"
    SUSPECT = "suspect"
    UNKNOWN = "unknown"
    IGNORED = "ignored"


class Kind(StrEnum):
    PATH = "path"
    SYMBOL = "symbol"
    FLAG = "flag"
    ENV = "env"
    CONFIG = "config"
    COMMAND = "command"
    URL = "url"
    LINK = "link"
    COMMIT = "commit"
    BRANCH = "branch"
    TOOL = "tool"
    TICKET = "ticket"
    VERSION = "version"
    DEPENDENCY = "dependency"
    AGENT_TOOL = "agent-tool"
    VALUE = "value"
    ROUTE = "route"
    DATE = "date"
    COUNT = "count"
    LIST = "list"
    ABSENCE = "absence"


class Assertion(StrEnum):
    """What a kind's claims assert, which sets how much evidence an alarm takes."""

    REFERENCE = "reference"  # a thing of this name exists, if the note means it as current
    FACT = "fact"  # its wording has one meaning: a value, a version
    STATEMENT = "statement"  # it can be read in many ways, so it must have held when written
    ADDRESS = "address"  # of something outside the repository, looked at only when asserted


class Stance(StrEnum):
    """How the note presents a reference."""

    CURRENT = "current"
    DOUBTFUL = "doubtful"  # some cue is near, but may be about something else
    ENDING = "ending"  # in a note about taking things away
    HISTORY = "history"
    EXAMPLE = "example"
    PLAN = "plan"
    PROHIBITION = "prohibition"
    FOREIGN = "foreign"  # another repository, machine or vendor


class Form(StrEnum):
    """How a mention is written, and so how sure it is that a reference is meant."""

    MARKED = "marked"  # alone in backticks
    LINK = "link"  # a Markdown link's destination
    IMPORT = "import"  # `@docs/a.md`
    TREE = "tree"  # a file or folder in a drawn tree
    TREE_WORD = "tree-word"  # an entry of a tree with neither slash nor extension
    LABEL = "label"  # the bold word that opens an item
    SPACED = "spaced"  # several words in backticks that end like a path
    QUOTED = "quoted"  # in a block of code
    LISTED = "listed"  # an ordinary word, in a list of names
    LOOSE = "loose"  # in prose, or one word of a longer piece of code

    @property
    def is_stated(self) -> bool:
        """Written as a reference, not merely shaped like one."""
        return self in (Form.MARKED, Form.LINK, Form.IMPORT, Form.TREE)

    @property
    def is_link(self) -> bool:
        return self in (Form.LINK, Form.IMPORT)


class Role(StrEnum):
    """What a file is for in an agent's memory."""

    NOTE = "note"
    INDEX = "index"  # MEMORY.md
    INSTRUCTIONS = "instructions"  # CLAUDE.md, AGENTS.md, rules
    SKILL = "skill"  # loaded on demand: a skill's Markdown, a slash command, a subagent
    HANDOFF = "handoff"
    DIARY = "diary"  # dated entries: history, not claims about today


@dataclass(frozen=True, slots=True)
class Project:
    """One repository with its memory. `root` is None for user-level notes and orphaned memory."""

    root: Path | None
    key: str  # the same for every worktree; names the state subfolder
    label: str  # the `project` field of the output
    memory: tuple[Path, ...] = ()  # when given, replaces discovery
    ref: str | None = None  # check this revision instead of the working tree
    former: tuple[Path, ...] = ()  # where the record knew the repository before it was moved


class FileSource(Protocol):
    """The files of a working tree or of a ref, by POSIX path from the project's root."""

    @property
    def paths(self) -> Collection[str]: ...

    def read(self, path: str) -> bytes: ...


class Frontmatter(NamedTuple):
    present: bool = False
    end_line: int = 0  # line of the closing `---`
    error: str | None = None
    name: str | None = None
    type: str | None = None
    description: str | None = None
    description_lines: tuple[int, ...] = ()
    modified: datetime | None = None


@dataclass(frozen=True, slots=True)
class Note:
    path: Path  # absolute
    file: str  # POSIX and relative to the repository for a note inside it, else absolute
    text: str  # no BOM, line ends as "\n", every other character as saved
    digest: str  # SHA-256 of the bytes
    mtime: datetime  # aware, UTC, like every datetime here
    frontmatter: Frontmatter = field(default_factory=Frontmatter)
    role: Role = Role.NOTE
    folder: Path | None = None  # the memory folder that holds it
    always_loaded: bool = False
    encoding: str = "utf-8"
    encoding_problem: str | None = None
    shared_with: tuple[Path, ...] = ()  # other repositories whose agent loads it too
    belongs_in: Path | None = None  # stranded by a move: the folder in which the agent now looks
    is_draft: bool = False  # about to be relied on or saved, so it speaks of today


@dataclass(frozen=True, slots=True)
class Claim(Generic[Fields]):
    """One occurrence of a reference in a note."""

    kind: Kind
    file: str
    line: int
    column: int
    text: str  # exactly as it stands at line and column
    target: str  # what is looked up: `text` without decoration
    fields: Fields  # the kind's own
    observer: str  # its row in the registry of kinds
    form: Form = Form.LOOSE
    sentence: str = ""
    stance: Stance = Stance.CURRENT
    cue: str = ""  # why the stance, in words: 'the heading says "Removed"'
    pointed: bool = False  # the cue is about this very reference, not about its surroundings
    excused: bool = False  # the cue holds even if the line was true when written
    near: tuple[str, ...] = ()  # paths that scope it, nearest first
    dated: datetime | None = None  # from a dated heading above it


class Commit(NamedTuple):
    id: str
    date: datetime
    subject: str


@dataclass(frozen=True, slots=True)
class Evidence:
    """The verdict on one claim, with what it rests on."""

    verdict: Verdict
    reason: str  # a stable slug: "moved", "removed", "offline"
    message: str  # reads on from the reference: "moved to ops/deploy.sh"; renderers add `broke_at`
    broke_at: Commit | None = None
    uncommitted: bool = False  # broken by a change that is not committed yet
    suggestion: str | None = None
    replacement: str | None = None  # what to write instead of the claim's text, only when certain
    found_at: str | None = None  # where it holds: "shop/cli.py:12"
    looked: tuple[str, ...] = ()  # where we looked, for `explain`
    kind: Kind | None = None  # set when the repository shows the name to be of another kind
    checked_at: datetime | None = None  # set when an earlier answer was reused
    confidence: float | None = None  # that a stale or suspect claim really misleads
    weighed: tuple[str, ...] = ()  # what counted most in a learned verdict, for `explain`


@dataclass(frozen=True, slots=True)
class Written:
    """When a reference was written, at the latest, and how we know."""

    date: datetime
    source: str  # "blame", "heading", "frontmatter", "mtime", "earlier run" or "correction"
    reworded: datetime | None = None  # when the prose around it last changed, if that is known


@dataclass(frozen=True, slots=True)
class Result:
    """A claim with its evidence. Secrets in it are already masked."""

    id: str
    claim: Claim
    evidence: Evidence
    written: Written


class Hunk(NamedTuple):
    """A stretch of a file, from when a passage was written to today. It is masked and short."""

    path: str
    line: int  # in today's file
    diff: str  # lines that start with " ", "-" or "+"


class Grounds(NamedTuple):
    """What a problem about the code rests on."""

    about: str  # the file, definition or stale reference
    text: str  # the note's words that are in doubt, as they stand on the problem's line; or ""
    score: float  # from 0 to 1: higher where the passage is likelier to need rewriting
    commits: tuple[Commit, ...] = ()  # the one that did most comes first
    hunks: tuple[Hunk, ...] = ()
    suggestion: str | None = None  # instead of `text`


@dataclass(frozen=True, slots=True)
class Problem:
    id: str
    code: str
    line: int
    message: str
    grounds: Grounds | None = None


class DatedPassage(NamedTuple):
    """A paragraph, a list item, a table row or a block of code."""

    line: int
    end_line: int
    written: int  # when its words last changed, in seconds since the epoch


class NoteReport(NamedTuple):
    file: str
    type: str | None
    digest: str
    written: datetime  # when the note was last edited
    results: tuple[Result, ...] = ()
    problems: tuple[Problem, ...] = ()
    passages: tuple[DatedPassage, ...] = ()


class Failure(NamedTuple):
    """Something that could not be checked: exit 3."""

    project: str
    file: str | None
    message: str


class RepoState(NamedTuple):
    commit: str | None = None
    branch: str | None = None
    dirty: bool = False
    busy: str | None = None  # "rebase", "merge", ... while one is under way
    history_gap: str | None = None  # what missing history costs, to be said once


class ReferenceSeen(NamedTuple):
    stance: str
    since: float  # seconds since the epoch
    corrected: bool = False  # it took another's place at that time, whatever the file's date


class BlockSeen(NamedTuple):
    """A block of a note as the record knows it. `memory.wording` gives the three keys."""

    key: str
    prose: str
    frame: str
    line: int
    since: float
    worded: float
    references: Mapping[str, Sequence[ReferenceSeen]]  # by `reference_key`
    corrected_at: float | None = None  # the date for a reference that it did not hold before


@dataclass(frozen=True, slots=True)
class Recall:
    """What earlier runs saw of one project. Empty on a first run."""

    # file -> line_key(line) -> the earliest time at which that line is known to have existed
    lines_seen: Mapping[str, Mapping[str, datetime]] = field(default_factory=dict)
    blocks_seen: Mapping[str, Sequence[BlockSeen]] = field(default_factory=dict)  # by file
    dates_stamp: Mapping[str, str] = field(default_factory=dict)  # changes with a file's dates
    confirmed: Mapping[str, datetime] = field(default_factory=dict)  # file -> last re-read
    # JSON values under keys such as "url:…" and "host:…". Checks update it; the run saves it.
    observations: dict[str, Any] = field(default_factory=dict)
