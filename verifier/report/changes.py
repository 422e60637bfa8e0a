"""Changes, as the audit log, the terminal and notifications word them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby

from verifier.report import words
from verifier.report.document import Change
from verifier.report.escape import code, markdown, plain
from verifier.report.formats.markdown import BANNER


def log_header(project: str) -> str:
    title = f"# verify-memory audit log: {code(project)}"
    return f"{title}\n\n{BANNER}\nEach entry says what was true on its date.\n"


def log_entries(changes: Iterable[Change]) -> str:
    lines = []
    for (at, branch, commit), group in groupby(
        changes, lambda change: (change["at"], change["branch"], change["commit"])
    ):
        heading = [words.minute(at), branch and code(branch), commit and commit[: words.SHORT_ID]]
        lines.append(f"\n## {' · '.join(filter(None, heading))}\n\n")
        for change in group:
            subject = [code(text) for text in (_place(change), change["text"]) if text]
            id = f" ({code(change['id'])})" if change["id"] and change["text"] else ""
            said = " ".join([*subject, markdown(words.evidence(change, at))])
            lines.append(f"- **{change['action']}** {said}{id}\n")
    return "".join(lines)


def line(change: Change) -> str:
    """One change as one line of plain text, without its date and project."""
    place = words.short_path(_place(change))
    id = f"[{change['id'][: words.SHORT_ID]}]" if change["id"] and change["text"] else ""
    parts = [
        f"{change['action']:9}",
        place,
        change["text"],
        words.evidence(change, change["at"]),
        id,
    ]
    return plain("  ".join(filter(None, parts)))


def render(changes: Iterable[Change], *, dated: bool = False) -> str:
    """Plain text, under a heading for each project and branch."""

    def heading(change: Change) -> str:
        when = f"{words.minute(change['at'])}  " if dated else ""
        branch = f" ({change['branch']})" if change["branch"] else ""
        return plain(f"{when}{words.short_path(change['project'])}{branch}")

    return "\n".join(
        f"{title}\n" + "".join(f"  {line(change)}\n" for change in group)
        for title, group in groupby(changes, heading)
    )


def _place(change: Change) -> str:
    return f"{change['file']}:{change['line']}" if change["line"] else change["file"] or ""
