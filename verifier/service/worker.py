"""One pass of the daemon, as a process of its own: an order comes in, a receipt goes out."""

from __future__ import annotations

import gc
import pickle
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from verifier.audit.entries import stamp
from verifier.audit.errors import RecordError
from verifier.audit.store import has_record, open_store
from verifier.memory.projects import USER_LEVEL
from verifier.model import Project, UsageError
from verifier.report import changes, words
from verifier.report.failure import describe
from verifier.run import Outcome, run
from verifier.run.once import NoNotesError
from verifier.run.recorded import state_dir
from verifier.run.whereabouts import find_projects
from verifier.service import roster
from verifier.service.announce import tell
from verifier.service.log import Level
from verifier.service.plan import Order, Receipt
from verifier.service.timers.job import job_name


def work(order: Order) -> Receipt:
    started = time.monotonic()
    plan, settings = order.plan, order.plan.settings
    every = find_projects(settings, Path.cwd())
    chosen = _chosen(order, every)
    receipt = Receipt(notes={project.key: [] for project in chosen})
    if not chosen:
        return receipt
    try:
        outcome = run(settings, scheduled=True, projects=chosen)
    except NoNotesError as error:
        if len(chosen) == len(every):  # else the notes are on another schedule
            receipt.lines.append(("warning", " ".join(str(error).split())))
        outcome = None

    next_runs = {p.key: order.next_runs[plan.schedule_of(p.root)] for p in chosen}
    name = job_name(None) if settings.all else job_name(every[0].root, settings.memory)
    try:
        roster.daemon_ran(state_dir(settings), name, [p.key for p in every], next_runs)
    except RecordError as error:
        receipt.lines.append(("warning", f"the next run was not noted: {error}"))
    if outcome is None:
        return receipt

    _note_outcome(receipt, outcome, chosen)
    left_out = {project.key for project in every} - next_runs.keys()
    receipt.failing = (receipt.failing or frozenset()) | (order.failing & left_out)
    receipt.lines += _events(outcome)
    if outcome.document["notes"] and not order.quiet:
        summary = " · ".join(words.summary(outcome.document["notes"]))
        projects = words.plural(len(outcome.document["projects"]), "project")
        took = f"{time.monotonic() - started:.1f} s"
        next_run = stamp(min(order.next_runs.values()))
        receipt.lines.append(("info", f"checked {projects} in {took}: {summary}; next {next_run}"))
    if receipt.failing:
        settings = replace(settings, heartbeat_url=None)
    receipt.lines += [("warning", failure) for failure in tell(settings, outcome)]
    return receipt


def record_failure(order: Order) -> Receipt:
    """Against each project that the pass did not finish."""
    plan, settings = order.plan, order.plan.settings
    every = [plan.only] if plan.only else find_projects(settings, Path.cwd())
    folder = state_dir(settings)
    # User-level notes often do not exist, and then get no record.
    chosen = [p for p in _chosen(order, every) if p != USER_LEVEL or has_record(folder / p.key)]
    unfinished = [p for p in chosen if not _ran_since(folder / p.key, order.started)] or chosen
    if not unfinished:
        return Receipt()
    outcome = run(settings, scheduled=True, projects=unfinished, failure=order.failure)
    warnings = [error["message"] for error in outcome.unlogged] + tell(settings, outcome)
    return Receipt(
        [("warning", warning) for warning in warnings],
        failing=order.failing | {project.key for project in unfinished},
    )


def _chosen(order: Order, projects: Sequence[Project]) -> list[Project]:
    schedule_of = order.plan.schedule_of
    return [p for p in projects if p.key in order.changed or schedule_of(p.root) in order.due]


def _ran_since(folder: Path, moment: datetime) -> bool:
    with suppress(RecordError), open_store(folder) as store:
        last = store.last_run()
        return last is not None and last["at"] >= stamp(moment)
    return False


def _note_outcome(receipt: Receipt, outcome: Outcome, projects: Sequence[Project]) -> None:
    keys = {project.label: project.key for project in projects}
    for note in outcome.document["notes"]:
        if key := keys.get(note["project"]):
            receipt.notes[key].append(Path(note["detail"]["path"]))
    failed = {error["project"] for error in outcome.document["errors"]}
    receipt.failing = frozenset(key for label, key in keys.items() if label in failed)
    receipt.put_off = frozenset(key for label, key in keys.items() if label in outcome.put_off)


def _events(outcome: Outcome) -> Iterator[tuple[Level, str]]:
    for notice in outcome.notices:
        yield "warning", notice
    for change in outcome.changes:
        if change["action"] not in ("failed", "set-aside"):  # these are errors and notices
            level: Level = "warning" if change["action"] == "stale" else "info"
            branch = f" ({change['branch']})" if change["branch"] else ""
            yield level, f"{change['project']}{branch}: {' '.join(changes.line(change).split())}"
    for error in outcome.document["errors"]:
        yield "error", ": ".join(filter(None, (error["project"], error["file"], error["message"])))


def main() -> None:
    gc.set_threshold(200_000)  # a run makes many small values and hardly any cycles
    channel, sys.stdout = sys.stdout.buffer, sys.stderr  # a stray print cannot spoil the receipt
    try:
        order: Order = pickle.load(sys.stdin.buffer)
        receipt = record_failure(order) if order.failure else work(order)
    except (UsageError, RecordError, OSError) as error:
        # In the words that the pass may have recorded itself, so that it is logged once.
        receipt = replace(Receipt.of_failure(describe(error)), failure=describe(error))
    pickle.dump(receipt, channel)
    channel.flush()


if __name__ == "__main__":
    main()
