"""Whether the checking itself is alive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal, TypedDict

from verifier.audit import unrecorded
from verifier.audit.entries import Counts, stamp
from verifier.audit.errors import RecordError
from verifier.audit.log import secrets_notice
from verifier.audit.schedule import next_due
from verifier.audit.store import open_store
from verifier.report import words
from verifier.report.escape import plain
from verifier.report.formats.text import Look

_LONGEST_PUT_OFF = timedelta(days=1)  # an abandoned rebase must not end the checking unnoticed


class Status(TypedDict):
    project: str
    folder: str
    state: Literal["ok", "never-run", "failed", "overdue"]
    last_run: str | None
    branch: str | None
    notes: int
    counts: Counts | None
    next_run: str | None
    next_run_estimated: bool
    put_off: str | None  # the git operation that the last run did not want to interrupt
    errors: list[str]
    warning: str | None


def project_status(folder: Path, cache_dir: Path | None, now: datetime) -> Status:
    run = due = put_off = warning = None
    errors = []
    try:
        with open_store(folder) as store, store.transaction(write=False):
            run, due, put_off = store.last_run(), next_due(store), store.get("facts", "put_off")
            warning = secrets_notice(store)
            failures = store.get("facts", "failures", {}).values()
            errors = [": ".join(filter(None, (f["file"], f["message"]))) for f in failures]
    except RecordError as error:
        errors = [str(error)]
    if complaint := unrecorded.complaint(folder, cache_dir):
        errors.append(complaint)
    status: Status = {
        "project": run["project"] if run else folder.name,
        "folder": str(folder),
        "state": "ok",
        "last_run": run["at"] if run else None,
        "branch": run["branch"] if run else None,
        "notes": run["notes"] if run else 0,
        "counts": run["counts"] if run else None,
        "next_run": stamp(due.at) if due else None,
        "next_run_estimated": bool(due and due.estimated),
        "put_off": put_off["operation"] if put_off else None,
        "errors": errors,
        "warning": warning,
    }
    if errors:
        status["state"] = "failed"
    elif run is None:
        status["state"] = "never-run"
    elif (due and now > due.overdue_at) or (
        put_off and now - datetime.fromisoformat(put_off["since"]) > _LONGEST_PUT_OFF
    ):
        status["state"] = "overdue"
    return status


def render(projects: Sequence[Status], now: datetime, colour: bool) -> str:
    if not projects:
        return "No run has completed. Start with `verify-memory now`.\n"
    return "\n\n".join("\n".join(_lines(project, now, Look(colour))) for project in projects) + "\n"


def _lines(status: Status, now: datetime, look: Look) -> Iterator[str]:
    state = look.paint(status["state"], "fresh" if status["state"] == "ok" else "stale")
    yield f"{look.paint(words.short_path(status['project']), 'bold')}   {state}"
    if status["last_run"] and (counts := status["counts"]):
        branch = f" on {plain(status['branch'])}" if status["branch"] else ""
        yield f"  last run   {_when(status['last_run'], now)}{branch}"
        tally = (f"{counts[v]:,} {v}" for v in ("stale", "suspect", "fresh", "unknown"))
        yield f"  claims     {' · '.join(tally)} in {words.plural(status['notes'], 'note')}"
    if status["next_run"]:
        guess = ", going by earlier runs" if status["next_run_estimated"] else ""
        yield f"  next run   {_when(status['next_run'], now)}{guess}"
    else:
        yield "  next run   none known"
    if status["put_off"]:
        yield f"  put off    a {plain(status['put_off'])} was under way"
    for error in status["errors"]:
        yield f"  error      {plain(error)}"
    if status["warning"]:
        yield f"  warning    {plain(status['warning'])}"
    if status["state"] != "ok":
        folder = plain(words.short_path(status["folder"]))
        yield f"  state      {folder} (delete it if this project is retired)"


def _when(at: str, now: datetime) -> str:
    moment = datetime.fromisoformat(at)
    span = words.span(moment, now)
    return f"{words.minute(at)} ({f'in {span}' if moment > now else f'{span} ago'})"
